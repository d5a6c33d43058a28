"""The demo's documents, and how to tell them from the user's.

A stored document is the demo's if it equals the one here. So to change one here is to leave its
old version behind in the databases that have it, as if it were the user's.
"""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache

from deskhand.contracts.after_sales import Action
from deskhand.contracts.documents import Article, Case, Document, Order, PastTicket
from deskhand.features.demo import FOLDER

KINDS: tuple[type[Document], ...] = (Article, PastTicket, Case, Order)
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
CUSTOMER_OF_ORDER = {order_id: customer for order_id, (customer, *_) in _ORDERS.items()}


@cache
def demo_documents(kind: type[Document]) -> Mapping[str, Document]:
    """Return those of one kind, by id. Cases and orders are dated from today."""
    if kind is Order:
        return {key: _order(key, *row) for key, row in _ORDERS.items()}
    # Imported late: a real installation's services never need it.
    from deskhand.features.importer import read_documents

    documents = read_documents(FOLDER / f"{kind.collection}.jsonl", kind).documents
    return {document.id: document for document in documents}


def is_demo_document(document: Document) -> bool:
    """Return whether it is as the demo stored it, on whatever day."""
    if isinstance(document, Order):
        return CUSTOMER_OF_ORDER.get(document.id) == document.customer_id
    original, dates = demo_documents(type(document)).get(document.id), {"written_at"}
    return original is not None and (
        original.model_dump(exclude=dates) == document.model_dump(exclude=dates)
    )


def is_demo_action(action: Action) -> bool:
    return CUSTOMER_OF_ORDER.get(action.order_id) == action.customer_id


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
