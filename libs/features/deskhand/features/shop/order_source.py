"""Looks up a customer's orders: the imported ones, or those that the shop's endpoint lists."""

import httpx
from pydantic import TypeAdapter, ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.contracts.documents import Order
from deskhand.features.shop.http_client import shop_http_client
from deskhand.infra.http_client import HttpClient, HttpError
from deskhand.infra.settings.shop import ShopSettings
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection

_ORDERS = TypeAdapter(list[Order])


class OrdersUnavailable(Exception):
    """The shop did not list the orders. The message says why, and holds nothing of any order."""


class OrderSource:
    """Lists a customer's orders, from the shop's endpoint if one is set, or else as imported."""

    def __init__(self, database: Database, settings: ShopSettings) -> None:
        self._imported = Collection(database, Order)
        self._endpoint = settings.orders_url and (
            shop_http_client(settings),
            httpx.URL(str(settings.orders_url)),
        )

    async def of(self, customer_id: str) -> list[Order]:
        """Return the customer's orders, the latest first.

        There is no way to look an order up by its number alone.
        """
        if self._endpoint:
            orders = await _fetch(*self._endpoint, customer_id)
        else:
            orders = await self._imported.owned_by(customer_id)
        theirs = (order for order in orders if order.customer_id == customer_id)
        return sorted(theirs, key=lambda order: (order.ordered_at, order.id), reverse=True)


async def _fetch(http: HttpClient, url: httpx.URL, customer_id: str) -> list[Order]:
    try:
        status, _, body = await http.request("GET", url.copy_set_param("customer_id", customer_id))
        if status == httpx.codes.OK:
            return _ORDERS.validate_json(body, extra="ignore")
        cause = f"it answered {status}"
    except HttpError as error:
        cause = str(error)
    except ValidationError as error:
        cause = f"its answer is not a list of orders. {describe_errors(error.errors()[:3])}"
    raise OrdersUnavailable(f"shop.orders_url: {cause}")
