"""Keeps what a past ticket says about its customer out of a reply to another."""

import re
from collections.abc import Iterator

from deskhand.contracts.payloads import CheckDraft
from deskhand.language.privacy.issued_secrets import stated_secrets
from deskhand.language.privacy.masking import personal_details, to_half_width
from deskhand.language.privacy.technical_terms import without_technical_terms

_NAME = r"([A-Z][a-z]{1,20}(?: [A-Z][a-z]{1,20})?)"
_DETAILS = [
    re.compile(pattern)
    for pattern in (
        r"(?<![\w/.-])((?!0x)(?:[A-Za-z]{1,6}-?)?\d[\d-]{3,30}\d[A-Z]{0,2})(?![A-Za-z0-9])",
        r"(?:(?i:order|ticket|invoice)(?: number| no\.)? #?|#|单号?[是为： ]{0,2})"
        r"([A-Za-z-]{0,8}\d[A-Za-z0-9-]{1,30})",
        r"(?<!\d)(\d{6,30})",
        rf"\b(?:Hi|Hello|Hey|Dear|Thanks|Thank you|Sorry|Mrs?|Ms|Miss|Dr|[Nn]ame is|I am|I['’]m)"
        rf"[,.]? (?!Customer|Sir|Madam|Mrs?\b|Ms\b|Dr\b){_NAME}",
        rf"\b(\d{{1,5}} {_NAME} (?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Way|Close))\b",
        r"(\w(?:先生|女士|小姐))",
        r"(?:我叫|收件人[是为：]?|尊敬的(?!客户|用户|顾客))(\w{2,3})",
        r"^(?!尊敬|亲爱)(\w{2,3})，?[您你]好",
        r"(\w{2}[路街巷道] ?\d{1,5} ?号)",
        r"://[!-~]{1,200}?[/=]((?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Z])[A-Za-z\d_]{8,60})",
        r"://[!-~]{1,200}?[?&](?:token|key|code|sig|otp|auth|t)=([\w-]{4,200})",
    )
]


def leaks(task: CheckDraft) -> Iterator[str]:
    """Yield a reason if the draft has a detail of the past ticket's customer.

    The reasons do not repeat a detail, because they are stored with this customer's ticket.
    """
    past = [
        task.evidence.title,
        *(without_technical_terms(passage.text) for passage in task.evidence.passages),
    ]
    details = {found[1] for text in past for p in _DETAILS for found in p.finditer(text)}
    # A code in capitals may be a public one, which only the history agent can tell.
    details |= {
        value for text in past for value in stated_secrets(to_half_width(text)) if _is_secret(value)
    }
    asked = task.inquiry.text.casefold()
    theirs = {part for detail in details for part in _parts(detail) if part.casefold() not in asked}
    contacts = _contacts("\n".join(past)) - _contacts(task.inquiry.text)
    text = task.draft.text
    if any(_has(text, detail) for detail in theirs) or (contacts and contacts & _contacts(text)):
        yield (
            "The draft has a name, an address, a contact, a secret or a number from another "
            "customer's ticket. Leave out all that is particular to that customer."
        )


def _is_secret(value: str) -> bool:
    return len(value) > 2 and not value.isupper()


def _contacts(text: str) -> set[str]:
    return {detail.value for detail in personal_details(text)}


def _parts(detail: str) -> list[str]:
    return detail.split() if re.fullmatch(_NAME, detail) else [detail]


def _has(text: str, detail: str) -> bool:
    return detail in text and bool(re.search(rf"{re.escape(detail)}(?![a-z])", text))
