"""Settings under `shop`."""

from typing import Annotated

from pydantic import Field, HttpUrl, SecretStr

from deskhand.contracts.base import Contract


class ShopSettings(Contract):
    """The shop's endpoints for orders and actions."""

    orders_url: HttpUrl | None = None
    """Your endpoint for a customer's orders. It replaces the imported orders."""
    actions_url: HttpUrl | None = None
    """Your endpoint for refunds, replacements and coupons. Without it, a reviewer is told what is
    due and does it by hand."""
    api_key: SecretStr | None = None
    """Sent to the shop as `Authorization: Bearer`."""
    timeout: Annotated[float, Field(gt=0, le=60)] = 10
    """Seconds for a whole call."""
