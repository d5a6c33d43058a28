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


class _InvalidOutput(Exception):
    def __init__(self, output: str, problem: str) -> None:
        self.output, self.problem = output, problem


class Model:
    """One configured model, with its circuit breaker and rate limiter."""

    def __init__(self, settings: ModelSettings, rate_limiter: RateLimiter) -> None:
        self.settings = settings
        self.breaker = CircuitBreaker()
        self._rate_limiter = rate_limiter
        self._server = Server(settings)

    async def answer[A: BaseModel](
        self, request: ModelRequest[A], meter: Meter, seconds: float
    ) -> A:
        """Return a valid answer. Raises OverBudget, or NoAnswer within `seconds`."""
        if not self.breaker.admits(time.monotonic()):
            raise NoAnswer("it keeps failing, and is left alone for now")
        try:
            async with asyncio.timeout(seconds):
                return await self._ask_until_valid(request, meter, time.monotonic() + seconds)
        except TimeoutError:
            raise NoAnswer("timeout") from None

    async def _ask_until_valid[A: BaseModel](
        self, request: ModelRequest[A], meter: Meter, until: float
    ) -> A:
        messages, may_correct, may_wait = request.messages, True, True
        for _ in range(MAX_REQUESTS):
            tokens = _tokens_in(messages) + self.settings.max_output_tokens
            if not meter.affords(tokens):
                raise OverBudget(f"the budget does not cover a model call of up to {tokens} tokens")
            if not await self._rate_limiter.acquire(max_wait=(until - time.monotonic()) / 2):
                raise NoAnswer("its rate limit leaves no turn in time")
            try:
                return await self._request(request, messages, meter)
            except _InvalidOutput as invalid:
                if not may_correct:
                    break
                messages, may_correct = request.corrected(invalid.output, invalid.problem), False
            except RequestFailed as failure:
                if failure.retry_after is None or (failure.outage and not may_wait):
                    break
                may_wait &= not failure.outage
        raise NoAnswer(meter.calls[-1].error)

    async def _request[A: BaseModel](
        self, request: ModelRequest[A], messages: Sequence[Message], meter: Meter
    ) -> A:
        started_at, started = datetime.now(UTC), time.monotonic()
        completion: Completion | None = None
        error: str | None = "unexpected"
        try:
            completion = await self._server.complete(messages, request.schema)
            self.breaker.succeeded()
            if completion.is_cut_off:
                raise ValueError("it was too long, and was cut off")
            answer, error = request.read(completion.text), None
            return answer
        except asyncio.CancelledError:
            error = "timeout"
            self.breaker.failed(time.monotonic())
            raise
        except RequestFailed as failure:
            error = failure.code
            if failure.retry_after is not None:
                self._rate_limiter.hold(failure.retry_after)
            elif failure.outage:
                self.breaker.failed(time.monotonic())
            raise
        except ValueError as problem:
            error = "cut_off" if completion and completion.is_cut_off else "invalid_output"
            raise _InvalidOutput(completion.text if completion else "", str(problem)) from None
        finally:
            read, written, estimated = _usage(messages, completion, error)
            money = read * self.settings.input_price + written * self.settings.output_price
            meter.calls.append(
                ModelCall(
                    provider=str(self.settings.base_url and self.settings.base_url.host),
                    model=str(self.settings.model),
                    prompt=request.name,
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
    """Return tokens in, tokens out, and whether they are estimated."""
    if completion is None:
        return _tokens_in(messages) if error in _PAID_FOR else 0, 0, True
    if isinstance(completion.usage, Usage):
        return completion.usage.prompt_tokens, completion.usage.completion_tokens, False
    return _tokens_in(messages), completion.estimated_tokens, True


def _tokens_in(messages: Sequence[Message]) -> int:
    return estimate_tokens(*(message["content"] for message in messages))
