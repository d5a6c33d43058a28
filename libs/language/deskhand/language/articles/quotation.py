"""Turns an article into the passages of a candidate, and those into what a reply quotes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple, Self

from deskhand.contracts.documents import Article
from deskhand.contracts.enums import Source
from deskhand.contracts.facts import MAX_PASSAGES, TEXT_LIMIT, Candidate, Passage
from deskhand.language.articles.instructions import is_lead_in, phrases_for
from deskhand.language.articles.outline import Part, divide, nearest
from deskhand.language.articles.plain_text import Block, BlockKind, joined, plain_blocks
from deskhand.language.articles.selection import OmittedContent, Selector

CACHED_EXCERPTS = 100
PARTS_AROUND = 2
LONGEST_QUOTATION = 5
"""In full passages. That is far beyond what compliance lets through by default."""


class Excerpt(NamedTuple):
    """The fields of a candidate that hold its text."""

    passages: tuple[Passage, ...]
    best: int
    quoted: tuple[int, ...]

    @property
    def text(self) -> str:
        passages = (self.passages[position] for position in self.quoted)
        return "\n\n".join(f"{p.heading}\n{p.text}" if p.heading else p.text for p in passages)


class PlainArticle:
    """An article as plain text, parsed once, from which replies take their excerpts."""

    def __init__(self, body: str, url: str | None, title: str = "") -> None:
        self.phrases, self._title = phrases_for(body, url), title
        blocks = plain_blocks(body, url, self.phrases)
        self.parts = divide(blocks or [Block(BlockKind.PARAGRAPH, self.phrases.rest_elsewhere)])
        self._excerpts: dict[tuple[int, OmittedContent], Excerpt] = {}
        """The keys hold none of a customer's words."""

    @classmethod
    def of(cls, article: Article) -> Self:
        return cls(article.body, article.url, article.title)

    @cached_property
    def _selector(self) -> Selector:
        return Selector(self._title, self.parts)

    def excerpt(self, part: int, question: str = "") -> Excerpt:
        """Return what a reply from this part must quote, among the parts around it.

        The question chooses among the rows of a long table, and among entries such as an FAQ's.
        """
        match = self.parts[part]
        omitted = self._selector.omitted(match, question)
        if not (excerpt := self._excerpts.get((part, omitted))):
            excerpt = self._excerpt(match, omitted)
            if len(self._excerpts) < CACHED_EXCERPTS and len(omitted.rows) < CACHED_EXCERPTS:
                self._excerpts[part, omitted] = excerpt
        return excerpt

    def excerpt_nearest(self, text: str, question: str | None = None) -> Excerpt:
        """Return the excerpt for the part most like `text`, which is by default the question."""
        return self.excerpt(
            nearest(self.parts, text).number, text if question is None else question
        )

    def _excerpt(self, match: Part, omitted: OmittedContent) -> Excerpt:
        selection = self._selector.select(match, omitted)
        needed = {part: joined(blocks) for part, blocks in selection.items()}
        needed = {part: text for part, text in needed.items() if text or part.heading}
        last = next(reversed(needed))
        for part, text in needed.items():
            leads_to_nothing = is_lead_in(text or part.heading or "") and not (
                part is not last and (part.children or not part.level or self._next(part) in needed)
            )
            if leads_to_nothing:
                needed[part] = f"{text}\n{self.phrases.rest_elsewhere}".lstrip("\n")
        if self._selector.is_partial(selection):
            needed[last] = f"{needed[last]}\n\n{self.phrases.partial}"
        passages, headed = dict[Part, Passage](), set[Part]()
        for part, text in needed.items():
            heading = None if part.section[0] in headed else part.heading
            headed.add(part.section[0])
            passages[part] = Passage.model_construct(
                heading=heading if text else None, text=text or heading or ""
            )
        too_long = any(len(text) > TEXT_LIMIT for text in needed.values())
        if (
            too_long
            or len(passages) > MAX_PASSAGES
            or _characters(passages.values()) > 4 * TEXT_LIMIT
        ):
            return self._packed(tuple(passages.values()))
        around = self.parts[max(0, match.number - PARTS_AROUND) : match.number + PARTS_AROUND + 1]
        for part in around:
            fits = len(passages) < MAX_PASSAGES and 0 < len(part.text) <= TEXT_LIMIT
            if fits and part not in passages and not part.is_link_list:
                passages[part] = Passage(heading=part.heading, text=part.text)
        order = sorted(passages, key=lambda part: part.number)
        quoted = tuple(position for position, part in enumerate(order) if part in needed)
        best = order.index(match) if match in needed else quoted[0]
        return Excerpt(tuple(passages[part] for part in order), best, quoted)

    def _next(self, part: Part) -> Part:
        return self.parts[part.number + 1]

    def _packed(self, passages: tuple[Passage, ...]) -> Excerpt:
        """Fit a quotation with too many or too long passages into a candidate."""
        whole = Excerpt(passages, 0, tuple(range(len(passages)))).text
        texts = list(islice(_cut(whole), LONGEST_QUOTATION + 1))
        if len(texts) > LONGEST_QUOTATION:
            texts[-1] = self.phrases.rest_elsewhere
        packed = tuple(Passage(heading=None, text=text) for text in texts)
        return Excerpt(packed, 0, tuple(range(len(packed))))


def _characters(passages: Iterable[Passage]) -> int:
    return sum(len(passage.text) for passage in passages)


def _cut(text: str) -> Iterator[str]:
    while text := text.lstrip("\n"):
        end = len(text) if len(text) <= TEXT_LIMIT else text.rfind("\n", 1, TEXT_LIMIT)
        end = end if end > 0 else max(text.rfind(" ", 1, TEXT_LIMIT), 0) or TEXT_LIMIT
        yield text[:end].rstrip("\n")
        text = text[end:]


def excerpt_of(evidence: Candidate) -> Excerpt:
    """Return a candidate's passages as plain text, and which of them a reply quotes."""
    if evidence.quoted or evidence.source is not Source.ARTICLE:
        return Excerpt(evidence.passages, evidence.best, evidence.quoted or (evidence.best,))
    return _from_markdown(evidence.passages, evidence.best, evidence.url)


# Only articles come here, so this cache keeps no customer's words.
@lru_cache(maxsize=1_024)
def _from_markdown(passages: Sequence[Passage], best: int, url: str | None) -> Excerpt:
    """Read the passages of an agent that has not chosen what to quote as one article."""
    pieces, heading = [], None
    for passage in passages:
        if passage.heading and passage.heading != heading:
            pieces.append(f"## {passage.heading}")
        pieces.append(passage.text)
        heading = passage.heading
    article = PlainArticle("\n\n".join(pieces), url)
    return article.excerpt_nearest(f"{passages[best].heading} {passages[best].text}", question="")
