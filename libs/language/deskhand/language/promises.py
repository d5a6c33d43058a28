"""Finds the words that bind a shop: that something has been done, or that it will be."""

import re

from deskhand.language.sentences import sentences

_DONE = (
    "(?:refunded|reimbursed|credited|shipped|dispatched|sent|resent|posted|e-?mailed|cancell?ed"
    "|reset|replaced|exchanged|issued|processed|approved|granted|applied|added|changed|updated"
    "|unlocked|unblocked|activated|renewed|extended|escalated|forwarded|booked|arranged|scheduled"
    "|waived|reversed|returned|paid|delivered|repaired|fixed|resolved|deleted|removed|closed"
    "|created|initiated|submitted|completed|confirmed|corrected|redirected|placed|ordered|given|made)"
)
_THING = (
    "(?:refund|money|payment|amount|charge|fee|credit|order|parcel|package|item|replacement|return"
    "|exchange|coupon|voucher|discount|account|password|address|invoice|subscription|licen[cs]e"
    "|card|request|ticket|case|claim|repair|label|device|issue|problem)s?"
)
_ADVERB = r"(?:(?:now|just|already|also|successfully|fully|gone ahead and|went ahead and) ){0,3}"
_HAS_BEEN = rf"(?:(?:has|have|['’]s|['’]ve) {_ADVERB}been|was|were|(?:is|are) (?:now|being))"
_DONE_ZH = (
    "(?:退款|退回|退还|退给|退到|退至|到账|发货|发出|寄出|补发|补偿|发放|发送|取消|重置|更换|换货"
    "|办理|办好|处理|受理|批准|通过|修改|更改|改好|解锁|激活|续费|延长|提交|转交|安排|预约|开具|减免"
    "|解决|修复)"
)
_SAYS_DONE = re.compile(
    rf"\b(?:I|we|our \w+)(?:['’]ve| have| has)? {_ADVERB}{_DONE}\b"
    rf"|(?:^|\b(?:your|the|an?|this|that) (?:\S{{1,30}} ){{0,2}}){_THING}(?: \S{{1,30}}){{0,5}}? ?"
    rf"(?:{_HAS_BEEN} {_ADVERB}{_DONE}|(?:has|have) {_ADVERB}(?:shipped|gone through)"
    r"|(?:is|are) on (?:its|the|their) way)\b"
    rf"|\b(?:you|it|they) ?{_HAS_BEEN} {_ADVERB}(?:refunded|reimbursed|credited|shipped|cancell?ed)"
    rf"|^(?:your )?{_THING} (?:is )?{_DONE}(?=[.!]|$)"
    rf"|已经?(?:[为帮给替将把][^，。]{{1,20}}?)?(?:成功|全额|原路|重新){{0,2}}{_DONE_ZH}"
    r"(?![^，。；]{0,4}[的后时])"
    r"|已经?[为帮给替][您你]\w{1,8}"
    rf"|[为帮给替][您你][^，。]{{0,12}}{_DONE_ZH}[^，。]{{0,2}}了"
    rf"|{_DONE_ZH}(?:已经?完成|已?成功|完毕|好了)(?![的后时])",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(
    r"\b(?:if|once|when|whenever|after|until|unless|whether|before|check|ensure|make sure|verify"
    r"|says?|shows?|means?)\b[^,;]*$|(?:如果|如|若|一旦|是否|提示|显示|请确认)[^，；]*$",
    re.IGNORECASE,
)
_LINK = re.compile(r"://[!-~]+")
_PROMISE = re.compile(
    r"\b(?:(?:we|I|our \w+|someone)(?:['’]ll| will| shall|(?: are| am|['’]re|['’]m) going to)"
    r"|you(?:['’]ll| will) (?:get|receive|be)|(?:guarantee|promise|refund|reimburse|waive)\w*"
    r"|compensat\w+|(?<!feel )free(?! up| at least)|(?:no|without) (?:extra )?(?:charge|cost)"
    r"|money back|replacements?|coupons?|vouchers?|discounts?|entitled|eligible)\b"
    r"|我们?(?:会|将)|[会将]为[您你]|保证|承诺|免费|全免|不收|全额|退款|赔偿|补偿|补发|换货|优惠券|赠送",
    re.IGNORECASE,
)


def says_done(text: str) -> str | None:
    """Return the first words that report a refund, a shipment or the like as having happened.

    Questions and conditions ("once it has been refunded") report nothing.
    """
    for sentence in sentences(text):
        if sentence.endswith(("?", "？")):
            continue
        for found in _SAYS_DONE.finditer(sentence):
            if not _SUPPOSING.search(sentence, max(0, found.start() - 100), found.start()):
                return found[0]
    return None


def promise(text: str) -> str | None:
    """Return the first words that commit the shop to do, give or pay something."""
    found = _PROMISE.search(_LINK.sub("", text))
    return found[0] if found else None
