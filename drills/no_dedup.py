"""The `deskhand` command, with an orchestrator that does not deduplicate messages."""

from dataclasses import replace
from typing import Any
from unittest.mock import patch

from deskhand.cli.main import app
from deskhand.contracts.ticket import TicketState
from deskhand_orchestrator.machine.advance import AdvanceResult, Event, advance


def _advance_without_dedup(ticket: TicketState, event: Event, *rest: Any) -> AdvanceResult:
    return advance(replace(ticket, heard=()), event, *rest)


if __name__ == "__main__":
    with patch("deskhand_orchestrator.service.advance", _advance_without_dedup):
        app(prog_name="deskhand")
