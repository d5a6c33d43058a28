import asyncio

import pytest


@pytest.fixture
async def waiting(api):
    ticket = await api.ask("I am unsure")
    assert (ticket["stage"], ticket["reply"]) == ("needs_human", None)
    return ticket


async def test_approving_sends_the_draft(api, waiting):
    ticket = (await api.review(waiting, "approve")).json()
    assert ticket["status"] == "resolved"
    assert ticket["reply"] == {
        "text": waiting["draft"]["text"],
        "citations": ["tracking"],
        "automatic": False,
    }


@pytest.mark.parametrize(
    ("fields", "citations", "intent"),
    [
        ({}, [], "delivery"),
        ({"minor": True}, ["tracking"], "delivery"),
        ({"intent": "refund"}, [], "refund"),
        ({"intent": None}, [], None),
    ],
)
async def test_an_edit_sends_the_reviewers_words(api, waiting, fields, citations, intent):
    ticket = (await api.review(waiting, "edit", reply="Mine.", **fields)).json()
    assert ticket["reply"] == {"text": "Mine.", "citations": citations, "automatic": False}
    assert ticket["intent"]["label"] == intent


async def test_closing_sends_nothing(api, waiting):
    ticket = (await api.review(waiting, "close")).json()
    assert (ticket["status"], ticket["stage"], ticket["reply"]) == ("closed", "completed", None)


async def test_of_many_reviewers_at_once_one_is_heard_and_the_others_are_told(api, waiting):
    responses = await asyncio.gather(*(api.review(waiting, "edit", reply=f"{n}") for n in range(8)))
    statuses = [response.status_code for response in responses]
    assert sorted(statuses) == [200] + [409] * 7
    replies = (await api.ticket(waiting))["messages"][1:]
    assert [reply["text"] for reply in replies] == [f"{statuses.index(200)}"]


async def test_a_decision_on_a_turn_that_has_passed_is_refused(api, waiting):
    await api.write(waiting, "One more thing")
    refused = await api.review(waiting, "approve", round=waiting["round"])
    assert (refused.status_code, "written again" in refused.text) == (409, True)


@pytest.mark.slow
async def test_a_reviewer_who_races_the_customer_is_told_the_truth(api):
    async def race():
        ticket = await api.ask("I am unsure")
        _, response = await asyncio.gather(
            api.write(ticket, "One more thing"), api.review(ticket, "edit", reply="Mine.", round=1)
        )
        sent = "Mine." in str((await api.ticket(ticket, wait=30))["messages"])
        return response.status_code, sent

    assert {await race() for _ in range(10)} <= {(200, True), (409, False)}


async def test_an_answered_ticket_takes_no_decision(api):
    refused = await api.review(await api.ask("Hello"), "edit", reply="Again")
    assert (refused.status_code, "not waiting for review" in refused.text) == (409, True)


async def test_a_decision_names_who_made_it(api, waiting, client_with):
    reviewer = await client_with("review", name="night-desk")
    ticket = (await reviewer.review(waiting, "approve")).json()
    payloads = [message["payload"] for message in await api.trail(ticket)]
    [decided] = [payload for payload in payloads if payload["kind"] == "reviewer_decided"]
    assert decided["by"] == ticket["messages"][-1]["by"] == "key:night-desk"


async def test_a_reviewer_can_ask_the_customer(api, waiting):
    ticket = (await api.review(waiting, "ask", reply="Which model?")).json()
    assert (ticket["stage"], ticket["reply"]["text"]) == ("waiting_customer", "Which model?")


async def test_a_ticket_that_is_taken_over_gets_nothing_more(api, waiting):
    response = await api.post(f"/v1/tickets/{waiting['id']}/take-over?wait=30")
    assert (response.status_code, response.json()["taken_over_by"]) == (200, "key:admin")
    assert (await api.review(waiting, "approve")).status_code == 409
    ticket = await api.write(waiting, "Hello?")
    assert [message["author"] for message in ticket["messages"]] == ["customer"] * 2


async def test_feedback_needs_an_answer_and_is_kept(api, waiting):
    path, feedback = f"/v1/tickets/{waiting['id']}/feedback?wait=30", {"helpful": True}
    assert (await api.post(path, json=feedback)).status_code == 409
    await api.review(waiting, "approve")
    ticket = await api.json("POST", path, json=feedback | {"comment": "Quick."})
    assert ticket["feedback"] == {"helpful": True, "comment": "Quick."}
    assert ticket["verdict_of_customer"] is True
