"""A whole conversation through each connector, over a network that drops and repeats."""

import asyncio

import pytest

from tests.features.helpdesks.office import office
from tests.harness import eventually

pytestmark = pytest.mark.slow


async def converse(place, helpdesk, customer):
    talk = helpdesk.conversation(customer, stormy=True)
    await helpdesk.customer_writes(talk, "Where is my order?")
    question = await talk.replied(1)
    assert "Aria earbuds" in question
    assert "Quill printer" in question
    await place.settled(helpdesk, talk)

    await helpdesk.customer_writes(talk, "The Quill printer")
    assert "1077" in await talk.replied(2)
    await place.settled(helpdesk, talk)

    await helpdesk.customer_writes(talk, "That did not help, it is still broken.")
    assert "needs a person" in await talk.noted()
    await eventually(lambda: helpdesk.with_people(talk))
    assert (await place.settled(helpdesk, talk))["stage"] == "needs_human"

    await helpdesk.agent_writes(talk, "I will look into it myself.")
    await helpdesk.customer_writes(talk, "Where is my other order?")
    ticket = await place.settled(helpdesk, talk)
    assert (len(talk.replies), len(talk.notes)) == (2, 1)
    assert len(await place.tickets(helpdesk, talk)) == 1
    assert (ticket["turn"], ticket["handoff_reason"]) == (3, "taken_over")
    assert ticket["log"][:3] == ["replied sent", "replied sent", "handed_off sent"]


async def test_each_turn_gets_one_reply_until_a_person_takes_over(deployment):
    async with office(deployment) as place:
        chatwoot, zammad = place.helpdesks.values()
        await asyncio.gather(converse(place, chatwoot, "ann"), converse(place, zammad, "bob"))
