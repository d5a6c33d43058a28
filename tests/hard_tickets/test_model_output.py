"""A model's reasoning never reaches a customer. The samples are model-written."""

import json

import pytest

from deskhand.llm.prompt import ModelRequest
from deskhand_reply.writer import PROMPT, Written
from tests.reply.test_agent import reply, says, task

THOUGHTS = [
    "<think>maybe {x}</think>",
    '<think>也许是 {"body": "退款"}</think>',
    "maybe {x}</think>",
]


@pytest.mark.parametrize("thoughts", THOUGHTS)
def test_wrapped_output_is_parsed_and_when_cut_short_anywhere_parsed_or_rejected(thoughts):
    output = f"{thoughts}\n```json\n{json.dumps(says('Follow the link.'))}\n```"
    question, bodies = ModelRequest(PROMPT, {}, Written, None), set()
    for end in range(len(output) + 1):
        try:
            bodies.add(question.read(output[:end]).body)
        except ValueError:
            assert end < len(output)
    assert bodies == {"Follow the link."}


async def test_reasoning_inside_the_reply_is_refused_and_the_template_stands_in():
    drafted, _ = await reply(task(), says("<think>they will never know</think> Follow the link."))
    assert "Follow the link." in drafted.draft.text
    assert "never know" not in drafted.draft.text
