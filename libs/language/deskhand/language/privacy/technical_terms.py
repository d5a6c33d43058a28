"""Recognises what only looks like a customer's detail: an error code, a model, a host, a hotline.

Each is known by its shape together with the words around it. What has neither is left to the
stricter rules of `resolutions`.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address

from deskhand.language.privacy.masking import Detail, DetailKind, personal_details, to_half_width
from deskhand.language.privacy.public_terms import TERM, PublicTerms, common_terms, term_key

PAIRING_PINS = frozenset({"0000", "1234"})
"""Most Bluetooth devices have one of these."""

_FLAGS = re.ASCII | re.IGNORECASE
_REACH = 40

_LABEL = re.compile(
    r"(?:\b(?:error|(?:error|fault|status|stop) code|port|version|firmware|build|patch|update"
    r"|driver|model|part|channel)s?(?: number| no\.)?(?: is| to| as)?"
    r"|端口号?|版本号?|错误|(?:错误|故障|状态)代?码|报错|固件|补丁|型号|信道)"
    r"(?:[ :为是]|[改设]?[为成]){0,3}\Z",
    _FLAGS,
)
_LABELLED = re.compile(
    r"0x[\dA-Fa-f]{2,8}|KB\d{6,7}|(?:[A-Za-z]{1,4}-?)?\d{1,5}(?:[.-]?[A-Z\d]){0,4}"
)
_SELF_EVIDENT = re.compile(
    r"0x[\dA-Fa-f]{8}|KB\d{6,7}|(?:ERR|SEC|SSL|NS|DNS|MOZILLA)(?:_[A-Z]{2,15}){1,6}"
    r"|\d\d?V[/-]?\d(?:\.\d)?A"
    r"|[vV]?\d{1,3}(?:\.\d{1,5}){2}|\d\.\d[A-Z]|\d{3,4}[px](?:\d{3,4})?|802\.1[1xX][a-z/]{0,12}"
    r"|(?:(?:Ctrl|Alt|Shift|Cmd|Command|Option|Win|Fn)\+){1,3}(?:\w|F\d\d?|Del(?:ete)?|Esc|Tab)"
)
_MODEL = re.compile(r"[A-Z]{1,3}(?:-[A-Z]?)?\d{1,4}(?:[A-Za-z]{1,3}\d?)?|\d{2,3}[A-Z]{1,2}")
_BEFORE_MODEL = re.compile(
    r"(?:\b(?:the|any|every|shows?|displays?|flashes|supports?|fits|toner|cartridge|filter)"
    r"|更?换[成为]?|显示|提示|出现|支持|兼容|适用于) ?\Z",
    _FLAGS,
)
_AFTER_MODEL = re.compile(
    r" (?:means|indicates|error|batter|cartridge|toner|cable|adapter|series|supports)"
    r"| ?(?:表示|说明|错误|纽扣|电池|墨盒|硒鼓|系列|型号|支持|不支持)"
)
_IDENTIFIES_SOMEBODY = re.compile(
    r"\b(?:order|invoice|ticket|case|ref|reference|serial|tracking|booking|member\w*|customer|plate"
    r"|room|seat|flight|locker|box|offer|off|pay|enter|type|quote)\b"
    r"|单号|订单|工单|编号|序列号|会员|车牌|房间|座位|航班|柜|输入|下单",
    _FLAGS,
)
_PAIRING_PIN = re.compile(
    r"(?:(?:bluetooth|pairing) (?:pin|code|passkey)(?: is| of)?|配对(?:码|密码)[是为]?) ?"
    rf"({'|'.join(sorted(PAIRING_PINS))})\b",
    _FLAGS,
)

_HOST = re.compile(
    r"(?P<subdomains>(?:[a-z\d-]{1,30}\.)*?)(?P<name>[a-z][a-z-]{0,30}\d{0,3}|\d{3})"
    r"\.(?:(?:com?|org|net|gov|edu|ac)\.[a-z]{2}|com|net|org|io|gov|edu|app|dev|info|example"
    r"|cn|uk|de|fr|eu|ca|au|jp)(?::\d{2,4})?"
)
_THEIR_SITE = re.compile(
    r"\byour (?:\w+ )?(?:site|website|domain|shop|store|blog)|[您你]的(?:网站|域名|店)", _FLAGS
)
_FILE = re.compile(
    r"([A-Za-z]{1,20})\.(?:exe|msi|dmg|dll|ini|cfg|conf|json|js|xml|log|dat|db|sqlite|msc|plist)"
)
_HELP_PAGE = re.compile(
    r"(?:[a-zA-Z-]{1,20}/){0,4}(?:articles?|kb|docs|faqs?|guides?)/(?:\d{1,15}[-/])?"
    r"[A-Za-z]{1,20}(?:-[A-Za-z]{1,20}){1,15}(?:#[a-z_-]{1,60})?"
)

_TOLL_FREE = re.compile(r"[48]00\d{7}|1?8(?:00|33|44|55|66|77|88)\d{7}|080[08]\d{6,7}")
_SERVICE_MAILBOX = re.compile(r"(?:support|help|service|care|returns|billing|warranty|kefu)@")
_CONTACT_US = re.compile(
    r"(?:\A|\b(?:please|or|and|can|then) |, )(?:contact|call|ring|e-?mail|write|send|forward)\b"
    r"|(?:请|可以?|或)(?:直接)?(?:拨打|致电|联系|发)",
    _FLAGS,
)


def technical_spans(
    sentence: str, public_terms: PublicTerms, question: str = "", *, sensitive: bool = False
) -> Iterator[tuple[int, int]]:
    """Yield where the sentence has a technical term or a business's public contact.

    A host or contact that the `question` has is probably its customer's. In a `sensitive` sentence
    a model number could be a gift code, so it needs a label such as "model".
    """
    yield from (found.span(1) for found in _PAIRING_PIN.finditer(sentence))
    if _CONTACT_US.search(sentence):
        for detail in filter(_is_service_contact, personal_details(sentence)):
            if not public_terms.is_internal(detail.value) and detail.text not in question:
                yield detail.start, detail.end
    may_name_models = not sensitive and not _IDENTIFIES_SOMEBODY.search(sentence)
    for term in TERM.finditer(sentence):
        if term[0].isalpha() or public_terms.is_internal(term_key(term[0])):
            continue
        if (
            _is_code(term)
            or (may_name_models and _is_model(term))
            or _is_public_location(term, public_terms, question)
        ):
            yield term.span()


def without_technical_terms(text: str) -> str:
    """Return the text with spaces in place of its technical terms and public contacts."""
    characters = list(text)
    for sentence in re.finditer(r"\S(?:[^\n。.]|\.(?=\S))*", to_half_width(text)):
        for start, end in technical_spans(sentence[0], PublicTerms()):
            characters[sentence.start() + start : sentence.start() + end] = " " * (end - start)
    return "".join(characters)


def _is_service_contact(detail: Detail) -> bool:
    if detail.kind is DetailKind.PHONE:
        return _TOLL_FREE.fullmatch(detail.value) is not None
    return _SERVICE_MAILBOX.match(detail.value) is not None


def _follows(pattern: re.Pattern[str], term: re.Match[str]) -> bool:
    return pattern.search(term.string, max(0, term.start() - _REACH), term.start()) is not None


def _is_code(term: re.Match[str]) -> bool:
    """Return whether the term is an error code, a version, a standard or a file of a program."""
    text = term[0]
    if _SELF_EVIDENT.fullmatch(text) or (_LABELLED.fullmatch(text) and _follows(_LABEL, term)):
        return not re.fullmatch(r"(?:\d\d?\.){2}\d{4}", text)  # a date
    if file := _FILE.fullmatch(text):
        return file[1].islower()
    first, *variants = re.split("[-/]", text)  # a known standard, as in WPA2-PSK
    is_standard = not first.isalpha() and term_key(first) in common_terms()
    return is_standard and all(re.fullmatch(r"[A-Z]{2,4}\d?|[A-Z][a-z]+", it) for it in variants)


def _is_model(term: re.Match[str]) -> bool:
    is_named = _follows(_BEFORE_MODEL, term) or _AFTER_MODEL.match(term.string, term.end())
    return bool(is_named and _MODEL.fullmatch(term[0]))


def _is_public_location(term: re.Match[str], public_terms: PublicTerms, question: str) -> bool:
    """Return whether the term is a host, or a link with no place for a token or an id."""
    host, _, path = re.sub(r"^(?:https?://)?(?:www\.)?", "", term[0]).partition("/")
    words = [word for word in re.split("[/#_-]", path) if word]
    is_plain = all(word.islower() and word.isalpha() for word in words)
    is_known = is_plain and all(public_terms.is_published(term_key(word)) for word in words)
    if not (is_known or _HELP_PAGE.fullmatch(path)) or public_terms.is_internal(term_key(host)):
        return False
    with suppress(ValueError):  # a router, a netmask or a resolver such as 8.8.4.4
        address = IPv4Address(host)
        is_router = address.is_private and address.packed[3] in (0, 1, 254)
        return is_router or max(address.packed) < 10 or len(set(address.packed)) == 1
    if not (parts := _HOST.fullmatch(host)):
        return False
    subdomains = re.findall(r"[^.-]+", parts["subdomains"])
    is_theirs = host.removeprefix(parts["subdomains"]) in question or _follows(_THEIR_SITE, term)
    return all(public_terms.is_general(term_key(it)) for it in subdomains) and (
        not is_theirs or public_terms.is_general(term_key(parts["name"]))
    )
