"""Brightwire, a model-written electronics shop with an IT desk, in English and Chinese."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from deskhand.contracts.documents import Article, Case, Order, PastTicket
from deskhand.importer import read_documents
from deskhand.store import Database
from deskhand.store.documents import Collection

FOLDER = Path(__file__).parent
DAYS_TO_DELIVER = 2

# The customer, the item, its price, and how many days ago it was ordered.
_ORDERS = {
    "BW-1001": ("demo-recent", "Aria wireless earbuds", "79.00 USD", 7),
    "BW-1002": ("demo-late", "Aria wireless earbuds", "79.00 USD", 75),
    "BW-1003": ("demo-several", "Aria wireless earbuds", "79.00 USD", 6),
    "BW-1004": ("demo-several", "Stride sports earbuds", "49.00 USD", 8),
    "BW-1005": ("demo-several", "Quill laser printer", "189.00 USD", 1),
    "BW-2001": ("demo-recent-zh", "Aria 无线耳机", "499.00 CNY", 7),
    "BW-2002": ("demo-late-zh", "Aria 无线耳机", "499.00 CNY", 75),
    "BW-2003": ("demo-several-zh", "Aria 无线耳机", "499.00 CNY", 6),
    "BW-2004": ("demo-several-zh", "Stride 运动耳机", "299.00 CNY", 8),
    "BW-2005": ("demo-several-zh", "Quill 激光打印机", "1299.00 CNY", 1),
}


async def load_demo(database: Database) -> None:
    """Articles and past tickets that the user has changed or deleted are left as they are.

    Cases and orders are dated from today, so that they are recent whenever it starts.
    """
    for kind in (Article, PastTicket, Case):
        documents = read_documents(FOLDER / f"{kind.collection}.jsonl", kind).documents
        await Collection(database, kind).put(documents, replace=kind is Case)
    await Collection(database, Order).put([_order(key, *row) for key, row in _ORDERS.items()])


def is_demo_order(order_id: str) -> bool:
    return order_id in _ORDERS


def _order(order_id: str, customer_id: str, item: str, price: str, age: int) -> Order:
    amount, currency = price.split()
    ordered_at, delivered = datetime.now(UTC).date() - timedelta(age), age >= DAYS_TO_DELIVER
    return Order(
        id=order_id,
        customer_id=customer_id,
        items=(item,),
        amount=Decimal(amount),
        currency=currency,
        status="delivered" if delivered else "shipped",
        ordered_at=ordered_at,
        delivered_at=ordered_at + timedelta(DAYS_TO_DELIVER) if delivered else None,
    )
