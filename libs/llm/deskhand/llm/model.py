"""Gets one valid answer out of one model, and accounts for every request that it takes."""

import asyncio
import time
from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import BaseModel

from deskhand.contracts.cost import Meter, ModelCall
from deskhand.infra.settings.llm import ModelSettings
from deskhand.llm.circuit_breaker import CircuitBreaker
from deskhand.llm.completion import Completion, Usage, estimate_tokens
from deskhand.llm.failures import NoAnswer, OverBudget, RequestFailed
from deskhand.llm.prompt import Message, ModelRequest
from deskhand.llm.rate_limiter import RateLimiter
from deskhand.llm.server import Server

MAX_REQUESTS = 6
"""Enough to learn a server's dialect, and then to ask twice."""

_PAID_FOR = ("timeout", "too_large")
"""Failures in which the model has probably read the prompt."""


class _Invalid(Exception):
    def __init__(self, output: str, fault: str) -> None:
        self.output, self.fault = output, fault


class Model:
    def __init__(self, settings: ModelSettings, pace: RateLimiter) -> None:
        self.settings = settings
        self.breaker = CircuitBreaker()
        self._pace = pace
        self._server = Server(settings)

    async def answer[A: BaseModel](
        self, question: ModelRequest[A], meter: Meter, seconds: float
    ) -> A:
        """Raises OverBudget, or NoAnswer within `seconds`."""
        if not self.breaker.admits(time.monotonic()):
            raise NoAnswer("it keeps failing, and is left alone for now")
        try:
            async with asyncio.timeout(seconds):
                return await self._converse(question, meter, time.monotonic() + seconds)
        except TimeoutError:
            raise NoAnswer("timeout") from None

    async def _converse[A: BaseModel](
        self, question: ModelRequest[A], meter: Meter, until: float
    ) -> A:
        messages, may_correct, may_wait = question.messages, True, True
        for _ in range(MAX_REQUESTS):
            tokens = _tokens_in(messages) + self.settings.max_output_tokens
            if not meter.affords(tokens):
                raise OverBudget(f"the budget does not cover a model call of up to {tokens} tokens")
            if not await self._pace.turn(patience=(until - time.monotonic()) / 2):
                raise NoAnswer("its rate limit leaves no turn in time")
            try:
                return await self._request(question, messages, meter)
            except _Invalid as invalid:
                if not may_correct:
                    break
                messages, may_correct = question.corrected(invalid.output, invalid.fault), False
            except RequestFailed as failure:
                if failure.retry_after is None or (failure.outage and not may_wait):
                    break
                may_wait &= not failure.outage
        raise NoAnswer(meter.calls[-1].error)

    async def _request[A: BaseModel](
        self, question: ModelRequest[A], messages: Sequence[Message], meter: Meter
    ) -> A:
        started_at, started = datetime.now(UTC), time.monotonic()
        completion: Completion | None = None
        error: str | None = "unexpected"
        try:
            completion = await self._server.complete(messages, question.schema)
            self.breaker.succeeded()
            if completion.is_cut_off:
                raise ValueError("it was too long, and was cut off")
            answer, error = question.read(completion.text), None
            return answer
        except asyncio.CancelledError:
            error = "timeout"
            self.breaker.failed(time.monotonic())
            raise
        except RequestFailed as failure:
            error = failure.code
            if failure.retry_after is not None:
                self._pace.hold(failure.retry_after)
            elif failure.outage:
                self.breaker.failed(time.monotonic())
            raise
        except ValueError as fault:
            error = "cut_off" if completion and completion.is_cut_off else "invalid_output"
            raise _Invalid(completion.text if completion else "", str(fault)) from None
        finally:
            read, written, estimated = _usage(messages, completion, error)
            money = read * self.settings.input_price + written * self.settings.output_price
            meter.calls.append(
                ModelCall(
                    provider=str(self.settings.base_url and self.settings.base_url.host),
                    model=str(self.settings.model),
                    prompt=question.name,
                    started_at=started_at,
                    seconds=time.monotonic() - started,
                    input_tokens=read,
                    output_tokens=written,
                    estimated=estimated,
                    money=money / 1e6,
                    error=error,
                )
            )


def _usage(
    messages: Sequence[Message], completion: Completion | None, error: str | None
) -> tuple[int, int, bool]:
    """Tokens in, tokens out, and whether they are estimated."""
    if completion is None:
        return _tokens_in(messages) if error in _PAID_FOR else 0, 0, True
    if isinstance(completion.usage, Usage):
        return completion.usage.prompt_tokens, completion.usage.completion_tokens, False
    return _tokens_in(messages), completion.estimated_tokens, True


def _tokens_in(messages: Sequence[Message]) -> int:
    return estimate_tokens(*(message["content"] for message in messages))
