import json
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.documents import Order

DAY = date(2027, 1, 31)


def table(**columns):
    """One order for each of the values given."""
    count = len(next(iter(columns.values())))
    usual = {"customer": "c", "item": "Mug", "amount": 5, "status": "paid", "date": DAY}
    cells = {"id": range(count)} | {name: [it] * count for name, it in usual.items()} | columns
    return "\n".join(
        "\t".join(map(str, row)) for row in [cells, *zip(*cells.values(), strict=True)]
    )


@pytest.mark.parametrize(
    "written",
    [
        "2027-01-31T23:30:00-08:00",
        "2027/1/31 9:05",
        "2027年1月31日",
        "20270131",
        "31.01.2027",
        "1/31/27 9:05 PM",
        "31/Jan/27 9:05 AM",
        "January 31st, 2027",
        "46418",
        "1801396800000",
    ],
)
def test_dates_as_people_write_them(read, written):
    assert read(table(date=[written]), Order).documents[0].ordered_at == DAY


@pytest.mark.parametrize(
    ("written", "amount", "currency"),
    [
        ("1234.5", "1234.50", None),
        ("US$1,234.50", "1234.50", "USD"),
        ("1.234,50 €", "1234.50", "EUR"),
        ("chf 1'234.50", "1234.50", "CHF"),
        ("1\u202f234,5", "1234.50", None),
        ("１２３４元", "1234.00", "CNY"),
        ("₹1,23,456", "123456.00", "INR"),
        ("0.125 KWD", "0.125", "KWD"),
        ("19.990000000000002", "19.99", None),
        ("1.2345E+03", "1234.50", None),
        ("$0", "0.00", None),
    ],
)
def test_amounts_as_people_write_them(read, written, amount, currency):
    (order,) = read(table(amount=[written]), Order).documents
    assert (str(order.amount), order.currency) == (amount, currency)


@pytest.mark.parametrize(
    ("columns", "options", "field", "meaning"),
    [
        ({"date": ["01/02/2027", "13/02/2027"]}, {}, "ordered_at", date(2027, 2, 1)),
        ({"date": ["01/02/2027"], "delivered": ["01/13/2027"]}, {}, "ordered_at", date(2027, 1, 2)),
        ({"date": ["01/02/2027"]}, {"date_order": "mdy"}, "ordered_at", date(2027, 1, 2)),
        ({"amount": ["1.234", "5,50"]}, {}, "amount", 1234),
        ({"amount": ["1.234", "5.50"]}, {}, "amount", Decimal("1.234")),
        ({"amount": ["1,234"]}, {"decimal": "."}, "amount", 1234),
        ({"amount": ["¥5", "5元"]}, {}, "currency", "CNY"),
        ({"amount": ["$5"], "currency": ["cad"]}, {}, "currency", "CAD"),
        ({"amount": ["$5", "€5"]}, {"currency": "AUD"}, "currency", "AUD"),
        ({"Order total (EUR)": ["7"]}, {}, "currency", "EUR"),
    ],
)
def test_the_rest_of_the_file_or_an_option_settles_it(read, columns, options, field, meaning):
    assert getattr(read(table(**columns), Order, **options).documents[0], field) == meaning


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (
            {"date": ["01/02/2027"]},
            "row 2: ordered_at: '01/02/2027' is ambiguous. Add --date-order",
        ),
        ({"date": ["01/02/2027", "13/01/2027", "01/13/2027"]}, "'01/02/2027' is ambiguous"),
        ({"date": ["2027-02-30"]}, "is not a date"),
        ({"date": ["January 2027"]}, "is not a date"),
        ({"amount": ["1.234", "7"]}, "'1.234' is ambiguous. Add --decimal . (1.234) or"),
        ({"amount": ["-5"]}, "'-5' is not a number"),
        ({"amount": ["(5.00)"]}, "is not a number"),
        ({"amount": ["1.2万"]}, "is not a number"),
        ({"amount": ["$5", "¥5"]}, "add --currency"),
        ({"amount": ["€5"], "currency": ["USD"]}, "from EUR and USD"),
        ({"id": [1, 1], "status": ["paid", "sent"]}, "status: paid here, but shipped"),
        ({"id": [1, 1], "item": "AB", "Order total": [5, 6]}, "--map line_total=COLUMN"),
    ],
)
def test_what_stays_open_is_refused_with_the_fix(refusal, columns, cause):
    assert cause in refusal(table(**columns), Order)


@given(
    st.lists(st.dates(date(2000, 1, 1), date(2068, 1, 1)), min_size=1, max_size=3),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%y/%m/%d", "%d %b %Y"]),
    st.lists(st.integers(0, 10**10), min_size=3, max_size=3),
    st.sampled_from([",.", ".,", " ,"]),
    st.sampled_from([0, 2, 3]),
)
def test_a_date_or_amount_is_read_rightly_or_not_at_all(read, days, form, units, marks, places):
    days, amounts = (days * 3)[:3], [Decimal(it).scaleb(-places) for it in units]
    written = table(
        date=[*(day.strftime(form) for day in days), DAY],
        amount=[f"{it:,f}".translate(str.maketrans(",.", marks)) for it in [*amounts, Decimal(1)]],
    )
    for order in read(written, Order, skip_bad=True).documents[:-1]:
        assert (order.ordered_at, order.amount) == (days[int(order.id)], amounts[int(order.id)])


def test_statuses_are_spelled_our_way_or_kept(read):
    orders = read(table(status=["Canceled", "IN_TRANSIT", "已签收", "On hold"]), Order).documents
    assert [order.status for order in orders] == ["cancelled", "shipped", "delivered", "on hold"]
    orders = read(table(status=["Delivered.", "ｐａｉｄ"]), Order).documents
    assert [order.status for order in orders] == ["delivered", "paid"]


@pytest.mark.parametrize(
    ("columns", "amounts"),
    [
        ({"amount": [30, 8, 30, 8]}, [30, 8]),
        ({"amount": [30, 8, "", ""]}, [30, 8]),
        ({"amount": [10, 4, 20, 5]}, [30, 9]),
        ({"amount": [""] * 4, "Unit price": [5, 4, 20, 4], "Qty": [2, 1, 1, 1]}, [30, 8]),
    ],
)
def test_the_lines_of_an_order_are_merged(read, columns, amounts):
    orders = read(table(id=[1, 2, 1, 2], item="ABCD", **columns), Order).documents
    assert [it.items for it in orders] == [("A × 2" if "Qty" in columns else "A", "C"), ("B", "D")]
    assert [it.amount for it in orders] == amounts


def test_a_total_under_the_orders_is_passed_over(read):
    result = read(table(item=["Salt &amp; pepper; Tea"]) + "\nTotal\t\t\t5", Order)
    assert ([len(it.items) for it in result.documents], "row 3" in result.notes[-1]) == ([2], True)


def test_an_order_with_a_bad_line_is_skipped_whole(read):
    result = read(table(id=[1, 1, 2], item="ABC", amount=[5, "x", 7]), Order, skip_bad=True)
    assert ([it.id for it in result.documents], "row 3" in result.skipped[0]) == (["2"], True)


def test_an_order_with_no_id_keeps_its_own_when_its_status_changes(read):
    before, after = (
        read(table(id=[""], status=[status]), Order).documents[0] for status in ("paid", "sent")
    )
    assert before.id == after.id


def test_every_form_of_one_order_reads_alike(read, workbook):
    order = Order(
        id="1001",
        customer_id="7",
        items=("Mug, blue", "Tea"),
        amount="1.234",
        currency="KWD",
        status="paid",
        ordered_at=DAY,
    )
    merged_cells = workbook(
        Orders=[
            ["订单号", "客户编号", "商品名称", "订单金额", "币种", "订单状态", "下单时间"],
            [1001, 7, "Mug, blue", 1.234, "KWD", "已付款", DAY],
            ["", "", "Tea"],
        ]
    )
    shopify = (
        "Name,Email,Financial Status,Currency,Total,Created at,Lineitem name,Lineitem price,Id\n"
        '1001,7,paid,KWD,1.234,2027-01-31 10:00:00 +0300,"Mug, blue",0.500,555\n'
        "1001,7,,,,2027-01-31 10:00:00 +0300,Tea,0.500,\n"
    )
    nested = order.model_dump(mode="json") | {"items": [{"name": it} for it in order.items]}
    assert read(merged_cells, Order, "a.xlsx").documents == [order]
    assert read(shopify, Order).documents == [order]
    assert read(json.dumps(nested | {"amount": 1.234}), Order, "a.json").documents == [order]


def test_taking_a_repeated_amount_as_the_total_is_told(read):
    rows = "".join(f"1,ann,{item},10,paid,2026-12-01\n" for item in ("Mug", "Cup"))
    reading = read(f"id,customer,item,amount,status,date\n{rows}", Order)
    assert reading.documents[0].amount == 10
    assert "--map line_total" in reading.notes[-1]
