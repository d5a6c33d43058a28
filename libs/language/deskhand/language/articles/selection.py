"""Chooses the parts of an article that a reply quotes.

The default is the whole article. Only the entries and rows that answer other questions are left
out, and only an article that is still very long then is reduced to the task around the match.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from deskhand.language.articles.entries import SecondSubject, entry_groups
from deskhand.language.articles.instructions import (
    FIRST_STEP,
    LOOKS_AHEAD,
    LOOKS_BACK,
    NAMED_STEP,
    NUMBERED_STEP,
    POINTS_TO_PICTURE,
    WARNING,
    WARNING_HEADING,
    is_lead_in,
)
from deskhand.language.articles.lookup_tables import LookupQuery
from deskhand.language.articles.outline import (
    PART_WORDS,
    SHORT_WORDS,
    WHOLE_WORDS,
    Part,
    is_labelled,
    nearest,
)
from deskhand.language.articles.plain_text import Block, BlockKind, joined, size
from deskhand.language.sentences import sentences
from deskhand.language.terms import length, words

STUB_WORDS = 40
STEP_WORDS = 60
"""A section this short may be one step of the task beside it."""
NEARBY_PARTS = 5

_FOOTNOTE = re.compile(r"^(\[[\w-]{1,30}\]) ", re.MULTILINE)

type Selection = dict[Part, Sequence[Block]]


class OmittedContent(NamedTuple):
    """The entries and table rows to leave out, because they answer other questions."""

    entries: frozenset[Part] = frozenset()
    rows: frozenset[tuple[Part, int]] = frozenset()


class Selector:
    """Chooses which parts of one article a reply quotes."""

    def __init__(self, title: str, parts: Sequence[Part]) -> None:
        self._parts, self._topic = parts, frozenset(words(title))
        self._groups = list(entry_groups(parts))
        self._second_subject = SecondSubject(title, parts)
        self._tables = [(part, table) for part in parts for table in part.tables]

    def omitted(self, match: Part, asked: str) -> OmittedContent:
        if not (self._groups or self._tables or self._second_subject.parts):
            return OmittedContent()
        question = LookupQuery(asked, self._topic)
        entries = set(self._second_subject.omitted(match, question))
        for group in self._groups:
            others = set(group.entries).difference(group.needed(match, question))
            entries.update(part for entry in others for part in entry.subtree())
        rows = ((part, row) for part, table in self._tables for row in table.omitted(question))
        return OmittedContent(frozenset(entries), frozenset(rows))

    def select(self, match: Part, omitted: OmittedContent) -> Selection:
        """Return, in reading order, the parts that the reply needs, each with its blocks."""
        parts = self._parts

        def kept(part: Part) -> Sequence[Block]:
            return [it for i, it in enumerate(part.blocks) if (part, i) not in omitted.rows]

        def weight(part: Part) -> float:
            return size(joined(kept(part))) if part.tables else part.size

        offered = [it for it in parts if it not in omitted.entries and not it.is_link_list]
        offered = [it for it in offered if not _heads_only(it, omitted.entries)] or [match]
        if match in omitted.entries:  # the search found one entry, and the question names another
            entries = {entry for group in self._groups for entry in group.entries}
            match = next((it for it in offered if it in entries), offered[0])
        if sum(map(weight, offered)) <= WHOLE_WORDS:
            whole = set(offered)
        else:
            whole = _with_dependencies(parts, [match, *_same_task(match)]) - omitted.entries
        whole |= _with_dependencies(parts, _referred_to(parts, match)) | {match}
        whole |= {it for part in whole for it in _pointed_to(parts, part, omitted.entries)}
        quoted = {part: kept(part) for part in whole}
        context = _context(whole)
        for part, blocks in _distant_warnings(parts, match, quoted, omitted.entries).items():
            wanted = {*blocks, *context.get(part, ())}
            context[part] = [block for block in part.blocks if block in wanted]
        quoted = context | quoted
        _add_footnotes(parts, quoted)
        return dict(sorted(quoted.items(), key=lambda item: item[0].number))

    def is_partial(self, quoted: Selection) -> bool:
        """Return whether the selection leaves out more than a list of related articles."""
        texts = (part for part in self._parts if not part.is_link_list)
        return any(len(quoted.get(part, ())) < len(part.blocks) for part in texts)


def _heads_only(part: Part, omitted: frozenset[Part]) -> bool:
    """Return whether it is a bare heading over entries that are all left out."""
    if part.text or not part.children:
        return False
    return all(it in omitted or _heads_only(it, omitted) for it in part.children)


def _pointed_to(parts: Sequence[Part], part: Part, omitted: frozenset[Part]) -> Iterator[Part]:
    """Yield the omitted entries that go on with its steps, or that its last line leads to."""
    if part.level and part.text and not part.children:
        yield from omitted.intersection(_neighbours(parts, part))


def _with_dependencies(parts: Sequence[Part], pending: list[Part]) -> set[Part]:
    """Add the other steps of each part's procedure, and the parts that it runs on into."""
    found: set[Part] = set()
    procedures = _Procedures()
    while pending:
        if (part := pending.pop()) not in found:
            found.add(part)
            pending += procedures.around(part)
            pending += _neighbours(parts, part)
    return found


def _distant_warnings(
    parts: Sequence[Part], match: Part, quoted: Selection, other_entries: frozenset[Part]
) -> Selection:
    """Return the labelled warnings outside the quoted parts that can apply to them.

    Those in another entry, or too many to quote, must close the page or name the same subject.
    """
    found = {it: it.labelled_warnings for it in parts if it not in quoted and it.labelled_warnings}
    if not found:
        return {}
    general = [block for part in found if part not in other_entries for block in found[part]]
    are_few = size(joined(general)) <= PART_WORDS
    last = next((it for it in reversed(parts) if it.text and not it.is_link_list), match)
    subject = set(words(match.heading or ""))
    selected: Selection = {}
    room: float = PART_WORDS
    for part in sorted(found, key=lambda it: abs(it.number - match.number)):
        text = joined(found[part])
        if (are_few and part not in other_entries) or part.number >= last.number:
            selected[part] = found[part]
        elif room > 0 and (subject - set(words(part.heading or ""))).intersection(words(text)):
            selected[part] = found[part]
            room -= size(text)
    return selected


def _add_footnotes(parts: Sequence[Part], quoted: Selection) -> None:
    text = "\n".join(map(joined, quoted.values()))
    marks = set(re.findall(r"\[[\w-]{1,30}\]", text))
    for part in parts if marks else ():
        if notes := {it for it in part.blocks if marks.intersection(_FOOTNOTE.findall(it.text))}:
            notes.update(quoted.get(part, ()))
            quoted[part] = [block for block in part.blocks if block in notes]


def _neighbours(parts: Sequence[Part], part: Part) -> Iterator[Part]:
    """Yield the part that this one leads on to, and those that share a numbered list with it."""
    if part.number and _continues(parts[part.number - 1], part):
        yield parts[part.number - 1]
    for following in parts[part.number + 1 : part.number + 2]:
        if _continues(part, following):
            yield following
        elif _leads_on(part) and (not following.is_link_list or is_lead_in(part.text)):
            yield from (following, *_subsections(following))


def _continues(part: Part, following: Part) -> bool:
    return bool(part.numbers and following.numbers[:1] == [part.numbers[-1] + 1])


def _subsections(part: Part) -> list[Part]:
    """Return the section with its subsections, if they are not too long together."""
    below = list(part.section[0].subtree())
    fits = sum(other.size for other in below) <= WHOLE_WORDS
    return [other for other in below if not other.is_link_list] if fits else []


def _same_task(match: Part) -> Iterator[Part]:
    """Yield the largest chapter around the match that fits, and the likely steps beside that."""
    chapter = match.section[0]
    while chapter.parent and _subsections(chapter.parent):
        chapter = chapter.parent
    yield from _subsections(chapter)
    siblings = chapter.parent.children if chapter.parent else [chapter]
    own = siblings.index(chapter)
    for side in (siblings[:own][::-1], siblings[own + 1 :]):
        room: float = PART_WORDS
        for sibling in side[:NEARBY_PARTS]:
            room -= sum(part.size for part in sibling.subtree())
            is_like_a_step = sibling.has_steps or sibling.size <= STEP_WORDS
            if room < 0 or sibling.children or not is_like_a_step:
                break
            yield from _subsections(sibling)


class _Procedures:
    """Finds the steps that are headings. Each run of them is reported once."""

    def __init__(self) -> None:
        self._seen: set[Part] = set()

    def around(self, part: Part) -> Iterator[Part]:
        for member in (part.section[0], *part.ancestors()):
            if member.parent and member not in self._seen and member.is_step:
                run = _run_of(member, member.parent.children)
                self._seen.update(run)
                steps = [piece for step in run for piece in step.subtree()]
                # Bare numbers also head the chapters of a manual or a contract.
                is_named = any(NAMED_STEP.match(step.heading or "") for step in run)
                if is_named or sum(step.size for step in steps) <= WHOLE_WORDS:
                    yield from steps


def _run_of(step: Part, siblings: Sequence[Part]) -> list[Part]:
    """Return the headings from the first step to the last, with any that stand between them."""
    steps = [position for position, part in enumerate(siblings) if part.is_step]
    firsts = [i for i in steps if FIRST_STEP.match(siblings[i].heading or "")]
    own = siblings.index(step)
    start = max((i for i in firsts if i <= own), default=steps[0])
    stop = min((i for i in firsts if i > own), default=len(siblings))
    return list(siblings[start : max(takewhile(lambda i: i < stop, steps)) + 1])


def _leads_on(part: Part) -> bool:
    """Tell an introduction, a stub, or an announcement of what comes next."""
    last = part.text.rpartition("\n")[2]
    if is_lead_in(last):
        return True
    if not part.level or part.children:
        is_stub = not part.has_steps and (part.size < STUB_WORDS or not part.level)
        if is_stub and len(part.section) == 1:
            return True
    elif not part.text and not part.is_step:
        return True
    if part.blocks and part.blocks[-1].kind is not BlockKind.PARAGRAPH:
        return False
    return bool(LOOKS_AHEAD.search(last)) and not POINTS_TO_PICTURE.search(last)


def _referred_to(parts: Sequence[Part], part: Part) -> list[Part]:
    """Find what "as above" means: the steps likest to the line that says so, else the nearest."""
    pointers = [line for line in part.text.split("\n") if LOOKS_BACK.search(line)]
    earlier = parts[max(0, part.number - NEARBY_PARTS) : part.number][::-1]
    with_steps = [other for other in earlier if other.has_steps] or earlier[:1]
    return [nearest(with_steps, pointers[0])] if pointers and with_steps else []


def _context(whole: set[Part]) -> Selection:
    """Collect the introductions above the quoted parts, and the warnings that cover them."""
    found: Selection = {}
    above = {ancestor for part in whole for ancestor in part.ancestors()}
    has_steps = any(part.has_steps or part.is_step for part in whole)
    for part in whole:
        position = part.number - part.section[0].number
        nearby = part.section[max(0, position - NEARBY_PARTS) : position + NEARBY_PARTS + 1]
        found |= {other: other.warnings for other in (part.section[0], *nearby) if other.warnings}
    for part in above | whole:
        for child in part.children:
            if child.is_link_list and child.warnings:
                found[child] = child.warnings
            elif _is_warning_section(child, has_steps):
                found |= {piece: piece.blocks for piece in child.subtree()}
    for part in above:
        found |= {other: other.warnings for other in part.section[:NEARBY_PARTS] if other.warnings}
        found[part] = part.blocks if part.size <= SHORT_WORDS else part.warnings
    return found


def _is_warning_section(part: Part, beside_steps: bool) -> bool:
    if part.is_question or part.is_link_list:
        return False
    heading = part.heading or ""
    named = WARNING_HEADING.search(heading)
    if named and (not named.start() or length(heading) <= 4):
        return sum(piece.size for piece in part.subtree()) <= WHOLE_WORDS
    is_procedure = any(map(NUMBERED_STEP.match, part.text.split("\n")))
    if not part.blocks or part.children or part.size > SHORT_WORDS or is_procedure:
        return False
    part_sentences = sentences(part.text)
    mostly_warns = 2 * sum(bool(WARNING.search(sentence)) for sentence in part_sentences) >= len(
        part_sentences
    )
    return all(map(is_labelled, part.blocks)) or (beside_steps and mostly_warns)
