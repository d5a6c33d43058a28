"""Recognises sentences that hand something to one customer: a password, a code or an address.

A password can be any word, so these go by a sentence's grammar. They list the words that may stand
in a value's place without being one, and take everything else there for a value.
"""

import re
from collections.abc import Iterator

from deskhand.language.terms import HAN

_SECRET = (
    r"(?<!error )(?<!\bfault )(?<!status )(?<!stop )(?<!qr )(?<!area )(?<!country )"
    r"(?:pass ?(?:word|phrase|code)|pwd?|pin|code|otp|token|key|log-?in|user ?name|credential"
    r"|secret|combination|voucher|coupon|(?:memorable|magic|safe|security) (?:word|phrase|answer)"
    r"|(?:temporary|temp|new) one)s?"
)
_FUNCTION_WORDS = (
    "a|an|the|your|our|my|their|its|his|her|this|that|these|those|it|them|us|you|we|i|they|one|any"
    "|some|each|every|all|both|either|another|other|no|not|never|only|also|still|always|usually"
    "|at|in|on|of|to|for|from|with|without|by|into|under|over|via|within|before|after|until|as"
    "|and|or|but|so|if|when|whenever|once|while|where|which|what|whatever|how|because|unless|then"
    "|is|are|was|were|be|been|being|has|have|had|do|does|did|can|cannot|could|will|would|should"
    "|must|may|might|again|here|there|now|just|first|twice|instead|too|very|up|out|off|back|than"
    r"|yourself|something|anything|please|\w{2,}n['’]t|\w{2,}ly|https?|www"
)
_STATE = (
    "valid|invalid|wrong|incorrect|case|shown|sent|set|reset|lost|kept|hidden|good|due|free|able"
    r"|available|active|ready|safe|fine|right|different|unique|single|necessary|\w{3,}(?:ed|ing)"
    "|used|stuck|optional|mandatory|visible|empty|blank|weak|found|given|written|chosen|forgotten"
    r"|one-time|[a-z]+-(?:[a-z]{3,}(?:ed|ing)|only|sensitive|insensitive|specific|use)"
)
_ABOUT_A_SECRET = (
    "reset|manager|field|box|page|screen|prompt|link|e-?mail|message|change|recovery|protection"
    "|policy|rule|requirement|setting|section|tab|button|form|option|problem|issue|error|attempt"
    "|detail|method|work|expire|need|last|cover|arrive|appear|stay|contain|match|fail|applie|apply"
    "|online|balance|window|dialog|history|store|entry|pair|number|authentication|name"
)
_EVERYDAY = (
    "two|three|code|password|pin|private|incognito|e-?mail|phone|mobile|support|customer|settings"
    r"|capital|lower|upper|letters|numbers|new|different|later|\w{3,}ing"
)
_PURPOSE = "sign|log|get|unlock|continue|keep|regain"
_VALUE = rf"""(?P<value>[^\s{HAN}.,;:!?)\]][^\s,;{HAN}]{{0,100}})"""


def _value(*unless: str) -> str:
    return rf"(?!(?:{'|'.join((_FUNCTION_WORDS, *unless))})s?(?![\w@#-]))(?!\[\[){_VALUE}"


_SECRET_ZH = (
    "(?:密码|口令|暗号|密钥|密保答案|券码|卡密|用户名"
    "|(?:验证|兑换|激活|取件|授权|校验|邀请|优惠|折扣|提货|开门|门禁|解锁|动态|礼品)码)"
)
_VALUE_ZH = r"(?P<value>(?!\[\[)[^\s,。;:!?]{1,40})"
_EXPLICIT = [
    rf"\b{_SECRET}(?: (?:for|to|on|of|we|I|you|that)(?: [\w'’-]+){{1,4}}?)?"
    rf"(?: (?:is|are|was|will be|reads|becomes)|['’]s)(?: now| just| simply)?:? {_value(_STATE)}",
    rf"\b{_SECRET}(?: is| are)? ?(?:[:=—–]|-+>?(?= )) ?{_value()}",
    rf"\b(?:set|reset|changed|updated|made|switched) (?:(?:your|the|a) (?:\w+ ){{0,2}}{_SECRET}"
    rf"|{_SECRET}) (?:back )?(?:to|as) {_value(_STATE, _PURPOSE)}",
    rf"\b{_SECRET} (?:\w+ ){{1,3}}(?:set|reset|changed|updated) to {_value(_STATE)}",
    rf"(?<!\S){_value('such|well|same|sure', _STATE)} (?:is|as|will be) your (?:\w+ ){{0,2}}"
    rf"{_SECRET}\b(?! (?:is|has|was|may|{_ABOUT_A_SECRET}))",
    rf"(?P<value>[^\s,。;:\0]{{2,12}}?)(?<![这那它的])(?:就是|即为|是)[您你]的[^,。;]{{0,4}}{_SECRET_ZH}",
    rf"{_SECRET_ZH}[^,。;:]{{0,8}}?(?:(?<![因作认称])[是为](?![否了您你])|[改设换置]成|[:=]) ?:? ?"
    rf"(?![空不在由您你区一]|[有无]效|正确|错误|什么|多少|必填|\d+ ?[位个至到]){_VALUE_ZH}",
    rf"[说念喊报]一[声句](?P<value>[{HAN}]{{2,8}}?)(?:就[能可行]|即可)",
]
_IMPLIED = [
    r"""(?<!says )(?<!click )(?<!choose )(?<!select )(?<!\w)["“‘'`]"""
    r"""(?P<value>(?-i:[a-z]{2}[a-z -]{1,40}))["”’'`](?! (?:button|link|option|box|tab))""",
    rf"\b(?:with|use|using|enter|type|apply|quote|try|temporary|temp|new) (?:the |this |a )?"
    rf"(?:\w+ )?{_SECRET} {_value(_STATE, _ABOUT_A_SECRET)}",
    r"\b(?:enter(?:ing)?|typ(?:e|ing)(?: in)?|input|key in|put in|quote|say|mention|redeem"
    rf"|(?:log|sign|get)\w{{0,4}} (?:back )?[io]n (?:\w+ )?(?:with|using)) {_value(_EVERYDAY)}",
    rf"\b(?:use|try) {_value(_EVERYDAY)}(?: [\w-]+){{0,3}} (?:to (?:log|sign|get|unlock|open)"
    r"|at (?:the )?checkout|for now|as (?:the|your))\b",
    rf"\b(?:use|try|the (?:word|phrase)) {_value(_EVERYDAY)}(?=$| (?:when|at|and|if)\b)",
    r"\b(?:open|unlock|unzip|extract|(?:de|en)crypt|protect|lock|secure)(?:s|e?d)?"
    rf"(?: (?:it|them|(?:the|your) \w+))? (?:with|using) {_value(_EVERYDAY)}",
    rf"\b(?:set|reset|changed) (?:it|yours|that) to {_value(_STATE)}",
    rf"\b(?:it(?:['’]s| is) now|the (?:word|phrase|answer) is) {_value(_STATE)}",
    rf"(?:{_SECRET_ZH}|账号|帐号|账户) ?(?P<value>[a-z\d][!-+\--~]{{2,}})"
    r"(?![!-~]| ?[分小天位个次])",
    r"(?:[是成]|(?<![示名称])为|(?<![启禁停])用) ?[“「\"](?P<value>[^”」\"]{1,40})",
]
_ENTERED_ZH = re.compile(
    rf"(?:输入|键入|填入|填写|报上?(?![错告修销价废])|说出|[改设置][成为]"
    rf"|(?<![不作费信应通适可])用(?=[^,。;]{{2,12}}(?:登录|登陆|解锁|进入|解压|解密|开门)))"
    rf"[ “「\"]?([{HAN}]{{2}})"
)
_STREET = (
    "street|st|road|rd|avenue|ave|lane|ln|boulevard|blvd|terrace|crescent|square|gardens|grove|mews"
    "|plaza|highway|parkway|alley|court|close|drive|way|place|row|hill|park"
)
_ADDRESS = re.compile(
    rf"\b\d{{1,5}}[a-z]?,? (?:(?!(?:{_FUNCTION_WORDS}|gb|tb|days?|hours?|minutes?|seconds?)\b)"
    rf"[^\W\d][\w'’.-]{{0,30}} ){{1,3}}(?:{_STREET})\b"
    r"|\b(?:at|to) (?:number|no\.) \d{1,4}\b"
    r"|\b(?:flat|apt|apartment|suite|p\.? ?o\.? box)\.? #?\d"
    r"|\b(?:rue|calle|avenida|\w{2,30}(?:stra(?:ss|ß)e|straat|gasse))\b"
    r"|(?-i:\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]{2} \d{5}\b)"
    r"|\b(?:sent|shipped|delivered|posted|going|goes|redirected|addressed"
    r"|address(?: \w+){0,3}? (?:is|as))(?: (?:it|them|to|at|now|the))*+"
    r" (?:\d{1,5}[a-z]?,? )?(?-i:[A-Z][a-z]+,? [A-Z][a-z]+, [A-Z])"
    r"|[路街巷道弄村] ?[\d一二三四五六七八九十百]{1,5} ?[号弄]"
    r"|[\d一二三四五六七八九十] ?(?:号楼|栋|幢|单元|室)"
    rf"|[{HAN}]{{2}}[省市][{HAN}]{{1,8}}[市区县镇](?![别分域])"
    rf"|[{HAN}]{{2}}区[{HAN}]{{1,6}}[路街](?![由径])"
    rf"|(?<![的本该])[{HAN}]{{2}}(?:大厦|公寓|花园|新村|家园|胡同)"
    rf"|[到在至往去于](?![您你]?所在)[{HAN}]{{2,8}}(?<![的在])"
    r"(?:小区|社区(?![论发提求])|园区|校区|广场|大学|中学|小学|医院|[苑村]|[东南西北]门)"
    r"|\b(?:opposite|next to|behind|across from|near) the (?:\w+ )?"
    r"(?:school|church|station|pub|park|bakery|library|hospital|supermarket|post office)\b"
    r"|地址[^,。;]{0,4}?(?:[改换]成|[是为:])(?![否了您你准空])"
    r"|(?:已|[给为帮][您你])[^,。;]{0,6}[寄送发][往至到](?!了?[您你])"
    r"|\b(?:post|send|sent|ship|deliver)\w{0,4} (?:it|them|one) to (?-i:(?:[A-Z][a-z]+,? ){2})",
    re.IGNORECASE,
)
_PRIVATE_LIFE = re.compile(
    r"\byour (?:wife|husband|partner|son|daughter|mother|father|mum|mom|dad|sister|brother"
    r"|(?:room|flat|house)mate|grand(?:mother|father|son|daughter))\b"
    r"|[您你]的?(?:爱人|先生|太太|老[公婆伴]|丈夫|妻子|儿子|女儿|[父母]亲|[爸妈哥姐弟妹]|室友)"
    r"|(?:师傅|工程师|技术员|快递员|骑手|司机)[^,。;]{0,6}(?:[今明后][天早晚]|周[一二三四五六日]|\d[日号点])"
    r"[^,。;]{0,8}[到去往]",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(
    rf"(?:\b(?:{_SECRET}|address|details|log ?in with|sign in with)\b|{_SECRET_ZH}|地址|收件人)"
    r"(?:[^.。]{0,30}:|(?: is| below| follows|是|为|如下)[.。]?)[\s*]*\Z",
    re.IGNORECASE,
)
_SENSITIVE_TOPIC = re.compile(
    rf"\b(?:(?!keys?\b){_SECRET}\b|(?:licen[cs]e|product|activation|api|recovery|my|your) key"
    rf"|(?:log|sign)\w{{0,4}}[ -]?(?:\w+ )?[io]n|(?:un)?lock|access"
    r"|get (?:back )?in|let (?:me|you) in|account|verif|authent|2fa|gift|discount|promo|checkout"
    r"|licen[cs]|activat|redeem|credit|goodwill|% off"
    r"|address|deliver|ship|parcel|courier|collect|pick ?up"
    r"|door|gate|wi-?fi|tempor|(?:en|de)crypt|protected)"
    rf"|{_SECRET_ZH}|登[录陆]|账[号户]|帐号|锁|验证|优惠|礼品|券|折扣|兑换|结[算账]"
    "|地址|快递|包裹|取件|门禁|临时|解压|[加解]密",
    re.IGNORECASE,
)
_SECRET_MENTION = re.compile(rf"\b{_SECRET}\b|{_SECRET_ZH}", re.IGNORECASE)
_EXPLICIT_PATTERNS = [re.compile(pattern, re.IGNORECASE) for pattern in _EXPLICIT]
_IMPLIED_PATTERNS = [re.compile(pattern, re.IGNORECASE) for pattern in _IMPLIED]


def stated_secrets(sentence: str) -> Iterator[str]:
    """Yield the first word of each value that the sentence calls a password, a code or the like."""
    return _values(_EXPLICIT_PATTERNS, sentence)


def implied_secrets(sentence: str) -> Iterator[str]:
    """Yield the first word of each value that the reader is told to enter."""
    return _values(_IMPLIED_PATTERNS, sentence)


def entered_in_chinese(sentence: str) -> list[str]:
    """Return the first two characters after each verb of entering, which may be ordinary words."""
    return _ENTERED_ZH.findall(sentence)


def has_address(sentence: str) -> bool:
    return _ADDRESS.search(sentence) is not None


def is_about_private_life(sentence: str) -> bool:
    """Return whether the sentence tells of the customer's family, or of a visit to their home."""
    return _PRIVATE_LIFE.search(sentence) is not None


def announces_a_value(sentence: str) -> bool:
    """Return whether a secret or an address comes next, as after "Your password:"."""
    return _ANNOUNCES.search(sentence[-100:]) is not None


def mentions_a_secret(sentence: str) -> bool:
    return _SECRET_MENTION.search(sentence) is not None


def is_sensitive(text: str) -> bool:
    """Return whether the text is about access, credit or delivery."""
    return _SENSITIVE_TOPIC.search(text) is not None


def _values(patterns: list[re.Pattern[str]], sentence: str) -> Iterator[str]:
    for pattern in patterns:
        for found in pattern.finditer(sentence):
            if value := found["value"].strip("\"'“”‘’「」*`()<>.!?"):
                yield value
