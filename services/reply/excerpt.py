"""Chooses how much of the evidence to quote: enough to act on, and never half a list of steps."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from deskhand.contracts.facts import Passage
from deskhand.language.plain import Line, absolute_links, plain_lines
from deskhand.language.terms import length, words

ENOUGH_WORDS = 250
TOO_FEW_WORDS = 15
TABLE_ROWS = 6

_COLONS = (":", "：")
_STEP = re.compile(r"^\s*(?:- |\d+[.)、])", re.MULTILINE)
_LOOKS_AHEAD = re.compile(r"\b(?:below|the following)\b|如下|以下|下面", re.IGNORECASE)
_LOOKS_BACK = re.compile(
    r"\b(?:above steps|(?:steps|as|described) above)\b|上述步骤|以上步骤", re.I
)
_NUMBER = re.compile(r"^\d+(?:[.)] |、)")


def excerpt(passages: Sequence[Passage], best: int, question: str, url: str | None) -> str:
    """The best passage, after the steps that it refers to and before the text it leads up to."""
    passages, best = _with_whole_lists([_linked(passage, url) for passage in passages], best)
    parts = []
    if referred := _referred_to(passages[best], passages[:best]):
        parts.append(_under(referred.heading, _body(referred, question)))
    heading, size = None, 0.0
    for passage in passages[best:]:
        body, kept = _body(passage, question), list[str]()
        for paragraph in body:
            if size < ENOUGH_WORDS or (kept and kept[-1].endswith(_COLONS)):
                kept.append(paragraph)
                size += length(paragraph)
        parts.append(_under(passage.heading if passage.heading != heading else None, kept))
        heading = passage.heading
        if not _leads_on(passage, "\n".join(body)):
            break
    return "\n\n".join(filter(None, parts)) or passages[best].text


# Only articles come here, so these caches keep no customer's words.
_lines = lru_cache(maxsize=1_024)(plain_lines)


@lru_cache(maxsize=1_024)
def _linked(passage: Passage, url: str | None) -> Passage:
    return passage.model_copy(update={"text": absolute_links(passage.text, url)})


def _referred_to(passage: Passage, earlier: Sequence[Passage]) -> Passage | None:
    """The steps that "as above" means: the likest to the line that says so, else the nearest."""
    pointers = [line for line in passage.text.splitlines() if _LOOKS_BACK.search(line)]
    if not pointers:
        return None
    about = set(words(pointers[0]))
    with_steps = [other for other in reversed(earlier) if _STEP.search(other.text)]
    return max(with_steps, key=lambda other: len(about & set(words(other.text))), default=None)


def _with_whole_lists(passages: Sequence[Passage], best: int) -> tuple[list[Passage], int]:
    """Join the pieces of a long section where the cut fell before a step."""
    joined: list[Passage] = []
    position = best
    for number, passage in enumerate(passages):
        if joined and passage.heading == joined[-1].heading and _STEP.match(passage.text):
            text = f"{joined[-1].text}\n{passage.text}"
            joined[-1] = passage.model_copy(update={"text": text})
            position -= number <= best
        else:
            joined.append(passage)
    return joined, position


def _body(passage: Passage, question: str) -> list[str]:
    return _paragraphs(_relevant_rows(_lines(passage.text), question))


def _under(heading: str | None, paragraphs: Sequence[str]) -> str:
    text = "\n\n".join(paragraphs)
    return f"{_NUMBER.sub('', heading)}\n{text}" if heading and text else text


def _leads_on(passage: Passage, text: str) -> bool:
    """An introduction, a stub, or an announcement of what comes next."""
    if length(text) < TOO_FEW_WORDS or text.endswith(_COLONS):
        return True
    is_introduction = not passage.heading and not _STEP.search(text)
    return is_introduction or bool(_LOOKS_AHEAD.search(text.rpartition("\n")[2]))


def _relevant_rows(lines: Sequence[Line], question: str) -> Sequence[Line]:
    """Of a long table, only the rows that share most words with the question."""
    rows = [line for line in lines if line.is_row]
    if len(rows) <= 2 * TABLE_ROWS:
        return lines
    asked = set(words(question))
    kept = sorted(rows, key=lambda row: -len(asked.intersection(words(row.text))))[:TABLE_ROWS]
    first, last = lines.index(rows[0]), len(lines) - lines[::-1].index(rows[-1])
    return [*lines[:first], *(row for row in rows if row in kept), *lines[last:]]


def _paragraphs(lines: Sequence[Line]) -> list[str]:
    """A list is one paragraph, however it was spaced. A repeat counts only if it is announced."""
    runs = groupby((line.text for line in lines), key=bool)
    paragraphs: list[str] = []
    seen: set[str] = set()
    for text in ("\n".join(run) for has_text, run in runs if has_text):
        if text in seen and not paragraphs[-1].endswith(_COLONS):
            continue
        seen.add(text)
        if paragraphs and _STEP.match(text):
            paragraphs[-1] += f"\n{text}"
        else:
            paragraphs.append(text)
    return paragraphs
