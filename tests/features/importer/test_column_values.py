"""What the values of an unused column show."""

import pytest

from deskhand.contracts.documents import Order


def orders_with(column, values):
    rows = (f"A{n},ann,Mug,paid,2026-12-01,9.00,{value}\n" for n, value in enumerate(values))
    return f"Order ID,Customer,Product,Status,Order date,Total,{column}\n{''.join(rows)}"


@pytest.mark.parametrize("column", ["Anzahl", "Boxes", "Number", "Ordered", "订货量"])
def test_small_whole_numbers_are_asked_about_when_there_is_no_quantity(read, refusal, column):
    table = orders_with(column, [*[1] * 30, 4])
    assert f'--map quantity="{column}"' in refusal(table, Order)
    assert read(table, Order, columns={"quantity": column}).documents[-1].items == ("Mug × 4",)
    assert read(table, Order, ignored=[column]).documents[-1].items == ("Mug",)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("Number of instalments", [3, 6]),
        ("Shoe size", [42, 38]),
        ("Anzahl", [1, 1]),
        ("No.", [1, 2, 3]),
        ("PLZ", [10115, 80331]),
    ],
)
def test_other_numbers_are_not_asked_about(read, column, values):
    assert read(orders_with(column, values), Order).ignored_fields == {column}
