"""Finds offers and questions in a reply of ours, to which "thanks" or "that works" is a yes."""

import re

from deskhand.contracts.conversation import Message
from deskhand.contracts.enums import Author
from deskhand.language.mail.earlier_text import EarlierText
from deskhand.language.sentences import sentences

_OFFERS = re.compile(
    r"\b(?:shall|should|may|can) (?:i|we)\b[^?\n]{0,300}\?(?!”)"
    r"|\b(?:i|we) (?:can|could)\b(?!'|’| not)"
    r"|\b(?:would|do) you (?:like|want|prefer|rather)|\bif you(?:'d| would)? (?:like|wish|prefer)"
    "|是否需要|要不要|需要.{0,12}吗|可以[给为帮][您你]",
    re.I,
)
_ASKS = re.compile("[?？]|吗")
_TITLE = re.compile("(?<=article )“.*”|《.*》")
_MAY_INVITE = re.compile(r"\bif you|\b(?:can|could|shall|confirm)\b|如果|如需|可以|确认", re.I)


def makes_offer(answer: Message, article: str) -> bool:
    """Return whether an answer offers something, apart from what it quotes of `article`."""
    return any(map(_OFFERS.search, _own_sentences(answer, article)))


def invites_a_yes(answer: Message, article: str) -> bool:
    """Return whether an answer offers or asks something, apart from what it quotes of `article`.

    Our templates say "if you", so that counts only in an answer with no sources.
    """
    if not answer.citations and _MAY_INVITE.search(answer.text):
        return True
    own = "\n".join(_own_sentences(answer, article))
    return bool(_OFFERS.search(own) or (answer.author is Author.REVIEWER and _ASKS.search(own)))


def _own_sentences(answer: Message, article: str) -> list[str]:
    quoted = EarlierText([article])
    text = re.sub(r"https?://\S+", "", _TITLE.sub("", answer.text))
    return [sentence for sentence in sentences(text) if not quoted.has(sentence)]
