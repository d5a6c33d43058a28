"""Finds the tables and lists in which a reader looks up one row, and the rows a question names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from deskhand.language.articles.instructions import (
    ANNOUNCES_STEPS,
    FIRST_STEP,
    LOOKS_BACK,
    NUMBERED_STEP,
    WARNING_LABEL,
)
from deskhand.language.articles.plain_text import Block, BlockKind, joined, size
from deskhand.language.terms import HAN, fold, words

FEWEST_ROWS = 10
"""A shorter table is always quoted whole."""
MANY_ROWS = 25
"""With fewer rows, only a table of codes or figures is taken for a lookup table."""
FEW_WORDS = 600
"""A table of this length is quoted whole when the question names none of its rows."""

_ITEM_START = re.compile(r"\n(?=- )")
_KEY = re.compile(r"- (.{1,80}?)(?::\s|：|\s[-–—]\s)")
_KEY_SEPARATOR = re.compile(r"[,;/()，、；（）]| (?:and|or|&) ")
_CODE = re.compile(r"(?<![a-z\d])([a-z]{1,8})-?(\d[a-z\d]{0,12})")
_CHINESE = re.compile(f"[{HAN}]")


class LookupQuery:
    """A customer's question, in the forms that rows and headings are compared with."""

    def __init__(self, text: str, topic: frozenset[str]) -> None:
        """`topic` has the words of the article's title, which tell no entry from another."""
        terms = words(text)
        self.is_empty = not terms
        self.words = set(terms) - topic
        self.phrase = f" {' '.join(terms)} "
        self.codes = _codes(text)


class LookupTable:
    """Independent rows, each under a key such as a country, a model or an error code."""

    def __init__(self, rows: Sequence[Block], start: int) -> None:
        self.start, self.stop = start, start + len(rows)
        """Its positions among the blocks of its part."""
        self._rows = rows
        self._is_short = size(joined(rows)) <= FEW_WORDS
        self._codes = [_codes(row.text) for row in rows]
        self._words = [set(words(row.text)) for row in rows]
        self._keys = [list(_keys(row.text)) for row in rows]
        in_keys = Counter(word for keys in self._keys for word in {w for k in keys for w in k})
        in_rows = Counter(code for codes in self._codes for code in codes)
        self._common = {it for it, count in (in_keys | in_rows).items() if 2 * count > len(rows)}
        self._warnings = {i for i, row in enumerate(rows) if WARNING_LABEL.match(row.text)}

    def omitted(self, question: LookupQuery) -> set[int]:
        """Return the positions of the rows that the answer does not need."""
        everything = range(len(self._rows))
        if question.is_empty:
            return set()
        codes = question.codes - self._common
        named = {
            i
            for i in everything
            if codes & self._codes[i] or any(self._is_named(key, question) for key in self._keys[i])
        }
        if named:
            named |= self._referred_to(named)
        elif self._is_short:
            return set()
        else:
            ranked = sorted(everything, key=lambda i: -len(question.words & self._words[i]))
            named = set(ranked[:FEWEST_ROWS])
        return {self.start + i for i in set(everything) - named - self._warnings}

    def _is_named(self, key: Sequence[str], question: LookupQuery) -> bool:
        """Return whether the question has all that sets the key apart.

        The 7 of "Store 7" counts only after "store".
        """
        own = [word for word in key if word not in self._common]
        if own and _CHINESE.match(own[0]) and all(map(_CHINESE.match, own)):
            return own[0] in question.words  # 新疆 for 新疆维吾尔自治区
        if not own or not question.words.issuperset(own):
            return False
        return any(len(word) > 2 for word in own) or f" {' '.join(key)} " in question.phrase

    def _referred_to(self, named: set[int]) -> set[int]:
        """Return the rows that these point to, with "see E21" or "as above"."""
        codes = {code for i in named for code in self._codes[i]} - self._common
        found = {
            i for i, keys in enumerate(self._keys) if any("".join(key) in codes for key in keys)
        }
        for row in named:
            while row and row - 1 not in found and LOOKS_BACK.search(self._rows[row].text):
                found.add(row := row - 1)
        return found


def with_items_as_rows(blocks: Sequence[Block]) -> Iterator[Block]:
    """Split each bulleted list that is a lookup table into a row for each item."""
    for block in blocks:
        items = _ITEM_START.split(block.text) if block.kind is BlockKind.LIST else []
        if _is_lookup(items):
            yield Block(BlockKind.ROW, items[0], block.separator)
            yield from (Block(BlockKind.ROW, item, "\n") for item in items[1:])
        else:
            yield block


def lookup_tables(blocks: Sequence[Block]) -> Iterator[LookupTable]:
    start = 0
    for kind, group in groupby(blocks, lambda block: block.kind):
        run = list(group)
        is_announced = start and ANNOUNCES_STEPS.search(blocks[start - 1].text)
        if kind is BlockKind.ROW and not is_announced and _is_lookup([row.text for row in run]):
            yield LookupTable(run, start)
        start += len(run)


def _is_lookup(rows: Sequence[str]) -> bool:
    if len(rows) < FEWEST_ROWS or any(map(_is_first_step, rows[:2])):
        return False
    keyed = [row for row in rows if _KEY.match(row)]
    if len(rows) < MANY_ROWS:
        keyed = [row for row in keyed if re.search(r"\d", row)]
    return len(keyed) >= 0.8 * len(rows)


def _is_first_step(row: str) -> bool:
    text = row.removeprefix("- ")
    return bool((NUMBERED_STEP.match(row) or NUMBERED_STEP.match(text)) and FIRST_STEP.match(text))


def _keys(row: str) -> Iterator[list[str]]:
    """Yield the words of each name that the row has before its colon."""
    if key := _KEY.match(row):
        yield from map(words, _KEY_SEPARATOR.split(key[1]))


def _codes(text: str) -> set[str]:
    """Return the codes that mix letters and digits, so that "E-22" equals "e22"."""
    return set(map("".join, _CODE.findall(fold(text))))
