"""Divides an article into parts, by its headings and the questions that serve as headings."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from deskhand.language.articles.instructions import (
    ANNOUNCES_STEPS,
    FIRST_STEP,
    ITEM,
    LINK_LIST_HEADING,
    NUMBERED_STEP,
    QUESTION_LABEL,
    SEQUEL,
    WARNING,
    WARNING_LABEL,
    is_lead_in,
)
from deskhand.language.articles.lookup_tables import LookupTable, lookup_tables, with_items_as_rows
from deskhand.language.articles.plain_text import LONGEST_HEADING, Block, BlockKind, joined, size
from deskhand.language.terms import words

SHORT_WORDS = 200
"""An introduction of this length is always quoted whole."""
PART_WORDS = 400
WHOLE_WORDS = 900
"""Only a longer article is divided, and only a longer section, into parts of PART_WORDS."""
BESIDE_STEPS = 40
"""The words before and after a list that stay with it."""
QUESTION_LEVEL = 7
"""Below every level that a heading can have."""
FEWEST_ENTRIES = 3
"""Fewer questions do not make an FAQ."""

_STEP_NUMBER = re.compile(r"^(?:step )?(\d{1,3})(?:[.):] |[、）])", re.IGNORECASE | re.MULTILINE)
_SENTENCE = re.compile(r".+?(?:[.!?]\s|[。！？]|$)", re.DOTALL)


type Section = tuple[Block | None, list[Block]]
"""A heading, which the introduction lacks, and the blocks under it."""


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
        return _with_continuations(self.blocks, _warns)

    @cached_property
    def labelled_warnings(self) -> list[Block]:
        """The warnings that their writer set apart, which may apply beyond their section."""
        return _with_continuations(
            self.blocks, lambda it: is_labelled(it) and _is_warning_callout(it)
        )

    @cached_property
    def tables(self) -> list[LookupTable]:
        return list(lookup_tables(self.blocks))

    @property
    def is_question(self) -> bool:
        return _is_question(self.heading or "")

    @property
    def is_step(self) -> bool:
        heading = self.heading or ""
        is_announced = self.parent and self.parent.announces_steps and not self.is_link_list
        is_marked = NUMBERED_STEP.match(heading) or SEQUEL.match(heading)
        return bool(is_marked or is_announced) and not self.is_question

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
    sections: list[Section] = [(None, [])]
    for block in with_items_as_rows(blocks):
        if block.kind is BlockKind.HEADING:
            sections.append((block, []))
        else:
            sections[-1][1].append(block)
    by_question = [it for section in sections for it in _split_at_questions(section)]
    if len(by_question) >= len(sections) + FEWEST_ENTRIES:
        sections = by_question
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


def _is_question(line: str) -> bool:
    return line.endswith(("?", "？")) or bool(QUESTION_LABEL.match(line))


def _split_at_questions(section: Section) -> list[Section]:
    """Make a heading of each line that is a question, unless they interrupt a procedure."""
    heading, body = section
    found: list[Section] = [(heading, [])]
    for block in body:
        lines = block.text.split("\n") if block.kind is BlockKind.PARAGRAPH else [block.text]
        separator = block.separator
        for is_heading, run in groupby(lines, _is_question_line):
            text = "\n".join(run)
            if is_heading and block.kind is BlockKind.PARAGRAPH and len(text) <= LONGEST_HEADING:
                found.append((Block(BlockKind.HEADING, text, level=QUESTION_LEVEL), []))
            else:
                found[-1][1].append(Block(block.kind, text, separator))
            separator = "\n"
    if len(found) > 1 and not found[-1][1]:  # "Was this helpful?"
        question = found.pop()[0]
        found[-1][1].extend([Block(BlockKind.PARAGRAPH, question.text)] if question else [])
    firsts = (_STEP_NUMBER.search(joined(blocks)) for _, blocks in found[1:])
    interrupts = any(first and first[1] != "1" for first in firsts)
    return [section] if interrupts or not all(blocks for _, blocks in found[1:]) else found


def _is_question_line(line: str) -> bool:
    """Tell a question from an answer that ends with one."""
    is_labelled_question = bool(QUESTION_LABEL.match(line))
    is_alone = len(_SENTENCE.findall(line[: LONGEST_HEADING + 1])) == 1 and not ITEM.match(line)
    return is_labelled_question or (is_alone and _is_question(line))


def _pieces(blocks: Sequence[Block]) -> list[Sequence[Block]]:
    """Cut a very long section, but never a procedure or a table, or off a lead-in or warning."""
    if size(joined(blocks)) <= WHOLE_WORDS:
        return [blocks]
    blocks = [piece for block in blocks for piece in _lines(block)]
    sizes = [size(block.text) for block in blocks]
    mid_procedure = _within_procedures(blocks, sizes)
    pieces, filled = [[blocks[0]]], sizes[0]
    for position, block in enumerate(blocks[1:], 1):
        previous = blocks[position - 1]
        may_cut = block.kind is BlockKind.PARAGRAPH and not (
            mid_procedure[position]
            or previous.kind is BlockKind.ROW
            or is_lead_in(previous.text)
            or is_labelled(block)
        )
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


def is_labelled(block: Block) -> bool:
    return block.kind is BlockKind.CALLOUT or bool(WARNING_LABEL.match(block.text))


def _warns(block: Block) -> bool:
    is_prose = block.kind in (BlockKind.PARAGRAPH, BlockKind.ROW) and not NUMBERED_STEP.match(
        block.text
    )
    return is_labelled(block) or (is_prose and bool(WARNING.search(block.text)))


def _is_warning_callout(block: Block) -> bool:
    """Return whether a callout warns, and is no mere tip or quotation."""
    return bool(WARNING_LABEL.match(block.text) or WARNING.search(block.text))


def _with_continuations(blocks: Sequence[Block], is_wanted: Callable[[Block], bool]) -> list[Block]:
    kept: list[Block] = []
    wanted = False
    for block in blocks:
        wanted = (wanted and _leads_in(kept[-1], block)) or is_wanted(block)
        if wanted:
            kept.append(block)
    return kept


def _leads_in(block: Block, following: Block) -> bool:
    return is_lead_in(block.text) or bool(ITEM.match(block.text) and ITEM.match(following.text))


def nearest(parts: Sequence[Part], text: str) -> Part:
    """Return the part that shares most words with `text`."""
    wanted = set(words(text))
    offered = [part for part in parts if part.text and not part.is_link_list] or parts
    return max(offered, key=lambda p: len(wanted.intersection(words(f"{p.heading} {p.text}"))))
