"""`deskhand submit` and `deskhand show`."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import BaseModel, RootModel, ValidationError
from pydantic_core import to_jsonable_python

from deskhand.cli.database import existing_database
from deskhand.cli.terminal import printable
from deskhand.cli.ticket_view import print_ticket, print_trail
from deskhand.features.accounts.keys import KEY_FILE
from deskhand.features.tickets import UnknownTicket
from deskhand.features.tickets.lookup import TicketLookup
from deskhand.infra.settings import Settings, SetupError, load_settings
from deskhand.shell.http_errors import Problem
from deskhand_gateway.views import PublicTicket, Ticket, Trail

EitherTicket = RootModel[Ticket | PublicTicket]
"""A key without the scope `review` gets the public one."""

TIMEOUT = httpx.Timeout(70, connect=5)


def message(argument: str) -> str:
    """Return the argument, or standard input if it is `-`."""
    return sys.stdin.buffer.read().decode(errors="replace") if argument == "-" else argument


async def submit(
    fields: Mapping[str, str | None],
    *,
    to: str | None,
    wait: float,
    url: str,
    as_json: bool,
    data_dir: Path | None,
) -> None:
    path = f"/tickets/{quote(to, safe='')}/messages" if to else "/tickets"
    request = {name: value for name, value in fields.items() if value is not None}
    gateway = _Gateway(url, load_settings(data_dir=data_dir))
    ticket = (await gateway.call(EitherTicket, f"{path}?wait={wait}", request)).root
    if as_json:
        _print_json(ticket)
    else:
        print_ticket(ticket)


async def show(ticket_id: str, *, url: str | None, as_json: bool, data_dir: Path | None) -> None:
    settings = load_settings(data_dir=data_dir)
    if url:
        gateway, path = _Gateway(url, settings), f"/tickets/{quote(ticket_id, safe='')}"
        trail = await gateway.call(Trail, f"{path}/trail")  # first, for its word on the scope
        ticket = await gateway.call(Ticket, path)
    else:
        ticket, trail = await _stored(ticket_id, settings)
    if as_json:
        _print_json({"ticket": ticket, "trail": trail.messages})
    else:
        print_ticket(ticket)
        print_trail(trail.messages)


def _print_json(value: object) -> None:
    """Print JSON in ASCII, which leaves no control code."""
    print(json.dumps(to_jsonable_python(value), indent=2))


async def _stored(ticket_id: str, settings: Settings) -> tuple[Ticket, Trail]:
    async with existing_database(settings) as database:
        lookup = TicketLookup(database)
        try:
            ticket, messages = await lookup.ticket(ticket_id), await lookup.trail(ticket_id)
        except UnknownTicket as refusal:
            raise SetupError(str(refusal)) from None
    return Ticket.of(ticket), Trail(messages=messages)


class _Gateway:
    def __init__(self, url: str, settings: Settings) -> None:
        self._url = url.rstrip("/")
        self._headers = {
            b"Authorization": f"Bearer {_key(settings)}".encode(),
            b"Content-Type": b"application/json",
        }

    async def call[Answer: BaseModel](
        self, kind: type[Answer], path: str, request: Any = None
    ) -> Answer:
        """Call the API, with a POST if there is a `request`. Raises SetupError."""
        method, content = ("GET", None) if request is None else ("POST", json.dumps(request))
        try:
            async with httpx.AsyncClient(headers=self._headers, timeout=TIMEOUT) as client:
                response = await client.request(method, f"{self._url}/v1{path}", content=content)
            if response.is_success:
                return kind.model_validate_json(response.content, extra="ignore")
            raise SetupError(printable(Problem.model_validate_json(response.content).detail))
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise SetupError(
                f"No answer from {self._url} ({type(error).__name__}). "
                "Start Deskhand with `deskhand up`, or give its address with --url."
            ) from None
        except ValidationError:
            raise SetupError(f"What answers at {self._url} is not Deskhand. Check --url.") from None


def _key(settings: Settings) -> str:
    if settings.api_key:
        return settings.api_key.get_secret_value()
    try:
        return (settings.data_dir / KEY_FILE).read_text().strip()
    except OSError:
        raise SetupError(
            f"{settings.data_dir} has no API key. Set DESKHAND_API_KEY, or name the folder with "
            "--data-dir."
        ) from None
