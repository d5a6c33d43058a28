"""The quantities of an order's items, and the names of its columns."""

import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.contracts.documents import Order


def table(header, *rows):
    """Rows of one order, with these columns beside those that every order needs."""
    usual = "id,customer,status,date", "1,ann,paid,2027-01-02"
    return "\n".join([f"{usual[0]},{header}", *(f"{usual[1]},{row}" for row in rows)])


@pytest.mark.parametrize(
    "column",
    [
        *("Lineitem quantity", "QTY", "Qty.", "Quantity ordered", "orderQty", "No. of items"),
        *("Units", "Item count", "Quantity (pcs)", "数量", "商品数量", "购买件数", "宝贝总数量"),
    ],
)
@pytest.mark.parametrize("cell", ["3", "3.0", "x3", "3 pcs", "３件"])
def test_a_quantity_is_kept_beside_the_total(read, column, cell):
    (order,) = read(table(f"item,Total,{column}", f"Earbuds,147,{cell}"), Order).documents
    assert (order.items, order.amount, order.currency) == (("Earbuds × 3",), 147, None)


@pytest.mark.parametrize(
    ("header", "rows", "items", "amount"),
    [
        ("item,Price each,Qty", ["A,5,3", "B,2,1"], ("A × 3", "B"), 17),
        ("item,Line total,Qty", ["A,15,3", "B,2,1"], ("A × 3", "B"), 17),
        ("item,Amount,Qty", ["A,10,2", "A,5,1"], ("A × 3",), 15),
        ("item,Order total", ["A,15"] * 3, ("A × 3",), 15),
        ("item,Unit price", ["A,5", "B,2", "A,5"], ("A × 2", "B"), 12),
        ("item,Unit price,Order total", ["A,5,10"] * 2, ("A × 2",), 10),
        ("item,Unit price,Order total", ["A,5,5"] * 2, ("A",), 5),
        ("item,Unit price,Total quantity", ["A,5,3"], ("A × 3",), 15),
        ("item,Order total,Total quantity", ["A,9,3", "B,9,3"], ("A", "B"), 9),
        ("item,Unit price,Qty", ["A,5,0", "B,2,1"], ("B",), 2),
        ("item,Unit price,Qty", ["A; blue,5,3"], ("A; blue × 3",), 15),
        ("items,Total", ["A; A; B,12"] * 2, ("A × 2", "B"), 12),
    ],
)
def test_the_rows_of_an_order_add_up(read, header, rows, items, amount):
    (order,) = read(table(header, *rows), Order).documents
    assert (order.items, order.amount) == (items, amount)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("AB"), st.integers(1, 3)), min_size=1, max_size=5))
def test_no_unit_is_lost_however_the_rows_divide_them(read, lines):
    rows = (f"{item},1,{quantity}" for item, quantity in lines)
    (order,) = read(table("item,Unit price,Qty", *rows), Order).documents
    units = sum(int(item.partition(" × ")[2] or 1) for item in order.items)
    assert units == order.amount == sum(quantity for _, quantity in lines)


def test_a_file_that_has_all_its_orders_twice_has_no_more_of_anything(read):
    once = table("item,Unit price", "A,5") + "\n2,bo,paid,2027-01-02,B,2\n"
    assert read(once * 2, Order).documents == read(once, Order).documents


@pytest.mark.parametrize(
    "items",
    [
        [{"title": "A", "quantity": 3, "fulfillable_quantity": 0, "price": "5.00"}],
        [{"product": {"name": "A"}, "qty": "3"}],
        [{"商品名称": "A", "数量": 2}, {"name": "A"}],
        ["A", "A", "A"],
    ],
)
def test_json_line_items_keep_their_quantities(read, items):
    order = {"id": 1, "email": "a", "status": "paid", "date": "2027-01-02", "total_price": 15}
    line = json.dumps(order | {"line_items": items}) + "\n"
    (order,) = read(line * 2, Order, "a.jsonl").documents
    assert (order.items, order.amount) == (("A × 3",), 15)


def test_an_order_with_no_id_keeps_its_own_when_it_gains_a_quantity(read):
    header, row = "customer,status,date,item,total", "ann,paid,2027-01-02,A,15"
    before, after = (
        read(content, Order).documents[0]
        for content in (f"{header}\n{row}", f"{header},qty\n{row},3")
    )
    assert (after.id, after.items) == (before.id, ("A × 3",))


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        ("item,Total,Qty", "A,5,some", "quantity: 'some' is not a number"),
        ("item,Total,Qty", "A,5,0", "it is 0 for every item"),
        ("item,Total,Carton qty", "A,5,3", '--map quantity="Carton qty"'),
    ],
)
def test_a_quantity_that_cannot_be_read_is_never_dropped(refusal, header, row, cause):
    assert cause in refusal(table(header, row), Order)


@pytest.mark.parametrize(
    "column",
    [
        *("Delivered Date", "Date delivered", "delivery_dt", "DateOfDelivery", "DELIVEREDON"),
        *("Order delivered at (UTC)", "Actual delivery", "签收时间", "实际送达日期", "妥投时间"),
    ],
)
def test_a_delivery_date_is_found_by_its_words(read, column):
    content = table(f"item,Total,Estimated delivery date,{column}", "A,5,2027-01-09,2027-01-05")
    assert read(content, Order).documents[0].delivered_at == date(2027, 1, 5)


@pytest.mark.parametrize(
    "column",
    ["Estimated delivery", "Delivery date (promised)", "预计送达时间", "Courier delivered"],
)
def test_another_date_of_delivery_is_not_used_but_reported(read, column):
    reading = read(table(f"item,Total,{column}", "A,5,2027-01-09"), Order)
    assert reading.documents[0].delivered_at is None
    assert f"Not read as delivered_at: {column}." in "".join(reading.notes)


def test_a_row_number_and_a_telephone_number_are_no_ids(read):
    content = "No.,Order #,Contact number,Email,Unit,Product,Total,Status,Date\n"
    (order,) = read(content + "1,A7,555,a@example.com,box,A,5,paid,2027-01-02", Order).documents
    assert (order.id, order.customer_id, order.items) == ("A7", "a@example.com", ("A",))


@pytest.mark.parametrize("column", ["Ccy", "Währung", "结算币别", "Col 7"])
def test_a_column_of_currencies_is_the_currency_whatever_its_name(read, column):
    rows = "".join(
        f"{number},ann,paid,2027-01-02,A,49,USA,Ron,{code}\n"
        for number, code in enumerate(["N/A"] * 30 + ["KWD"] * 25 + ["eur", "£"])
    )
    reading = read(f"id,customer,status,date,item,Amount,Country,First,{column}\n{rows}", Order)
    currencies = [order.currency for order in reading.documents]
    assert currencies == [None] * 30 + ["KWD"] * 25 + ["EUR", "GBP"]
    assert f"currency={column}" in "".join(reading.notes)
    assert reading.ignored_fields == {"Country", "First"}


@pytest.mark.parametrize(
    ("header", "options", "currency"),
    [
        ("Ccy,Other", {"currency": "USD", "ignored": ["Other"]}, "KWD"),
        ("Ccy,Other", {"columns": {"currency": "Other"}}, "EUR"),
        ("Ccy,Other", {"columns": {"currency": ""}}, None),
        ("Payout,Currency", {}, "EUR"),
    ],
)
def test_a_name_or_an_option_chooses_among_columns_of_currencies(read, header, options, currency):
    content = table(f"item,Amount,{header}", "A,49,KWD,EUR")
    assert read(content, Order, **options).documents[0].currency == currency


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        ("Amount,Paid in,Payout", ["49,KWD,USD"], "has KWD and USD. Add --map currency="),
        ("Amount (KWD),Payout", ["49,USD"], "has USD and KWD"),
        ("Amount,Ccy", ["49,KWD", "49,dinar"], "'dinar' is not a code"),
    ],
)
def test_a_currency_in_doubt_is_a_problem(refusal, header, rows, cause):
    assert cause in refusal(table(f"item,{header}", *(f"A,{row}" for row in rows)), Order)


@pytest.mark.parametrize("column", ["POD Date", "Closed", "完成于"])
def test_unused_dates_are_reported_only_beside_a_missing_delivery_date(read, column):
    header, row = f"item,Total,Zip,{column}", "A,5,60613,5 Jan 2027"
    assert f"Not read as delivered_at: {column}." in "".join(read(table(header, row), Order).notes)
    whole = table(f"{header},Delivered", f"{row},2027-01-04")
    assert "Not read" not in "".join(read(whole, Order).notes)
