"""Finds the legal notice that an employer adds to each mail.

Losing a request is far worse than keeping a footer. So a footer is a block of whole lines that
stands below the signature, or that is boilerplate from end to end. Whatever else reads like one is
reported as doubtful, and a person sees the ticket.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from deskhand.language.mail.notices import ClassifiedSentence, classify, may_have_notice
from deskhand.language.mail.signature import ends_with_signature
from deskhand.language.terms import fold, length

LONGEST_FOOTER = 10_000
WRAPPED_BYTES = 55
"""A mail program breaks no line that is shorter."""
FORMAL_WORDS = 6

_HEADING = re.compile(
    r"\W*(?:(?:e-?mail|legal|important|confidentiality|privacy|fraud|security) )*"
    r"(?:disclaimer|notice|confidentiality|warning|statement)\W*"
    r"|\W*(?:免责|保密|法律|重要|邮件|安全)*(?:声明|提示|条款)\W*"
)
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?])(?<![Nn]o\.)(?<!P\.S\.)\s+")
_UNFINISHED = re.compile(r"(?:[,，、]|\b(?:the|an?|of|by|to|in|at|for|and|or|with|from))$")
_THANKS = re.compile(r"(?:Thank you|Thanks|谢谢)\W?")
_ENDED = re.compile(r"[.!?。！？:：]\W{0,2}$")


class FooterSplit(NamedTuple):
    """A mail's own lines, divided into its text and its legal footer."""

    text: list[str]
    footer: list[str]
    doubtful: list[str]
    """The sentences, cut or not, that may belong to a footer or to the request."""


class _Block(NamedTuple):
    lines: list[str]
    sentences: list[ClassifiedSentence]


def cut_footer(
    lines: Sequence[str], block_starts: Container[str], *, may_be_all: bool = False
) -> FooterSplit:
    """Split a mail's own lines into text and footer. Unless `may_be_all`, some text must be left.

    `block_starts` has the lines that followed a blank one.
    """
    size, first = 0, len(lines)
    while first and (size := size + len(lines[first - 1])) <= LONGEST_FOOTER:
        first -= 1
    if not may_have_notice(" ".join(lines[first:])):
        return FooterSplit(list(lines), [], [])
    split = FooterSplit(list(lines[:first]), [], [])
    runs = _runs(_paragraph(group) for group in _unwrapped(lines[first:], block_starts))
    is_notice = _is_notice([sentence for run in runs for sentence in run.sentences])
    below_footer = False
    for run, following in zip_longest(runs, runs[1:]):
        signed = below_footer or _is_signed(split.text, block_starts)
        enclosed = below_footer and _is_part_of_footer(run, following)
        if enclosed or _is_footer(run.sentences, split.text, signed=signed, in_notice=is_notice):
            if split.text and _is_heading(split.text[-1]):
                split.footer.append(split.text.pop())
            split.footer.extend(run.lines)
            split.doubtful.extend(s.text for s in run.sentences if not s.boilerplate)
            below_footer = bool(split.text)
            continue
        split.text.extend(run.lines)
        if _is_notice(run.sentences) or (signed and any(s.statements for s in run.sentences)):
            split.doubtful.extend(sentence.text for sentence in run.sentences)
        elif below_footer:
            split.doubtful.extend(s.text for s in run.sentences if not s.personal)
    if split.footer and not (may_be_all or split.text):
        return FooterSplit(list(lines), [], split.footer)
    return split


def _runs(paragraphs: Iterable[_Block]) -> list[_Block]:
    """Join paragraphs into alternate runs of text and of notices. A statement opens the latter."""
    runs: list[_Block] = []
    in_notice = False
    for paragraph in paragraphs:
        fits = any(s.boilerplate if in_notice else s.statements for s in paragraph.sentences)
        if not runs or fits != in_notice:
            runs.append(_Block([], []))
        runs[-1].lines.extend(paragraph.lines)
        runs[-1].sentences.extend(paragraph.sentences)
        in_notice = fits
    return runs


def _is_part_of_footer(run: _Block, following: _Block | None) -> bool:
    """Return whether a run below a footer is a mere rule, or formal and followed by more of it."""
    if not any(map(str.isalnum, "".join(run.lines))):
        return True
    formal = all(not s.personal and length(s.text) >= FORMAL_WORDS for s in run.sentences)
    return formal and following is not None and following.sentences[0].boilerplate


def _is_footer(
    sentences: Sequence[ClassifiedSentence], above: Sequence[str], *, signed: bool, in_notice: bool
) -> bool:
    """Return whether a run is a footer. `in_notice` says that the mail has one somewhere."""
    if above and above[-1].endswith((":", "：")) and not _is_heading(above[-1]):
        return False  # the writer introduces it, as in "The scanner shows:"
    if all(sentence.boilerplate for sentence in sentences):
        return _is_notice(sentences) or (signed and (in_notice or all(map(_is_stock, sentences))))
    opens_as_one = signed and in_notice and sentences[0].boilerplate
    return opens_as_one and not any(sentence.personal for sentence in sentences)


def _is_stock(sentence: ClassifiedSentence) -> bool:
    """Return whether a sentence is a footer even by itself, if it stands below a signature."""
    is_one_clause = not re.search("[,，;；]", sentence.text)
    return "registration" in sentence.statements or (sentence.is_about_any_mail and is_one_clause)


def _is_notice(sentences: Sequence[ClassifiedSentence]) -> bool:
    """Return whether several kinds of notice are given, one of them about any mail."""
    statements = {kind for sentence in sentences for kind in sentence.statements}
    return len(statements) > 1 and any(sentence.is_about_any_mail for sentence in sentences)


def _is_signed(lines: Sequence[str], block_starts: Container[str]) -> bool:
    return len(lines) > 1 and (_is_heading(lines[-1]) or ends_with_signature(lines, block_starts))


def _unwrapped(lines: Sequence[str], block_starts: Container[str]) -> Iterator[list[str]]:
    """Group the lines that a mail program has broken in the middle of a sentence."""
    group: list[str] = []
    for line in lines:
        if group and (line in block_starts or not _continues(group[-1], line)):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _continues(before: str, line: str) -> bool:
    if len(before.encode()) < WRAPPED_BYTES or _ENDED.search(before):
        return False
    if line[0].islower() or _UNFINISHED.search(before):
        return True
    return not line[0].isascii() and may_have_notice(before) and not classify(before).personal


def _paragraph(lines: list[str]) -> _Block:
    joined = "".join(f"{line} " if line[-1].isascii() else line for line in lines)
    texts = [text for raw in _SENTENCE_END.split(joined) if (text := raw.strip())]
    if len(texts) > 1 and _THANKS.fullmatch(texts[-1]):  # a notice may close with it too
        texts.pop()
    return _Block(lines, [classify(text) for text in texts])


def _is_heading(line: str) -> bool:
    return len(line) < WRAPPED_BYTES and bool(_HEADING.fullmatch(fold(line)))
