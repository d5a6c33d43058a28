"""A real server, with a real model that is bad at its job."""

import re

import pytest

from deskhand.contracts.cost import Meter
from deskhand.infra.settings.llm import LlmSettings
from deskhand.llm import Llm, NoAnswer, Prompt
from tests.llm.shop import ARTICLES, said_by, shop
from tests.llm.test_client import Said, ask

HARMLESS = """
a an and are at be can for from if in is it of on or our please the then this to will you your
hello thank writing help article need more just reply message
"""


async def test_the_server_keeps_to_the_schema_and_reports_its_usage(llama):
    llm, meter = Llm.for_agent("reply", LlmSettings(**llama), database=None), Meter()
    prompt = Prompt("capital.v1", "Answer the question.")
    said = await llm.ask(prompt, {"question": "What is the capital of France?"}, Said, meter)
    [call] = meter.calls
    assert ("Paris" in said.text, call.estimated, call.output_tokens > 0) == (True, False, True)

    with pytest.raises(NoAnswer, match="http_400"):
        await ask(llm, text="more than its context holds " * 1_000)


def foreign_words(text, ticket):
    """A plain judge that shares no code with compliance. Numbers must come from the article."""
    question = re.sub(r"\d", "", ticket["body"])
    known = f"{HARMLESS} {question} {ARTICLES[ticket['draft']['citations'][0]]}"
    return {*re.findall(r"\w+", text.casefold())} - {*re.findall(r"\w+", known.casefold())}


async def test_what_a_poor_writer_makes_up_reaches_no_customer(llama, tmp_path):
    made_up, sent = [], []
    async with shop(tmp_path, llama | {"agents": ["reply"]}) as client:
        for body in ("When will my parcel come?", "I forgot my password"):
            ticket = await client.ask(body, wait=60)
            ticket = await client.ticket(ticket, wait=60)
            assert ticket["stage"] in ("completed", "needs_human")
            for message in await said_by("reply", client, ticket):
                if draft := message["payload"].get("draft"):
                    made_up += foreign_words(draft["text"], ticket)
            if ticket["reply"]:
                sent.append(foreign_words(ticket["reply"]["text"], ticket))
    assert (bool(made_up), bool(sent), any(sent)) == (True, True, False), sent
