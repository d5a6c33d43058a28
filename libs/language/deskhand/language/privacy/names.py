"""Finds people's names by where they stand, in English and Chinese."""

import re
from collections.abc import Iterator

from deskhand.language.privacy.public_terms import PublicTerms, common_terms, term_key
from deskhand.language.terms import HAN

_WORD = rf"[^\W\d_{HAN}][^\W\d_{HAN}]{{0,30}}"
_TITLED = re.compile(rf"\b(?:Mrs?|Ms|Mx|Miss|Dr|Prof)\.? ([A-Z]{_WORD}(?:[ -][A-Z]{_WORD})?)")
_GREETING = r"(?i:\b(?:hi|hello|hey|dear|thanks|thank you|sorry|name (?:is|of)|signed for by)),? "
_GREETED = re.compile(rf"{_GREETING}({_WORD}(?: {_WORD})?)(?= ?[,.!:\n]| [-–—]|\Z)")
_ADDRESSED = re.compile(
    rf"{_GREETED.pattern}|\A([A-Z][a-z]{{1,30}})(?<!ly),|, ([A-Z][a-z]{{1,30}})[.!?]?\Z"
)
_ALSO_WORDS = frozenset({"Will", "May", "Hope", "Page", "Long", "Bill", "Ram"})
# The first are seldom anything but surnames. The others are also everyday words.
_SURNAMES = (
    "王李张刘陈杨赵吴徐孙朱胡郭罗郑梁谢宋唐韩冯邓曹彭肖袁"
    "潘蒋蔡杜魏吕丁沈姚卢姜崔谭廖贾韦邹孟秦邱侯薛郝龚邵覃"
)
_AMBIGUOUS = (
    "黄周林何高马方任程金余白许万常文安叶苏董曾田于钟陆"
    "汪范石夏傅熊江尹闫段雷龙史陶贺顾毛钱严武戴莫孔汤"
)
_ENDS = r"(?=[的已会将在说是您你先女收签代处联本确]|[^\w]|\Z)"
_TITLED_ZH = re.compile(
    rf"((?:欧阳|司马|上官|诸葛|[{_SURNAMES}{_AMBIGUOUS}])[{HAN}]{{0,2}}?|[{HAN}])"
    r"(?:先生|女士|小姐|老师|师傅|同学|阿姨)"
    rf"|(?:(?:收件人|收货人|联系人|签收人|持卡人|户名|姓名)[是为:]+ ?"
    rf"|尊敬的(?![客用顾会]))([{HAN}]{{2,3}})|(?:客服|同事|专员)([小阿老](?![程组时])[{HAN}])"
    rf"|(?:找|联系|交给|转给)([小老][{_SURNAMES}{_AMBIGUOUS}])(?![序件式])|([小老][{_SURNAMES}])(?![纸图卡])"
)
_LIKELY_ZH = re.compile(
    rf"(?=((?:欧阳|司马|上官|诸葛|[{_SURNAMES}])(?:[{HAN}]{{1,2}}?{_ENDS}|[{HAN}]{{1,2}})"
    rf"|(?:(?<![{HAN}])|(?<=[由给找叫系人事和跟与]))[{_AMBIGUOUS}][{HAN}]{{1,2}}?{_ENDS}))"
)


def greeted_names(text: str) -> Iterator[str]:
    """Yield the key of each word by which the text greets or thanks somebody."""
    return (
        term_key(word) for name in _GREETED.findall(text) for word in name.split() if word.istitle()
    )


def name_spans(sentence: str, public_terms: PublicTerms) -> Iterator[tuple[int, int]]:
    """Yield where names are. It is no excuse that an article has the same name."""
    for pattern in (_TITLED, _TITLED_ZH):
        yield from (found.span(found.lastindex or 0) for found in pattern.finditer(sentence))
    for found in _ADDRESSED.finditer(sentence):
        group = found.lastindex or 0
        word = found[group].split()[0]
        if word in _ALSO_WORDS or term_key(word) not in common_terms():
            yield found.span(group)
    for found in _LIKELY_ZH.finditer(sentence):
        start = found.start()
        pairs = sentence[max(0, start - 1) : start + 1], sentence[start : start + 2]
        if not any(map(public_terms.is_published, pairs)):
            yield found.span(1)
