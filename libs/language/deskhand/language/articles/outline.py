"""Divides an article into parts, and works out which parts must be quoted together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from deskhand.language.articles.instructions import (
    ANNOUNCES_STEPS,
    FIRST_STEP,
    ITEM,
    LINK_LIST_HEADING,
    LOOKS_AHEAD,
    LOOKS_BACK,
    NAMED_STEP,
    NUMBERED_STEP,
    POINTS_TO_PICTURE,
    SEQUEL,
    WARNING,
    WARNING_HEADING,
    WARNING_LABEL,
    is_lead_in,
)
from deskhand.language.articles.plain_text import Block, BlockKind, joined
from deskhand.language.sentences import sentences
from deskhand.language.terms import length, words

SHORT_WORDS = 200
"""An article or an introduction of this length is always quoted whole."""
PART_WORDS = 400
WHOLE_WORDS = 900
"""Only a longer section is divided, into parts of about PART_WORDS."""
BESIDE_STEPS = 40
"""The words before and after a list that stay with it."""
STUB_WORDS = 40
NEARBY_PARTS = 5

_STEP_NUMBER = re.compile(r"^(?:step )?(\d{1,3})(?:[.):] |[、）])", re.IGNORECASE | re.MULTILINE)
_SENTENCE = re.compile(r".+?(?:[.!?]\s|[。！？]|$)", re.DOTALL)


def size(text: str) -> float:
    """Return the length in words, counting a long run of characters as many."""
    return max(length(text), len(text) / 10)


@dataclass(eq=False)
class Part:
    """The text under a heading, or a piece of it if it is very long."""

    number: int
    heading: str | None
    level: int
    """Zero for the introduction."""
    blocks: Sequence[Block]
    parent: Part | None
    """The first part under the heading above, or the introduction."""
    section: list[Part]
    """All the parts under this heading."""
    children: list[Part] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return joined(self.blocks)

    @cached_property
    def size(self) -> float:
        return size(f"{self.heading or ''} {self.text}")

    @cached_property
    def has_steps(self) -> bool:
        return any(map(ITEM.match, self.text.split("\n")))

    @cached_property
    def numbers(self) -> list[int]:
        """The numbers of its outermost steps."""
        return [int(number) for number in _STEP_NUMBER.findall(self.text)]

    @cached_property
    def announces_steps(self) -> bool:
        """Whether it introduces its subsections as the steps of one procedure."""
        return not self.has_steps and bool(ANNOUNCES_STEPS.search(self.text.rpartition("\n")[2]))

    @cached_property
    def warnings(self) -> list[Block]:
        """The blocks that warn, each with what it leads in to. Lists belong to their procedure."""
        kept: list[Block] = []
        wanted = False
        for block in self.blocks:
            wanted = (wanted and _leads_in(kept[-1], block)) or _warns(block)
            if wanted:
                kept.append(block)
        return kept

    @property
    def is_question(self) -> bool:
        return (self.heading or "").endswith(("?", "？"))

    @property
    def is_link_list(self) -> bool:
        return bool(LINK_LIST_HEADING.fullmatch(self.heading or ""))

    def ancestors(self) -> Iterator[Part]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    def subtree(self) -> Iterator[Part]:
        yield from self.section
        for child in self.children:
            yield from child.subtree()


def divide(blocks: Sequence[Block]) -> list[Part]:
    """Return the parts in reading order. The first is the introduction, which may be empty."""
    sections: list[tuple[Block | None, list[Block]]] = [(None, [])]
    for block in blocks:
        if block.kind is BlockKind.HEADING:
            sections.append((block, []))
        else:
            sections[-1][1].append(block)
    parts, above = list[Part](), list[Part]()
    for heading, body in sections:
        level, section = heading.level if heading else 0, list[Part]()
        above = [part for part in above if part.level < level]
        parent = above[-1] if above else None
        for piece in _pieces(body):
            title = heading.text if heading else None
            section.append(Part(len(parts) + len(section), title, level, piece, parent, section))
        parts += section
        above.append(section[0])
        if parent:
            parent.children.append(section[0])
    return parts


def _pieces(blocks: Sequence[Block]) -> list[Sequence[Block]]:
    """Cut a very long section, but never within a procedure or beside its lead-in or warning."""
    if size(joined(blocks)) <= WHOLE_WORDS:
        return [blocks]
    blocks = [piece for block in blocks for piece in _lines(block)]
    sizes = [size(block.text) for block in blocks]
    mid_procedure = _within_procedures(blocks, sizes)
    pieces, filled = [[blocks[0]]], sizes[0]
    for position, block in enumerate(blocks[1:], 1):
        previous = blocks[position - 1]
        may_cut = (
            block.kind is BlockKind.PARAGRAPH or block.kind is previous.kind is BlockKind.ROW
        ) and not (mid_procedure[position] or is_lead_in(previous.text) or _is_labelled(block))
        if may_cut and filled + sizes[position] > PART_WORDS:
            pieces.append([])
            filled = 0
        pieces[-1].append(block)
        filled += sizes[position]
    return list(pieces)


def _within_procedures(blocks: Sequence[Block], sizes: Sequence[float]) -> list[bool]:
    """Mark the blocks between two numbered steps, and those close to a list on either side."""
    within, reach = [False] * len(blocks), 0.0
    for position, block in reversed(list(enumerate(blocks))):
        if NUMBERED_STEP.match(block.text):
            reach = BESIDE_STEPS if FIRST_STEP.match(block.text) else WHOLE_WORDS
        elif _is_item(block) or SEQUEL.match(block.text):
            reach = max(reach, BESIDE_STEPS)
        else:
            reach -= sizes[position]
        within[position] = reach > 0
    reach = 0
    for position, block in enumerate(blocks):
        reach = BESIDE_STEPS if _is_item(block) else reach - sizes[position]
        within[position] |= reach > 0
    return within


def _is_item(block: Block) -> bool:
    return block.kind is not BlockKind.ROW and bool(ITEM.match(block.text))


def _lines(block: Block) -> Iterator[Block]:
    """Divide a long paragraph, which may be all the text of a PDF, into lines or sentences."""
    if block.kind is not BlockKind.PARAGRAPH or size(block.text) <= SHORT_WORDS:
        yield block
        return
    separator = block.separator
    for line in block.text.split("\n"):
        for text in [line] if size(line) <= PART_WORDS else _SENTENCE.findall(line):
            yield Block(BlockKind.PARAGRAPH, text.rstrip(), separator)
            separator = " " if text.endswith(" ") else ""
        separator = "\n"


def _is_labelled(block: Block) -> bool:
    return block.kind is BlockKind.CALLOUT or bool(WARNING_LABEL.match(block.text))


def _warns(block: Block) -> bool:
    is_prose = block.kind in (BlockKind.PARAGRAPH, BlockKind.ROW) and not NUMBERED_STEP.match(
        block.text
    )
    return _is_labelled(block) or (is_prose and bool(WARNING.search(block.text)))


def _leads_in(block: Block, following: Block) -> bool:
    return is_lead_in(block.text) or bool(ITEM.match(block.text) and ITEM.match(following.text))


def nearest(parts: Sequence[Part], text: str) -> Part:
    """Return the part that shares most words with `text`."""
    wanted = set(words(text))
    offered = [part for part in parts if part.text and not part.is_link_list] or parts
    return max(offered, key=lambda p: len(wanted.intersection(words(f"{p.heading} {p.text}"))))


def quoted_with(parts: Sequence[Part], match: Part) -> dict[Part, Sequence[Block]]:
    """Return, in reading order, the parts that a reply from `match` needs, with their blocks."""
    is_short = sum(part.size for part in parts) <= SHORT_WORDS
    if is_short and not any(part.is_question for part in parts):
        pending = [part for part in parts if not part.is_link_list]
    else:
        pending = [*_subsections(match), *_referred_to(parts, match)]
    whole: set[Part] = set()
    procedures = _Procedures()
    pending.append(match)
    while pending:
        if (part := pending.pop()) not in whole:
            whole.add(part)
            pending += procedures.around(part)
            pending += _neighbours(parts, part)
    quoted = _context(whole) | {part: part.blocks for part in whole}
    return dict(sorted(quoted.items(), key=lambda item: item[0].number))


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
    fits = sum(other.size for other in below) <= (WHOLE_WORDS if part.level else PART_WORDS)
    is_faq = any(other.is_question for other in part.children)
    return [other for other in below if not other.is_link_list] if fits and not is_faq else []


class _Procedures:
    """Finds the steps that are headings. Each run of them is reported once."""

    def __init__(self) -> None:
        self._seen: set[Part] = set()

    def around(self, part: Part) -> Iterator[Part]:
        for member in (part.section[0], *part.ancestors()):
            if member.parent and member not in self._seen and _is_step(member):
                run = _run_of(member, member.parent.children)
                self._seen.update(run)
                steps = [piece for step in run for piece in step.subtree()]
                # Bare numbers also head the chapters of a manual or a contract.
                is_named = any(NAMED_STEP.match(step.heading or "") for step in run)
                if is_named or sum(step.size for step in steps) <= WHOLE_WORDS:
                    yield from steps


def _is_step(part: Part) -> bool:
    heading = part.heading or ""
    is_announced = part.parent and part.parent.announces_steps and not part.is_link_list
    is_marked = NUMBERED_STEP.match(heading) or SEQUEL.match(heading)
    return bool(is_marked or is_announced) and not part.is_question


def _run_of(step: Part, siblings: Sequence[Part]) -> list[Part]:
    """Return the headings from the first step to the last, with any that stand between them."""
    steps = [position for position, part in enumerate(siblings) if _is_step(part)]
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
    elif not part.text and not _is_step(part):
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


def _context(whole: set[Part]) -> dict[Part, Sequence[Block]]:
    """Collect the introductions above the quoted parts, and the warnings that cover them."""
    found: dict[Part, Sequence[Block]] = {}
    above = {ancestor for part in whole for ancestor in part.ancestors()}
    has_steps = any(part.has_steps or _is_step(part) for part in whole)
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
    said = sentences(part.text)
    mostly_warns = 2 * sum(bool(WARNING.search(sentence)) for sentence in said) >= len(said)
    return all(map(_is_labelled, part.blocks)) or (beside_steps and mostly_warns)
