"""Prepares the records of each kind of document for validation."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from deskhand.features.importer.comments import last_answer
from deskhand.features.importer.dates_and_numbers import parse_dates
from deskhand.features.importer.html import main_content
from deskhand.features.importer.orders import merge_orders
from deskhand.features.importer.rows import Options, Record, listed
from deskhand.language.terms import fold

_HTML = re.compile(r"<(p|div|h[1-6]|ul|ol|table|section|article|html)[\s>].*>", re.I | re.DOTALL)


def _articles(records: Sequence[Record], options: Options, notes: list[str]) -> Sequence[Record]:
    """Convert bodies from HTML and set drafts aside, as help centres export both.

    Drafts and bad rows go last, so that they shift no id that is derived from a title.
    """
    if drafts := sum(record.is_draft for record in records):
        notes.append(f"Left out, as they are marked as drafts: {drafts:,}.")
    for record in records:
        if not record.is_draft:
            _without_html(record, "body", pictures=True)
    return sorted(records, key=lambda record: record.is_draft or bool(record.fault))


def _history(records: Sequence[Record], options: Options, notes: list[str]) -> Sequence[Record]:
    _spell_intents_alike(records, notes)
    for record in records:
        fields = record.fields
        _without_html(record, "body")
        _subject_as_body(record)
        if fields.get("intent") == "":
            fields["out_of_scope"] = True
        if (comments := fields.pop("comments", None)) and "resolution" not in fields:
            customer, body = fields.get("customer_id"), fields.get("body")
            fields["resolution"] = last_answer(comments, customer=customer, body=body)
        _without_html(record, "resolution")
    return records


def _cases(records: Sequence[Record], options: Options, notes: list[str]) -> Sequence[Record]:
    parse_dates(records, ("written_at",), options.date_order)
    _spell_intents_alike(records, notes)
    for record in records:
        fields = record.fields
        _without_html(record, "body")
        _subject_as_body(record)
        judged = {
            name: fields.pop(name) for name in ("intent", "articles", "similar") if name in fields
        }
        fields["expect"] = judged or fields.get("expect", {})
    return records


def _spell_intents_alike(records: Sequence[Record], notes: list[str]) -> None:
    """Give labels that differ only in case, width or a final stop their commonest spelling."""
    labelled = [record.fields for record in records if record.fields.get("intent")]
    commonest: dict[str, str] = {}
    spelling: dict[str, str] = {}
    for label, _ in Counter(fields["intent"] for fields in labelled).most_common():
        key = fold(label).rstrip(".。")
        spelling[label] = commonest.setdefault(key, label)
    for fields in labelled:
        fields["intent"] = spelling[fields["intent"]]
    if changed := [f"{old} as {new}" for old, new in spelling.items() if old != new]:
        notes.append(f"Intents spelled like the file's others: {listed(changed)}")


def _without_html(record: Record, field: str, *, pictures: bool = False) -> None:
    """Convert a field that is HTML from end to end to Markdown, or remove it if it has no text."""
    if _HTML.fullmatch(record.fields.get(field) or ""):
        try:
            if markdown := main_content(record.fields.pop(field), pictures=pictures).markdown:
                record.fields[field] = markdown
        except ValueError as error:
            record.refuse(f"{field}: {error}")


def _subject_as_body(record: Record) -> None:
    """Use the subject as a missing body.

    Some customers write their whole question in the subject.
    """
    if "body" not in record.fields and "subject" in record.fields:
        record.fields["body"] = record.fields.pop("subject")


PREPARE: dict[str, Callable[[Sequence[Record], Options, list[str]], Sequence[Record]]] = {
    "articles": _articles,
    "history": _history,
    "cases": _cases,
    "orders": merge_orders,
}

IDENTITY = {
    "articles": ("title",),
    "history": ("subject", "body", "customer_id"),
    "cases": ("subject", "body"),
    "orders": ("customer_id", "ordered_at", "items"),
}
"""What an id is derived from where a row has none: the fields that a later export won't change."""
