"""What a reviewer is told when something overtakes their decision."""

from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from deskhand.contracts.refusal import Conflict
from deskhand.features.tickets.requests import Close
from deskhand.features.tickets.service import TicketService
from tests.orchestrator.life import Life


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"retractions": 1}, "draft was withdrawn"),
        ({"turn": 2}, "has written again"),
        ({"taken_over_by": "Ann"}, "taken this ticket over"),
    ],
)
async def test_a_decision_that_came_too_late_is_refused_with_the_cause(changes, message):
    life = Life(autonomy="off").run()
    decision, later = life.decision(None), life.ticket.copy()
    vars(later).update(changes, heard=(*later.heard, decision.msg_id))
    service = object.__new__(TicketService)
    service.lookup = SimpleNamespace(ticket=AsyncMock(side_effect=[life.ticket, later]))
    service._submit = AsyncMock(return_value=(SimpleNamespace(envelope=decision), None))
    with pytest.raises(Conflict, match=message):
        await service.decide(later.id, Close(decision="close"), wait=0)
