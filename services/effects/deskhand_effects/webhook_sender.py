"""Posts events to one endpoint, signed as the Standard Webhooks specification says."""

from datetime import UTC, datetime

import httpx
from standardwebhooks import Webhook as Signer

from deskhand.contracts.version import __version__
from deskhand.features.deliveries.outbox import DeliveryState, PendingDelivery
from deskhand.infra.http_client import HttpClient, HttpError, HttpResponse
from deskhand.infra.settings.webhooks import WebhookEndpoint
from deskhand_effects.delivery_worker import SendOutcome

READ_BYTES = 65_536


class WebhookSender:
    """The `Sender` for a webhook endpoint."""

    calls = 1

    def __init__(self, endpoint: WebhookEndpoint) -> None:
        self._url = str(endpoint.url)
        secrets = filter(None, (endpoint.secret, endpoint.previous_secret))
        self._signers = [Signer(secret.get_secret_value()) for secret in secrets]
        headers = {"Content-Type": "application/json", "User-Agent": f"Deskhand/{__version__}"}
        # The delivery worker keeps the time.
        self._http = HttpClient(headers, timeout=None, max_bytes=READ_BYTES, keep_alive=True)

    async def send(self, delivery: PendingDelivery) -> SendOutcome:
        try:
            response = await self._post(delivery)
        except HttpError as error:
            return SendOutcome(DeliveryState.PENDING, f"The call failed with {error.kind}.")
        detail = f"The endpoint answered {response.status}."
        if response.is_success:
            return SendOutcome(DeliveryState.SENT, detail)
        if response.status == httpx.codes.GONE:
            return SendOutcome(DeliveryState.FAILED, detail)
        wanted = response.headers.get("Retry-After", "")
        return SendOutcome(
            DeliveryState.PENDING, detail, float(wanted) if wanted.isdecimal() else 0
        )

    async def _post(self, delivery: PendingDelivery) -> HttpResponse:
        now = datetime.now(UTC).replace(microsecond=0)
        signatures = (signer.sign(delivery.id, now, delivery.body) for signer in self._signers)
        headers = {
            "webhook-id": delivery.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(signatures),
        }
        return await self._http.request_ignoring_body(
            "POST", self._url, content=delivery.body, headers=headers
        )
