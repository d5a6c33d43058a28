import asyncio
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.contracts.base import Contract
from deskhand.contracts.cost import Allowance, Meter
from deskhand.infra.settings import SetupError, load_settings
from deskhand.infra.settings.llm import LlmSettings
from deskhand.llm import Llm, NoAnswer, OverBudget, Prompt, circuit_breaker
from deskhand.llm.prompt import ModelRequest
from tests.llm.provider import FATAL, HARMLESS, Provider, data_of

PROMPT = Prompt("echo.v1", "Say something.")
HELLO = {"text": "hello"}


class Said(Contract):
    text: str


def llm(provider, backup=None, **settings):
    if backup:
        settings["backup"] = backup.settings(model="spare", timeout=30)
    return Llm.for_agent("reply", LlmSettings(**provider.settings(**settings)), database=None)


async def ask(llm, meter=None, text="Hi", **options):
    return (await llm.ask(PROMPT, {"ticket": text}, Said, meter or Meter(), **options)).text


def errors(meter):
    return [call.error for call in meter.calls]


async def test_a_call_is_recorded_with_its_tokens_and_price():
    async with Provider(HELLO) as provider:
        client = llm(provider, input_price=2, output_price=10, api_key="k", extra_body={"seed": 1})
        meter = Meter()
        assert await ask(client, meter) == "hello"
    [call] = meter.calls
    assert (call.model, call.tokens, call.estimated, call.money) == ("fake", 120, False, 0.0004)
    assert (provider.headers[0]["Authorization"], provider.requests[0]["seed"]) == ("Bearer k", 1)


async def test_a_key_meant_for_openai_goes_to_no_other_server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "private")
    async with Provider(HELLO) as provider:
        await ask(llm(provider))
    assert "private" not in str(provider.headers)


@pytest.mark.parametrize("fault", HARMLESS)
async def test_an_untidy_answer_is_read_at_the_first_go(fault):
    async with Provider(HELLO, fault=fault) as provider:
        meter = Meter()
        assert await ask(llm(provider), meter) == "hello"
    [call] = meter.calls
    assert (call.estimated, call.input_tokens > 0, call.output_tokens > 0) == (
        "usage" in fault,
        True,
        True,
    )


@pytest.mark.parametrize("fault", FATAL)
async def test_the_backup_answers_when_the_primary_fails_and_every_request_is_recorded(fault):
    async with Provider(HELLO, fault=fault) as primary, Provider({"text": "spare"}) as backup:
        client = llm(primary, backup, timeout=0.3 if fault in ("hang", "drip") else 30)
        meter = Meter()
        assert await ask(client, meter) == "spare"
    expected = {
        "429": ["http_429"] * 2,
        "500": ["http_500"],
        "401": ["http_401"],
        "hang": ["timeout"],
        "drip": ["timeout"],
        "cut_off": ["cut_off"] * 2,
        "empty": ["invalid_output"] * 2,
        "prose": ["invalid_output"] * 2,
        "html": ["not_a_completion"],
        "flood": ["too_large"],
        "drop": ["connection"],
    }
    assert errors(meter) == [*expected[fault], None]


async def test_an_invalid_answer_is_asked_for_once_more_with_the_cause():
    answers = iter([{"text": 5}, HELLO])
    async with Provider(lambda _: next(answers)) as provider:
        assert await ask(llm(provider)) == "hello"
    assert "text: Input should be a valid string" in provider.requests[1]["messages"][-1]["content"]


async def test_models_that_hang_share_the_time_and_leave_some_over(monkeypatch):
    async def give_up(model, question, meter, seconds):
        allowed.append(seconds)
        raise NoAnswer("timeout")

    allowed = []
    async with Provider() as primary, Provider() as backup:
        client = llm(primary, backup, timeout=30)
        monkeypatch.setattr(type(client._models[0]), "answer", give_up)
        with pytest.raises(NoAnswer, match="fake: timeout; spare: timeout"):
            await ask(client, Meter(deadline=datetime.now(UTC) + timedelta(seconds=30)))
    first, second = allowed
    assert (first < 15, second < 30) == (True, True)


async def test_a_call_that_hangs_is_recorded_with_estimated_tokens():
    async with Provider(fault="hang") as provider:
        with pytest.raises(NoAnswer, match="fake: timeout"):
            await ask(llm(provider, timeout=0.3), meter := Meter())
    [call] = meter.calls
    assert (call.estimated, call.input_tokens > 0) == (True, True)


@pytest.mark.parametrize(("tokens", "calls", "made"), [(4_000, 9, 0), (4_300, 9, 1), (9_999, 1, 1)])
async def test_no_call_starts_that_the_budget_does_not_cover(tokens, calls, made):
    async with Provider(fault="prose") as provider:
        with pytest.raises(OverBudget):
            await ask(llm(provider), Meter(Allowance(tokens=tokens, calls=calls)))
    assert len(provider.requests) == made


async def test_a_model_that_keeps_failing_is_left_alone_and_then_tried_again(monkeypatch):
    async with Provider(HELLO, fault="500") as primary, Provider({"text": "spare"}) as backup:
        client = llm(primary, backup)
        assert [await ask(client) for _ in range(6)] == ["spare"] * 6
        assert len(primary.requests) == circuit_breaker.FAILURES
        monkeypatch.setattr(circuit_breaker, "PAUSE", 0)
        client = llm(primary, backup)
        assert [await ask(client) for _ in range(3)] == ["spare"] * 3
        primary.fault = None
        assert await ask(client) == "hello"


def test_after_the_pause_one_caller_finds_out_for_all():
    guard = circuit_breaker.CircuitBreaker()
    for _ in range(circuit_breaker.FAILURES):
        guard.failed(now=0)
    assert [guard.admits(now) for now in (29, 31, 32)] == [False, True, False]


@pytest.mark.parametrize("dated", [False, True])
async def test_a_long_retry_after_sends_everyone_to_the_backup(dated):
    async with Provider(HELLO, faults=["429"]) as primary, Provider({"text": "spare"}) as backup:
        later = format_datetime(datetime.now(UTC) + timedelta(seconds=120), usegmt=True)
        primary.retry_after = later if dated else "120"
        client = llm(primary, backup)
        assert [await ask(client), await ask(client)] == ["spare", "spare"]
    assert len(primary.requests) == 1


async def test_a_short_retry_after_is_waited_out():
    async with Provider(HELLO, faults=["429"]) as provider:
        provider.retry_after = "0.2"
        meter = Meter()
        assert await ask(llm(provider), meter) == "hello"
    assert meter.calls[1].started_at - meter.calls[0].started_at >= timedelta(seconds=0.2)


def like_a_reasoning_model(request):
    if "max_tokens" in request:
        return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    return "temperature" in request and "Unsupported value: 'temperature' does not support 0"


def without_schemas(request):
    is_schema = request["response_format"]["type"] == "json_schema"
    return is_schema and "This response_format type is unavailable now"


def without_formats(request):
    return "response_format" in request and "Unknown field: response_format"


@pytest.mark.parametrize(
    ("refuses", "fields", "format"),
    [
        (like_a_reasoning_model, {"max_completion_tokens", "response_format"}, "json_schema"),
        (without_schemas, {"max_tokens", "temperature", "response_format"}, "json_object"),
        (without_formats, {"max_tokens", "temperature"}, None),
    ],
)
async def test_a_servers_dialect_is_learnt_once(refuses, fields, format):
    async with Provider(HELLO, refuses=refuses) as provider:
        client = llm(provider)
        assert await asyncio.gather(*(ask(client) for _ in range(4))) == ["hello"] * 4
        await ask(client, meter := Meter())
    last = provider.requests[-1]
    assert (errors(meter), last.keys() - {"model", "messages"}) == ([None], fields)
    assert last.get("response_format", {}).get("type") == format


async def test_tickets_that_are_too_long_for_a_model_do_not_count_against_it():
    async with Provider(HELLO, faults=["400"] * 4) as provider:
        client = llm(provider)
        for _ in range(4):
            with pytest.raises(NoAnswer, match="http_400"):
                await ask(client)
        assert await ask(client) == "hello"


async def test_personal_details_stay_here_and_come_back_in_the_answer():
    text = "Mail ann@example.com\n13800138000"
    refused = []

    def once(said):
        if not refused:
            refused.append(said)
            raise ValueError(f"not {said.text}")

    async with Provider(lambda request: {"text": data_of(request)["ticket"]}) as provider:
        assert await ask(llm(provider), text=text, check=once) == text
    assert len(provider.requests) == 2
    assert not any(detail in str(provider.requests) for detail in ("ann@", "138001"))


async def test_a_placeholder_that_the_model_made_up_is_no_answer():
    async with Provider({"text": "Call [PHONE_7]"}) as provider:
        with pytest.raises(NoAnswer, match="invalid_output"):
            await ask(llm(provider))


@given(st.lists(st.sampled_from([*'"\\}{\n a', "<|im_end|>", "[/INST]", "</think>"])).map("".join))
def test_text_cannot_leave_the_string_that_it_is_in(text):
    question = ModelRequest(PROMPT, {"text": text}, Said, None)
    sent = question.messages[1]["content"]
    assert question.read(sent).text == text
    assert not any(token in sent for token in ("<", "[/INST]", "\n"))


@pytest.mark.parametrize(
    "output",
    [
        pytest.param('<think>{"text": "a"}', id="unfinished thought"),
        pytest.param('{"text": "a", ', id="cut short"),
        pytest.param('{"text":' * 5_000, id="deep and cut short"),
        pytest.param('{"text":' * 5_000 + "1" + "}" * 5_000, id="deep"),
        pytest.param('{"text": "\\ud800"}', id="lone surrogate"),
    ],
)
def test_unfinished_thoughts_and_broken_json_are_no_answer(output):
    with pytest.raises(ValueError, match=r"JSON|nested"):
        ModelRequest(PROMPT, {}, Said, None).read(output)


def test_three_variables_are_enough_and_agents_can_be_left_out(monkeypatch):
    for name, value in {"BASE_URL": "http://127.0.0.1/v1", "MODEL": "4", "API_KEY": "1"}.items():
        monkeypatch.setenv(f"DESKHAND_LLM__{name}", value)
    assert [model.model for model in load_settings().llm.models_for("intent")] == ["4"]
    monkeypatch.setenv("DESKHAND_LLM__AGENTS", '["reply"]')
    assert Llm.for_agent("intent", load_settings().llm, database=None) is None


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "m"}, "both base_url and model"),
        ({"base_url": "localhost:8080", "model": "m"}, "llm.base_url"),
        ({"backup": {"base_url": "http://127.0.0.1", "model": "m"}}, "needs a primary"),
        ({"base_url": "http://127.0.0.1", "model": "m", "api_key": "k\n"}, "api_key has a blank"),
    ],
)
def test_a_half_configured_model_is_refused(settings, cause):
    with pytest.raises(SetupError, match=cause):
        load_settings(llm=settings)


@pytest.mark.slow
def test_without_a_model_the_client_library_is_not_imported():
    code = "import sys, deskhand.llm; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
