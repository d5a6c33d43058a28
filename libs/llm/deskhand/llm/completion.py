"""The parts of a chat completion that are used, and how many tokens a text is likely to be."""

from typing import Annotated

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt

BYTES_PER_TOKEN = 3
"""Too few for English, and about right for Chinese: an estimate errs on the dear side."""


def estimate_tokens(*texts: str | None) -> int:
    return sum(len(text.encode(errors="replace")) // BYTES_PER_TOKEN + 4 for text in texts if text)


class Usage(BaseModel):
    prompt_tokens: PositiveInt
    completion_tokens: NonNegativeInt


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class Completion(BaseModel):
    """A server's response to a chat request."""

    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: Annotated[Usage | object, Field(union_mode="left_to_right")] = None
    """Some servers leave it out, or fill it with nulls or zeros."""

    @property
    def text(self) -> str:
        return self.choices[0].message.content or ""

    @property
    def is_cut_off(self) -> bool:
        return self.choices[0].finish_reason == "length"

    @property
    def estimated_tokens(self) -> int:
        message = self.choices[0].message
        return estimate_tokens(message.content, message.reasoning or message.reasoning_content)
