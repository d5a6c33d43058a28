"""Reads a file or folder into validated documents."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.contracts.documents import Article, Document, Order
from deskhand.contracts.ids import derive_id
from deskhand.features.importer import article_files
from deskhand.features.importer.audience import resolve_audience
from deskhand.features.importer.column_values import ColumnValues
from deskhand.features.importer.columns import Columns
from deskhand.features.importer.document_kinds import IDENTITY, PREPARE
from deskhand.features.importer.json_rows import json_rows
from deskhand.features.importer.rows import BadFile, Options, Record, Row, listed, without_repeats
from deskhand.features.importer.tables import csv_rows, sheet_rows
from deskhand.features.importer.values import read_record

MAX_ROWS = 1_000_000
PROBLEMS_SHOWN = 20

_JSON = (".jsonl", ".json", ".ndjson")
_CSV = (".csv", ".tsv", ".txt")
_SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")


class UnidentifiedFile(NamedTuple):
    """An article's file that states no id, so that `id` is made from its name."""

    id: str
    title: str
    path: Path
    is_alone: bool


class ImportResult[D: Document](NamedTuple):
    documents: list[D]
    ignored_fields: set[str]
    notes: list[str]
    """What was decided or passed over, for the user to check."""
    skipped: list[str]
    """The place and cause of each problem. Empty without `skip_bad`."""
    withheld: Sequence[str] = ()
    """The ids of the articles that must not be public, with those of drafts and skipped rows."""
    unidentified: Sequence[UnidentifiedFile] = ()


class BadRows(BadFile):
    """Some rows are bad, and `good` documents could be read without them."""

    def __init__(self, problems: Sequence[str], good: int) -> None:
        more = len(problems) - PROBLEMS_SHOWN
        rest = [f"... and {more:,} more."] if more > 0 else []
        super().__init__("\n".join([*problems[:PROBLEMS_SHOWN], *rest]))
        self.good = good


def read_documents[D: Document](
    path: Path,
    kind: type[D],
    options: Options | None = None,
    *,
    track: Callable[[Iterable[Row]], Iterable[Row]] = iter,
) -> ImportResult[D]:
    """Return every document in the file or folder, or raise BadFile.

    A row that repeats another counts once.
    The rows pass through `track` as they are read.
    """
    options, notes = options or Options(), list[str]()
    columns = Columns(kind.collection, options.columns, options.ignored)
    records: list[Record] = []
    values = ColumnValues()
    for row in track(_rows(path, kind, options, columns, notes)):
        records.append(read_record(row, columns.layout(row.columns), columns.others(row.columns)))
        if kind is Order:
            values.add(row, records[-1], columns.unused_positions(row.columns))
        if len(records) > MAX_ROWS:
            raise BadFile(f"{path} has more than the limit of {MAX_ROWS:,} rows. Split it.")
    columns.require(path, values.count_columns())
    if columns.lacks("currency"):
        columns.read_as("currency", values.fill_currencies())
    if renamed := columns.renamed():
        notes.append(f"Read as: {listed(renamed)}")
    notes += columns.warnings(values.date_columns())
    unused = columns.unused() - (resolve_audience(records, notes) if kind is Article else set())
    if kind is not Order:  # where a repeated row can be one more of an item
        records = without_repeats(records, notes)
    prepared = PREPARE[kind.collection](records, options, notes)
    _derive_missing_ids(prepared, IDENTITY[kind.collection], notes)
    documents, problems = _validate([it for it in prepared if not it.is_draft], kind)
    if problems and not (options.skip_bad and documents):
        raise BadRows(problems, len(documents))
    withheld = _withheld(prepared, {document.id for document in documents})
    if not documents and not withheld:
        raise BadFile("\n".join([f"{path} is empty: it has no {kind.collection}.", *notes]))
    unidentified = [
        UnidentifiedFile(it.fields["id"], it.fields.get("title", ""), file.path, file.is_alone)
        for it in prepared
        if (file := it.file) and not file.states_id and (it.withheld or not it.fault)
    ]
    return ImportResult(documents, unused, notes, problems, withheld, unidentified)


def _rows(
    path: Path, kind: type[Document], options: Options, columns: Columns, notes: list[str]
) -> Iterator[Row]:
    suffix = path.suffix.lower()
    page_types = tuple(article_files.READERS) if kind is Article else ()
    if not path.exists():
        raise BadFile(f"Cannot read {path}: No such file or directory.")
    if page_types and (path.is_dir() or suffix in page_types):
        return article_files.article_file_rows(path, options, notes)
    if path.is_dir():
        raise BadFile(f"{path} is a folder. Import {kind.collection} one file at a time.")
    if suffix in _JSON or not suffix:
        return json_rows(path, options, notes)
    if suffix in _CSV:
        return csv_rows(path, options, columns, notes)
    if suffix in _SHEETS:
        return sheet_rows(path, options, columns, notes)
    types = list(dict.fromkeys((*page_types, *_CSV, *_SHEETS, *_JSON)))
    raise BadFile(f"{path} is of an unknown type. Save it as one of: {listed(types)}.")


def _withheld(records: Sequence[Record], published: Set[str]) -> list[str]:
    """Return the ids that customers must not read.

    A draft beside a published version of the same article withholds nothing.
    """
    return [
        record.fields["id"]
        for record in records
        if record.withheld and not (record.is_draft and record.fields["id"] in published)
    ]


def _derive_missing_ids(records: Sequence[Record], fields: Sequence[str], notes: list[str]) -> None:
    """Derive ids from `fields`. Records that agree in all of them are told apart by their order."""
    seen = Counter[str]()
    for record in records:
        if "id" not in record.fields and (record.withheld or not record.fault):
            identity = derive_id([(record.fields | record.identity).get(it) for it in fields])
            seen[identity] += 1
            record.fields["id"] = derive_id(identity, seen[identity])[:16]
    if seen:
        notes.append(f"Given an id made from {listed(fields)}, for want of one: {seen.total():,}.")


def _validate[D: Document](records: Sequence[Record], kind: type[D]) -> tuple[list[D], list[str]]:
    """Return the valid documents, and the problems.

    Of two records with one id and different content, the second is the problem.
    """
    found: dict[str, tuple[str, D]] = {}
    problems: list[str] = []
    for record in records:
        if not record.fault:
            try:
                document = kind.model_validate(record.fields)
                first, known = found.setdefault(document.id, (record.place, document))
                if known is not document and known != document:
                    record.refuse(f"id: {document.id!r} is also at {first}, with other content")
            except ValidationError as error:
                record.refuse(
                    describe_errors(error.errors()).replace("Field required", "it is empty")
                )
        if record.fault:
            problems.append(": ".join(filter(None, (record.place, record.fault))))
    return [document for _, document in found.values()], problems
