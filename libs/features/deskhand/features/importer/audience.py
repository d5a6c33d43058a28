"""Decides who may read each imported article, from all that its file says about it.

The strictest statement wins. What may be such a statement and is not understood is a problem.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from enum import IntEnum
from functools import cached_property

from deskhand.contracts.documents import Audience
from deskhand.features.importer.audience_marks import (
    find_mark,
    is_staff_label,
    says_staff_only,
    without_code,
)
from deskhand.features.importer.audience_words import (
    CUSTOMERS,
    NO,
    NONE,
    NOTHING,
    STAFF,
    UNPUBLISHED,
    WORDS,
    YES,
)
from deskhand.features.importer.dates_and_numbers import date_readings
from deskhand.features.importer.name_words import MAX_LENGTH, all_known
from deskhand.features.importer.rows import Record, listed
from deskhand.language.terms import fold

OPENING_LINES = 10
SHORT_VALUE = 24

_READERS = {"internal", "staff", "public"}
_CLOSING = {"internal", "withdrawn", "draft", "expiry"}
_OPENING = {"public", "live", "visible"}
_FLAGS = _CLOSING | _OPENING | {"staff"}
_FIELDS = {"audience", "status", "groups"}
_SEPARATORS = re.compile(r"[,;|/>，；、\n]| [-–] ")
_FIELD_LINE = re.compile(r"([^:：=]{1,40})[:：=](.+)")
_ENDS_INTERNAL = re.compile(r"(?i:[-_ ](?:internal|confidential|内部版?))$|^(?:INTERNAL|内部)[-_ ]")
_DRAFTS_FOLDER = re.compile("_(?:drafts?|wip|unpublished|archived?|hidden|草稿)", re.IGNORECASE)
"""Without the underscore, "drafts" may be a topic."""
_ONLY = re.compile("only|[仅僅只专]", re.IGNORECASE)
_TITLE_MARK = re.compile(r"[\[(【（]([^\])】）]{1,40})[\])】）]|^([^:：]{1,40})[:：]")


class Access(IntEnum):
    """What one field says. Each outranks those before it."""

    UNSTATED = 0
    LIKELY_INTERNAL = 1
    """By a sign that could mean something else, so a field that says "public" overrules it."""
    PUBLIC = 2
    INTERNAL = 3
    DRAFT = 4


class _Column:
    """What the cells of a column show about it, taken together."""

    def __init__(self, cells: Sequence[object]) -> None:
        self._texts = texts = {_text(cell) for cell in cells} - NOTHING
        self.is_flag = texts == {"0", "1"} or 2 * len(texts & (YES | NO)) >= len(texts) > 0
        self.names_readers = not texts.isdisjoint(CUSTOMERS)

    @cached_property
    def has_yes(self) -> bool:
        """Whether a cell has a yes or a date, so that an empty one is a no."""
        return any(text in YES or text == "1" or _day(text) for text in self._texts)


def resolve_audience(records: Sequence[Record], notes: list[str]) -> set[str]:
    """Set each record's `audience` if its file states one, or mark it `withheld`, or refuse it.

    Returns the names of the columns that bore on it.
    """
    cells: defaultdict[str, list[object]] = defaultdict(list)
    for record in records:
        for name, cell in record.other_cells:
            cells[name].append(cell)
    columns = {name: _Column(column) for name, column in cells.items()}
    internal: defaultdict[str, list[str]] = defaultdict(list)
    overruled: defaultdict[str, list[str]] = defaultdict(list)
    used = set(filter(is_about_access, columns))
    for record in records:
        statements = _statements(record, columns)
        access, cause = max(statements)
        if access is Access.PUBLIC:
            record.fields["audience"] = Audience.PUBLIC
            if signs := [sign for it, sign in statements if it is Access.LIKELY_INTERNAL]:
                overruled[signs[0]].append(_name(record))
        elif access is not Access.UNSTATED:
            record.fields["audience"], record.withheld = Audience.INTERNAL, True
            record.is_draft = access is Access.DRAFT
            if not record.is_draft:
                internal[cause].append(_name(record))
        used |= {cause} if access else set()
    for cause, names in internal.items():
        notes.append(f"Internal: {len(names):,}. Marked so in {cause[:80]}: {listed(names, 20)}.")
    for cause, names in overruled.items():
        notes.append(
            f"Public, as a field says, despite a mark in {cause[:80]}: {listed(names, 20)}."
        )
    return used


def _statements(record: Record, columns: Mapping[str, _Column]) -> list[tuple[Access, str]]:
    """Return all that is said of its readers, and where. What is unclear refuses the record."""
    statements = [(Access.UNSTATED, ""), *_signs(record)]
    for name, cell in _spelled_out(record.other_cells):
        try:
            statements.append((_statement(name, cell, columns[name]), name))
        except ValueError as error:
            record.refuse(f"{name[:80]}: {error}")
            record.withheld = True
        if isinstance(cell, str) and len(cell) > SHORT_VALUE and find_mark(cell):
            statements.append((Access.INTERNAL, name))
    return statements


def _name(record: Record) -> str:
    return str(record.fields.get("id") or record.fields.get("title") or record.place)


def _spelled_out(cells: Sequence[tuple[str, object]]) -> Sequence[tuple[str, object]]:
    """Put words in place of the numbers that Freshdesk gives as an article's status."""
    if not {name for name, _ in cells} >= {"folder_id", "thumbs_up"}:
        return cells
    states = {"1": "draft", "2": "published"}
    return [(name, states.get(_text(it), it) if name == "status" else it) for name, it in cells]


def is_about_access(name: str) -> bool:
    """Whether a field's name speaks of who may read the article, or of its being published."""
    words = WORDS.read(name)
    if _is_detail(words) or ("id" in words and words.isdisjoint(_FIELDS)):
        return False
    return not words.isdisjoint(_FLAGS | _FIELDS)


def restricts(value: object) -> bool:
    """Whether a value keeps an article from customers whichever field it is in."""
    return any(
        says_staff_only(it) or _text(it) in UNPUBLISHED or is_staff_label(it)
        for it in _members(value)
    )


def _is_detail(words: frozenset[str]) -> bool:
    """Whether a name is about a part or a record of the article: "hide_title", "published by"."""
    return "detail" in words or ("by" in words and not words.isdisjoint({"live", "withdrawn"}))


def _statement(name: str, cell: object, column: _Column) -> Access:
    """Read one cell. Raises ValueError for one that may matter and is not understood."""
    words, text = WORDS.read(name), _text(cell)
    if _is_detail(words):
        return _in_detail(name, cell, column)
    if words == {"staff"} and not column.is_flag and not restricts(cell):  # "Agent: Ann"
        return Access.UNSTATED
    if not is_about_access(name):
        return _in_other_column(name, cell, column)
    if "groups" in words or words >= {"audience", "id"}:
        return _by_groups(name, cell)
    if "topic" in words and not column.is_flag:  # "Internal notes" holds notes
        is_field = not words.isdisjoint(_FIELDS) and text not in NOTHING
        return _by_value(name, cell) if is_field else _in_other_column(name, cell, column)
    return _in_access_column(name, cell, column)


def _in_access_column(name: str, cell: object, column: _Column) -> Access:
    """Read a yes or no, a date, or a value such as "staff"."""
    words, text = WORDS.read(name), _text(cell)
    is_flag = not words.isdisjoint(_FLAGS)
    if text in NOTHING:
        unticked = _opens(words) and all_known(words) and column.has_yes
        return Access.INTERNAL if unticked else Access.UNSTATED
    if is_flag and (day := _day(text)):
        return _by_date(words, day)
    if is_flag and (text in YES | NO | {"0", "1"} or (text in NONE and not _opens(words))):
        if not all_known(words):
            raise _unknown_flag(name)
        return _by_flag(words, text in YES or text == "1")
    if words == {"live", "date"} and any(map(str.isdigit, text)):  # a date of another form
        return Access.UNSTATED
    return _by_value(name, cell)


def _in_detail(name: str, cell: object, column: _Column) -> Access:
    """Read a field that is about something else, unless it is plain about staff."""
    words, text = WORDS.read(name), _text(cell)
    if column.is_flag and ("internal" in words or words >= {"staff", "only"} or _ONLY.search(name)):
        raise _unknown_flag(name)
    if re.search("keyword|关键词", fold(name)):  # they name topics, of which "private" may be one
        labelled = any(
            _text(it) in ("internal", "内部") or is_staff_label(it) for it in _members(cell)
        )
        return Access.LIKELY_INTERNAL if labelled else Access.UNSTATED
    for_staff = says_staff_only(text) or ("audience" in words and text in STAFF)
    return Access.LIKELY_INTERNAL if for_staff else Access.UNSTATED


def _in_other_column(name: str, cell: object, column: _Column) -> Access:
    """Read a cell of a column whose name says nothing, but whose values may show its purpose."""
    words, text = WORDS.read(name), _text(cell)
    if "id" in words:
        return Access.UNSTATED
    if marks := list(filter(restricts, _members(cell))):
        return Access.DRAFT if any(WORDS.read(it) == {"draft"} for it in marks) else Access.INTERNAL
    if "topic" in words:
        return Access.UNSTATED
    if column.is_flag or (text in {"0", "1"} and re.match(r"is[\W_]|是否", fold(name))):
        raise _unknown_flag(name)
    if text in NOTHING:
        return Access.UNSTATED
    if len(text) <= SHORT_VALUE and "internal" in WORDS.read(text):  # "IT internal", "private beta"
        raise _unknown_value(name, cell)
    if column.names_readers or text in STAFF:
        access = _by_value(name, cell)
        return Access.UNSTATED if access is Access.PUBLIC else access
    return Access.UNSTATED


def _by_flag(words: frozenset[str], yes: bool) -> Access:
    """Read a yes or no.

    Only a flag that names readers makes an article public. Being published does not.
    """
    if _opens(words):
        states_public = "public" in words and "only" not in words
        return (Access.PUBLIC if states_public else Access.UNSTATED) if yes else Access.INTERNAL
    if words & {"staff", "visible", "only", "not"} == {"staff", "visible"}:  # perhaps others too
        return Access.LIKELY_INTERNAL if yes else Access.UNSTATED
    if "not" in words and words.isdisjoint(_OPENING):  # "not confidential"
        return Access.UNSTATED if yes else Access.INTERNAL
    if yes:
        return Access.DRAFT if "draft" in words else Access.INTERNAL
    return Access.PUBLIC if "internal" in words or words >= {"staff", "only"} else Access.UNSTATED


def _by_date(words: frozenset[str], day: date) -> Access:
    to_come = day > datetime.now(UTC).date()
    if "expiry" in words:
        return Access.UNSTATED if to_come else Access.INTERNAL
    if _opens(words):
        return Access.DRAFT if to_come else Access.UNSTATED
    return Access.INTERNAL if words & {"internal", "withdrawn"} else Access.UNSTATED


def _by_groups(name: str, cell: object) -> Access:
    """Read a field of segments, roles or passwords, any of which restricts an article.

    Zendesk's null segment is everyone.
    """
    if cell is None and name == "user_segment_id":
        return Access.PUBLIC
    if (text := _text(cell)) in NOTHING | NONE:
        return Access.UNSTATED
    if text in YES | NO:
        if "allowed" in WORDS.read(name):
            raise _unknown_flag(name)
        return Access.INTERNAL if text in YES else Access.UNSTATED
    everyone = all(WORDS.read(member) == {"public"} for member in _members(cell))
    return Access.PUBLIC if everyone else Access.INTERNAL


def _by_value(name: str, cell: object) -> Access:
    """Read a value such as "staff".

    Every part of the value must be understood, unless one of them restricts the article.
    """
    field, members = WORDS.read(name), _members(cell)
    if "status" in field and (text := _text(cell)) in YES | NO:
        return Access.UNSTATED if text in YES else Access.INTERNAL
    values = list(map(WORDS.read, members))
    if closing := [it for it in values if _closes(it) or ("staff" in it and "not" not in it)]:
        return Access.DRAFT if {"draft"} in closing else Access.INTERNAL
    plain = all(it & _OPENING and it <= _OPENING | {"audience"} for it in values)
    if values and plain and (not _closes(field) or field == {"internal", "public"}):
        names_readers = any("public" in words for words in values) and "staff" not in field
        return Access.PUBLIC if names_readers else Access.UNSTATED
    raise _unknown_value(name, cell)


def _signs(record: Record) -> Iterator[tuple[Access, str]]:
    """Yield the signs outside its fields: "internal/", "[Internal]", "Audience: staff" on top."""
    fields, file = record.fields, record.file
    *folders, name = (file.name if file else fields.get("id", "")).split("/")
    if file and (parent := file.path.parents[len(folders) :]):
        folders.append(parent[0].name)  # the one that was imported, or that holds a single file
    if any(_names_restriction(it) or _DRAFTS_FOLDER.fullmatch(it) for it in folders):
        yield Access.LIKELY_INTERNAL, "the folder"
    if file and (_names_restriction(name) or _ENDS_INTERNAL.search(name)):
        yield Access.LIKELY_INTERNAL, "the file's name"
    title = fields.get("title", "")[:MAX_LENGTH]
    marks = _TITLE_MARK.findall(title)
    if is_staff_label(title) or any(restricts(bracketed or prefix) for bracketed, prefix in marks):
        yield Access.LIKELY_INTERNAL, "the title"
    opening = fields.get("body", "")[:2000]
    if any(map(_restricts_as_field, opening.splitlines())):
        opening = without_code(opening)
    lines = filter(str.strip, opening.splitlines())
    for number, line in zip(range(OPENING_LINES), lines, strict=False):
        if (number == 0 and restricts(line)) or _restricts_as_field(line):
            yield Access.LIKELY_INTERNAL, "the opening lines"
    if mark := (file.mark if file else find_mark(fields.get("body", ""))):
        yield Access.INTERNAL, f"the text ({' '.join(mark.split())[:60]})"


def _names_restriction(name: str) -> bool:
    """Return whether a name has a part that restricts, as "Returns (private)" has."""
    return any(map(restricts, re.split(r"[.()\[\]（）【】]", name)))


def _restricts_as_field(line: str) -> bool:
    if not (match := _FIELD_LINE.fullmatch(line)):
        return False
    words, text = WORDS.read(match[1]), _text(match[2].strip(" *\"'"))
    if not (all_known(words) and is_about_access(match[1])):
        return False
    if text in YES | NO:
        return not words.isdisjoint(_FLAGS) and _by_flag(words, text in YES) >= Access.INTERNAL
    return restricts(text) or ("audience" in words and WORDS.read(text) == {"staff"})


def _closes(words: frozenset[str]) -> bool:
    """Whether the words keep customers out: "internal", "staff only", "not published"."""
    if "not" in words:
        return not words.isdisjoint(_OPENING)
    return not words.isdisjoint(_CLOSING) or words >= {"staff", "only"}


def _opens(words: frozenset[str]) -> bool:
    """Whether the words let customers in: "public", "published", "visible to customers"."""
    return bool(words & _OPENING) and not _closes(words) and words & _READERS != {"staff"}


def _unknown_value(name: str, cell: object) -> ValueError:
    return ValueError(
        f"cannot tell from {str(cell)[:40]!r} whether customers may read this. "
        f"Write public or internal. If the field is about something else, add {_ignore(name)}"
    )


def _unknown_flag(name: str) -> ValueError:
    return ValueError(
        "cannot tell whether this yes or no keeps the article from customers. "
        f'If it does, rename it "internal" or "public", or add --map internal="{name[:80]}". '
        f"If not, add {_ignore(name)}"
    )


def _ignore(name: str) -> str:
    return f'--ignore "{name[:80]}"'


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    if isinstance(cell, list) and len(cell) == 1:
        cell = cell[0]
    return "" if cell is None else fold(str(cell).strip()[:MAX_LENGTH]).rstrip(".。\ufe0f")


def _members(cell: object) -> list[str]:
    """Return the parts of a list, or of a path such as "Internal > Billing". Prose has one."""
    is_prose = isinstance(cell, str) and len(cell) > MAX_LENGTH
    parts = cell if isinstance(cell, list) else [cell] if is_prose else _SEPARATORS.split(str(cell))
    return [text for part in parts if (text := str(part).strip()[:MAX_LENGTH])]


def _day(text: str) -> date | None:
    """Return the earliest date that the text can mean."""
    return (
        min(date_readings(text.upper()).values(), default=None) if re.search(r"\d", text) else None
    )
