"""What was left undone while Deskhand or the helpdesk was failing."""

from datetime import timedelta
from unittest.mock import patch

import pytest

from deskhand_effects import helpdesk_sender
from tests.harness import eventually

pytestmark = pytest.mark.slow

QUESTION = "How do I track a parcel?"


async def test_a_reply_that_is_never_stored_goes_to_a_person_in_the_end(place, helpdesk):
    talk = helpdesk.conversation()
    talk.faults.append(502)
    with patch.object(helpdesk_sender, "MAX_POSTING_TIME", timedelta(0)):
        await helpdesk.customer_writes(talk, QUESTION)
        assert (await place.settled(helpdesk, talk))["log"][0] == "replied failed"
    assert (talk.replies, helpdesk.with_people(talk)) == ([], True)
    assert "could not send" in talk.notes[0]


async def test_a_ticket_is_not_closed_on_a_message_that_was_never_reported(place, zammad):
    talk = zammad.conversation()
    await zammad.customer_writes(talk, "I am unsure how to track a parcel.")
    ticket = await place.settled(zammad, talk)
    talk.unreported = True
    await zammad.customer_writes(talk, "And how do I get an invoice?")
    await place.client.review(ticket, "approve")
    await place.settled(zammad, talk)
    assert (len(talk.replies), talk.status) == (1, "open")


async def test_a_person_is_not_talked_over_while_their_takeover_waits_to_be_delivered(
    place, chatwoot
):
    """Until then, the conversation is still in the bot's queue."""
    talk = chatwoot.conversation()
    await chatwoot.customer_writes(talk, QUESTION)
    await place.settled(chatwoot, talk)

    async def second_was_tried():
        ticket = (await place.tickets(chatwoot, talk))[1]
        log = await place.client.json("GET", f"/v1/deliveries?ticket_id={ticket['id']}")
        return any(entry["detail"] or not entry["due_at"] for entry in log["items"])

    with patch.object(
        helpdesk_sender.HelpdeskSender,
        "_hand_over",
        side_effect=helpdesk_sender.TemporaryFailure("Down."),
    ):
        await chatwoot.agent_writes(talk, "I will look into it myself.")
        await place.tickets(chatwoot, talk)
        await chatwoot.customer_writes(talk, QUESTION)
        await eventually(second_was_tried)
    await place.settled(chatwoot, talk)
    assert (len(talk.replies), chatwoot.with_people(talk)) == (1, True)
