"""Who speaks when, and what is done about a message that may or may not have arrived."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
from sqlalchemy import update

from deskhand.infra.store.tables.deliveries import deliveries
from tests.harness import eventually

pytestmark = pytest.mark.slow

QUESTION, HARD = "How do I track a parcel?", "I am unsure how to track a parcel."
ABANDONED = {"state": "sending", "due_at": deliveries.c.created_at}


async def amend(place, ticket, **values):
    """Makes a ticket's delivery look as a replica that was killed would have left it."""
    async with place.database.transaction() as connection:
        await connection.execute(
            update(deliveries).filter_by(ticket_id=ticket["id"]).values(values)
        )


async def handed_off(place, helpdesk, **traits):
    talk = helpdesk.conversation(**traits)
    await helpdesk.customer_writes(talk, HARD)
    return talk, await place.settled(helpdesk, talk)


async def test_a_wrong_signature_is_refused_and_so_is_a_genuine_call_that_is_garbled(helpdesk):
    assert (await helpdesk.call({}, helpdesk.sign(b"other"))).status_code == 401
    assert (await helpdesk.call({}, {"Accept": "*/*"})).status_code == 401
    garbled = await helpdesk.call({})
    assert (garbled.status_code, "required" in garbled.json()["detail"]) == (422, True)


async def test_chatwoots_signature_expires(chatwoot):
    event = {"event": "webwidget_triggered"}
    old = chatwoot.sign(json.dumps(event).encode(), at=1_700_000_000)
    assert [(await chatwoot.call(event, h)).status_code for h in (None, old)] == [204, 401]


async def test_a_draft_stays_private_until_it_is_approved_in_the_console(place, helpdesk):
    talk, ticket = await handed_off(place, helpdesk)
    assert (talk.replies, helpdesk.with_people(talk)) == ([], True)
    assert ticket["draft"]["text"] in talk.notes[0]
    assert "Sources: tracking" in talk.notes[0]

    await helpdesk.agent_writes(talk, "A note among colleagues.", private=True)
    await place.client.review(ticket, "edit", reply="Hello {{contact.email}} {% if x %}")
    await place.settled(helpdesk, talk)
    [reply] = talk.replies
    assert reply.replace("{ ", "{") == "Hello {{contact.email}} {% if x %}"
    assert talk.status == {"chatwoot": "pending", "zammad": "closed"}[helpdesk.name]
    assert not talk.extra.get("draft")


async def test_zammads_shared_draft_is_ours_to_replace_until_a_person_saves_it(place, zammad):
    talk, ticket = await handed_off(place, zammad)
    assert "Follow the link." in talk.extra["draft"]["new_article"]["body"]
    talk.extra["draft"] = theirs = {"new_article": {"body": "Half a sentence"}}
    await place.client.review(ticket, "close")
    await place.settled(zammad, talk)
    assert (talk.status, talk.extra["draft"], talk.replies) == ("closed", theirs, [])


@pytest.mark.parametrize("hidden", [False, True])
async def test_an_approval_is_withheld_after_a_persons_unreported_reply(place, helpdesk, hidden):
    talk, ticket = await handed_off(place, helpdesk)
    talk.unreported = True
    await helpdesk.agent_writes(talk, "Here is the link.")
    if hidden:
        await helpdesk.agent_writes(talk, "A newer note.", private=True)
    await place.client.review(ticket, "approve")
    ticket = await place.settled(helpdesk, talk)
    assert (talk.replies, ticket["log"][1:3]) == ([], ["replied skipped", "taken_over sent"])


async def test_chatwoot_is_answered_again_once_a_person_has_given_it_back(place, chatwoot):
    talk = chatwoot.conversation()
    await chatwoot.agent_writes(talk, "Here is the link.")
    talk.extra["first_reply"] -= 60
    await chatwoot.customer_writes(talk, QUESTION)
    assert (await place.settled(chatwoot, talk))["log"] == ["replied sent"]


async def test_a_person_who_takes_it_while_a_reply_waits_is_not_talked_over(place, helpdesk):
    talk = helpdesk.conversation()
    talk.faults.extend([429] * 1000)
    await helpdesk.customer_writes(talk, QUESTION)
    await eventually(lambda: len(talk.faults) < 1000)
    talk.unreported = True
    await helpdesk.agent_takes(talk)
    assert (await place.settled(helpdesk, talk))["log"][0] == "replied skipped"
    assert talk.replies == []


async def test_a_conversation_that_people_had_first_makes_no_ticket(place, helpdesk):
    talk = helpdesk.conversation()
    await helpdesk.agent_takes(talk)
    await helpdesk.customer_writes(talk, QUESTION)
    assert await place.tickets(helpdesk, talk) == []


async def test_chatwoot_gives_a_resolved_conversation_back_as_a_new_ticket(place, chatwoot):
    talk, _ = await handed_off(place, chatwoot)
    await chatwoot.agent_takes(talk, "resolved")
    assert (await place.settled(chatwoot, talk))["handoff_reason"] == "taken_over"
    assert talk.status == "resolved"
    await chatwoot.call(talk.reports[0])
    await chatwoot.customer_writes(talk, QUESTION)
    assert (await place.settled(chatwoot, talk))["turn"] == len(talk.replies) == 1


async def test_an_autoresponder_gets_no_reply_and_is_left_where_people_see_it(place, helpdesk):
    talk = helpdesk.conversation()
    await helpdesk.customer_writes(talk, QUESTION, automatic=True)
    assert (await place.settled(helpdesk, talk))["handoff_reason"] == "autoresponder"
    assert (talk.replies, helpdesk.with_people(talk)) == ([], True)


async def test_a_claimed_identity_sees_no_orders(place, helpdesk):
    talk = helpdesk.conversation("ann", verified=False)
    await helpdesk.customer_writes(talk, "Where is my order A-1042?")
    ticket = await place.settled(helpdesk, talk)
    assert ticket["customer_id"] == f"{helpdesk.name}:{talk.customer['id']}"
    assert "Aria" not in str([talk.replies, talk.notes, ticket])


async def test_a_customer_who_signs_in_gets_a_ticket_of_their_own(place, chatwoot):
    talk = chatwoot.conversation("ann", verified=False)
    await chatwoot.customer_writes(talk, QUESTION)
    await place.settled(chatwoot, talk)
    talk.extra["verified"] = True
    await chatwoot.customer_writes(talk, "Where is my order A-1042?")
    assert "Aria" in await talk.replied(2)


async def test_a_mail_that_only_claims_the_customers_address_inherits_no_orders(place, zammad):
    talk = zammad.conversation("ann")
    await zammad.customer_writes(talk, QUESTION)
    await place.settled(zammad, talk)
    await zammad.customer_writes(talk, "Where is my order A-1042?", reply_to=talk.customer["email"])
    ticket = await place.settled(zammad, talk)
    assert ticket["customer_id"] == f"zammad:{talk.id}"
    assert "Aria" not in str([talk.replies, talk.notes, ticket])


async def test_a_blank_follow_up_goes_to_a_person(place, zammad):
    talk = zammad.conversation()
    await zammad.customer_writes(talk, QUESTION)
    await place.settled(zammad, talk)
    await zammad.customer_writes(talk, "")
    assert (await place.settled(zammad, talk))["handoff_reason"] == "no_text"


async def test_first_messages_that_come_at_once_share_a_ticket(place, zammad):
    talk = zammad.conversation()
    await asyncio.gather(*(zammad.customer_writes(talk, f"{QUESTION} {n}") for n in range(4)))
    [ticket] = await place.tickets(zammad, talk)
    assert ticket["turn"] == 4


@pytest.mark.parametrize("fault", ["drop before", "drop after", 502])
async def test_a_lost_acknowledgement_gives_one_reply(place, helpdesk, fault):
    talk = helpdesk.conversation()
    talk.faults.append(fault)
    await helpdesk.customer_writes(talk, QUESTION)
    assert (await place.settled(helpdesk, talk))["log"] == ["replied sent"]
    assert (len(talk.replies), talk.notes) == (1, [])


async def test_a_refused_reply_is_given_to_a_person(place, helpdesk):
    talk = helpdesk.conversation()
    talk.faults.append(422)
    await helpdesk.customer_writes(talk, QUESTION)
    assert (await place.settled(helpdesk, talk))["log"][0] == "replied failed"
    assert (talk.replies, helpdesk.with_people(talk)) == ([], True)
    assert "could not send" in talk.notes[0]


@pytest.mark.parametrize(("echo", "state"), [(True, "sent"), (False, "unknown")])
async def test_after_a_kill_a_buried_reply_is_known_by_its_echo_or_left_to_a_person(
    place, chatwoot, echo, state
):
    talk = chatwoot.conversation()
    await chatwoot.customer_writes(talk, QUESTION)
    ticket = await place.settled(chatwoot, talk)
    await chatwoot.agent_writes(talk, "A note that hides the reply.", private=True)
    await amend(place, ticket, arrived=False)
    if echo:
        await chatwoot.call(next(r for r in talk.reports if r["sender"].get("type") == "agent_bot"))
    await amend(place, ticket, **ABANDONED)

    assert (await place.settled(chatwoot, talk))["log"][0] == f"replied {state}"
    assert len(talk.replies) == 1
    assert [("cannot tell" in note) for note in talk.notes] == [True] * (not echo)
    assert chatwoot.with_people(talk) is not echo


async def test_html_is_read_as_text(place, zammad):
    talk = zammad.conversation("ann")
    body = "<p>Where is my order <b>A-1042</b>?</p><style>unsure {}</style>"
    await zammad.customer_writes(talk, body, content_type="text/html")
    assert "Aria" in await talk.replied(1)


async def test_fragments_in_chat_wait_for_one_another(place, chatwoot):
    """Only the first has a pause, so that a slow machine cannot outlast it."""
    hooks = place.client.host.runtime.settings.helpdesks.chatwoot
    talk = chatwoot.conversation()
    with patch.dict(hooks.__dict__, settle=30):
        await chatwoot.customer_writes(talk, "I am unsure")
    await chatwoot.customer_writes(talk, "how to track a parcel.")
    ticket = await place.settled(chatwoot, talk)
    assert (ticket["turn"], ticket["log"]) == (2, ["handed_off sent"])


async def test_a_reply_that_the_helpdesk_is_slow_to_store_is_waited_for(place, zammad):
    talk = zammad.conversation()
    await zammad.customer_writes(talk, QUESTION)
    ticket = await place.settled(zammad, talk)
    unstored = talk.messages.pop()
    still_in_doubt = datetime.now(UTC) + timedelta(hours=1)
    await amend(place, ticket, arrived=False, posted_at=still_in_doubt, **ABANDONED)

    async def waiting():
        return (
            "may yet" in (await place.client.get(f"/v1/deliveries?ticket_id={ticket['id']}")).text
        )

    await eventually(waiting)
    talk.messages.append(unstored)
    assert (await place.settled(zammad, talk))["log"] == ["replied sent"]
    assert len(talk.replies) == 1


async def test_a_refund_is_never_one_click_from_being_claimed_or_made_again(place, zammad):
    talk = zammad.conversation("bob")
    await zammad.customer_writes(talk, "Please refund my order B-1042.")
    ticket = await place.settled(zammad, talk)
    assert ("only if you approve" in talk.notes[0], talk.extra["draft"]) == (True, None)
    await place.client.review(ticket, "approve")
    assert "refunded" in await talk.replied(1)
    await zammad.agent_takes(talk)
    assert "has made a refund" in await talk.noted(2)
