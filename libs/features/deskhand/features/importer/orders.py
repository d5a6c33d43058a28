"""Makes orders of rows, which may be one for each order or one for each of its lines."""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from deskhand.features.importer.dates_and_numbers import parse_dates
from deskhand.features.importer.money import parse_money
from deskhand.features.importer.quantities import count_items
from deskhand.features.importer.rows import Options, Record, listed, without_repeats
from deskhand.language.terms import fold

_STATUSES = {
    spelling.strip(): status
    for status, spellings in {
        "pending": "unpaid, awaiting payment, pending payment, payment pending, "
        "待付款, 待支付, 未付款, 未支付, 等待买家付款",
        "paid": "processing, awaiting shipment, awaiting fulfillment, unfulfilled, unshipped, "
        "已付款, 已支付, 待发货, 等待卖家发货, 买家已付款, 买家已付款 等待卖家发货",
        "shipped": "dispatched, despatched, sent, in transit, out for delivery, fulfilled, "
        "已发货, 运输中, 配送中, 派送中, 待收货, 卖家已发货, 卖家已发货 等待买家确认",
        "delivered": "completed, complete, 已签收, 已送达, 已收货, 已完成, 交易成功, 交易完成",
        "cancelled": "canceled, void, voided, 已取消, 取消, 已关闭, 交易关闭",
        "refunded": "fully refunded, 已退款, 退款成功, 退款完成",
        "returned": "已退货, 退货成功, 退货完成",
    }.items()
    for spelling in (status, *spellings.split(","))
}
_SUM = re.compile(r"((grand )?totals?|sum|合计|总计)[:：]?", re.IGNORECASE)
_SAME_ON_EVERY_LINE = ("customer_id", "status", "ordered_at", "currency", "total")


def merge_orders(records: Sequence[Record], options: Options, notes: list[str]) -> list[Record]:
    """Return a record for each order.

    An order with a bad line is bad as a whole, so that none is stored with a part missing.
    """
    records = without_repeats(records, notes, keep=_line_test(records))
    if records and _is_sum(records[-1]):
        notes.append(f"Passed over the total at {records[-1].place}.")
        records = records[:-1]
    parse_dates(records, ("ordered_at", "delivered_at"), options.date_order)
    parse_money(records, options, notes)
    for record in records:
        if status := record.fields.get("status"):
            spelling = re.sub(r"[\W_]+", " ", fold(status)).strip()
            record.fields["status"] = _STATUSES.get(spelling, fold(status))
    orders = _without_copied_lines(_group(records), notes)
    per_line = _amounts_are_per_line(orders)
    if per_line:
        notes.append("The amounts differ between the rows of an order, so they were added up.")
    elif any(sum("amount" in line.fields for line in lines) > 1 for lines in orders):
        notes.append(
            "An amount that is repeated on the rows of an order was taken as its total. "
            "To add them up, use --map line_total=COLUMN."
        )
    return [_merge(lines, per_line) for lines in orders]


def _is_sum(record: Record) -> bool:
    labels = (str(record.fields.get(field)) for field in ("id", "customer_id", "items"))
    return "ordered_at" not in record.fields and any(map(_SUM.fullmatch, labels))


def _line_test(records: Sequence[Record]) -> Callable[[Record], bool]:
    """Return whether a row that repeats another may be one more of its item.

    None is in a file that has all its orders twice over.
    """
    half = len(records) // 2
    first, second = ([it.fields for it in part] for part in (records[:half], records[half:]))
    if first == second and len({fields.get("id") for fields in first}) > 1:
        return _continues_an_order
    return lambda record: (
        _continues_an_order(record) or ("items" in record.fields and not record.is_whole_order)
    )


def _without_copied_lines(orders: Sequence[list[Record]], notes: list[str]) -> list[list[Record]]:
    """Drop the repeated lines that the order's total does not pay for.

    Any other is one more of its item.
    """
    kept, counted = list[list[Record]](), list[str]()
    for lines in orders:
        distinct = without_repeats(lines, []) if len(lines) > 1 else lines
        if len(distinct) < len(lines):
            total = lines[0].fields.get("total", lines[0].fields.get("amount"))
            costs = [_line_total(line.fields) for line in distinct]
            beside_total = "total" in lines[0].fields or len(distinct) > 1
            if beside_total and None not in costs and total == sum(filter(None, costs)):
                notes.append(f"Counted once, as the total shows: the lines at {lines[0].place}.")
                lines = distinct
            else:
                counted.append(str(lines[0].fields.get("id", lines[0].place)))
        kept.append(lines)
    if counted:
        notes.append(f"A repeated row was counted as more of its item in: {listed(counted, 20)}")
    return kept


def _line_total(fields: Mapping[str, Any]) -> Decimal | None:
    if "line_total" in fields or "price" not in fields:
        return fields.get("line_total")
    return Decimal(fields["price"] * fields.get("quantity", 1))


def _continues_an_order(record: Record) -> bool:
    """Return whether the row has items but neither id nor status, as under merged cells."""
    return "items" in record.fields and record.fields.keys().isdisjoint(("id", "status"))


def _group(records: Sequence[Record]) -> list[list[Record]]:
    orders: dict[object, list[Record]] = {}
    key: object = None
    for record in records:
        if not _continues_an_order(record):
            key = record.fields.get("id") or (repr(sorted(record.fields.items())),)
        orders.setdefault(key, []).append(record)
    return list(orders.values())


def _amounts_are_per_line(orders: Sequence[Sequence[Record]]) -> bool:
    """Return whether, in most orders, the Amount column holds each line's and not the total."""
    votes = 0
    for lines in orders:
        priced = [line.fields for line in lines if {"amount", "items"} <= line.fields.keys()]
        bought = {(*fields["items"], fields.get("quantity")) for fields in priced}
        if len(bought) > 1 and "total" not in priced[0]:
            votes += 1 if len({fields["amount"] for fields in priced}) > 1 else -1
    return votes > 0


def _merge(lines: Sequence[Record], per_line: bool) -> Record:
    if bad := next((line for line in lines if line.fault), None):
        return bad
    order = Record(lines[0].place, {})
    for line in lines:
        fields = line.fields
        if (amount := fields.get("amount")) is not None:
            fields.setdefault("line_total" if per_line else "total", amount)
        if len(lines) == 1 and "total_quantity" in fields:
            fields.setdefault("quantity", 1 if line.is_whole_order else fields["total_quantity"])
        if (cost := _line_total(fields)) is not None:
            fields["line_total"] = cost
        for field in fields.keys() & {"id", *_SAME_ON_EVERY_LINE}:
            if (first := order.fields.setdefault(field, fields[field])) != fields[field]:
                hint = ". If each row has its own, add --map line_total=COLUMN" * (field == "total")
                order.refuse(
                    f"{field}: {first} here, but {fields[field]} for the same order "
                    f"at {line.place}{hint}"
                )
    rows = [line.fields for line in lines]
    count_items(order, rows)
    order.fields["delivered_at"] = max(
        filter(None, (it.get("delivered_at") for it in rows)), default=None
    )
    if "total" in order.fields:
        order.fields["amount"] = _in_cents(order.fields.pop("total"))
    elif all("line_total" in fields for fields in rows):
        order.fields["amount"] = _in_cents(sum((it["line_total"] for it in rows), Decimal()))
    return order


def _in_cents(amount: Decimal) -> Decimal:
    """Normalise an amount.

    12.5, 12.50 and a float's 12.500000000001 are stored alike. A third place is kept.
    """
    return Decimal(re.sub(r"0{1,4}$", "", f"{amount:.6f}"))
