"""Finds the demo in the lessons that reviews have left in the history."""

from collections.abc import Iterable, Set

from deskhand.contracts.documents import Article, Document, PastTicket

SHINGLE_BYTES = 24
"""The length of the pieces that are compared: about five words, or eight Chinese characters."""
QUOTATION = 20
"""This many pieces in common, about a short sentence, are a quotation."""


class LessonFilter:
    """Removes the demo's text, articles and intents from lessons."""

    def __init__(self, demo: Iterable[Document], removed_articles: Set[str]) -> None:
        self._removed_articles = removed_articles
        self._shingles, self._intents = set[bytes](), set[str]()
        for document in demo:
            self._shingles |= shingles_of(_answer(document))
            self._intents |= _intents(document)

    def keep(self, own: Iterable[Document]) -> None:
        """Count as the user's the intents of these documents, and the text of these articles."""
        for document in own:
            self._intents -= _intents(document)
            if isinstance(document, Article):
                self._shingles -= shingles_of(_answer(document))

    def without_demo(self, lesson: PastTicket) -> PastTicket | None:
        """Return it without the demo's articles and intents, or None if the answer was the demo's.

        A reviewer's own words stay, even where they named one of the demo's articles.
        """
        shingles = shingles_of(_answer(lesson))
        if shingles and len(shingles & self._shingles) >= min(QUOTATION, len(shingles) / 2):
            return None
        articles = tuple(key for key in lesson.articles if key not in self._removed_articles)
        intent = None if lesson.intent in self._intents else lesson.intent
        return lesson.model_copy(update={"articles": articles, "intent": intent})


def _answer(document: Document) -> str:
    if isinstance(document, Article):
        return f"{document.title} {document.body} {document.url or ''}"
    return (document.resolution or "") if isinstance(document, PastTicket) else ""


def _intents(document: Document) -> set[str]:
    if isinstance(document, Article):
        return set(document.intents)
    return {document.intent} if isinstance(document, PastTicket) and document.intent else set()


def shingles_of(text: str) -> set[bytes]:
    """Return the overlapping pieces of the text, whatever its case, spaces and punctuation."""
    letters = "".join(filter(str.isalnum, text.casefold())).encode()
    return {
        letters[start : start + SHINGLE_BYTES] for start in range(len(letters) - SHINGLE_BYTES + 1)
    }
