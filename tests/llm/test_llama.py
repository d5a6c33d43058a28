"""A real server, with a real model that is bad at its job."""

import pytest

from deskhand.contracts.cost import Meter
from deskhand.llm import Llm, NoAnswer, Prompt
from deskhand.settings.llm import LlmSettings
from tests.llm.test_client import Said, ask


async def test_the_server_keeps_to_the_schema_and_reports_its_usage(llama):
    llm, meter = Llm.for_agent("reply", LlmSettings(**llama), database=None), Meter()
    prompt = Prompt("capital.v1", "Answer the question.")
    said = await llm.ask(prompt, {"question": "What is the capital of France?"}, Said, meter)
    [call] = meter.calls
    assert ("Paris" in said.text, call.estimated, call.output_tokens > 0) == (True, False, True)

    with pytest.raises(NoAnswer, match="http_400"):
        await ask(llm, text="more than its context holds " * 1_000)
