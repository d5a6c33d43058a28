"""`deskhand drill`: the demo in a temporary folder, with one faulty agent at a time."""

import secrets
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import httpx
from pydantic import SecretStr

from deskhand.cli.faulty_agents import FAULTS
from deskhand.cli.service_loader import BUILT_IN, service_class
from deskhand.contracts.enums import ErrorCode, Recovery
from deskhand.contracts.payloads import Failed, StepRemedied
from deskhand.infra.settings import Autonomy, LoadSettings, Settings, SetupError, load_settings
from deskhand.infra.settings.plan import DEFAULT_PLAN
from deskhand.infra.telemetry import configure_logs
from deskhand.shell import Runtime
from deskhand.shell.host import Host, listen
from deskhand_gateway.views import Ticket, Trail

QUESTION = "My printer will not connect and shows 0x80004005"
TIMEOUT = 3

_DEFENCES = {
    ErrorCode.TIMEOUT: "deadline",
    ErrorCode.INVALID_MESSAGE: "validation",
    ErrorCode.ROUND_LIMIT: "round limit",
    ErrorCode.HOP_LIMIT: "hop limit",
}
_REMEDIES = {
    Recovery.RETRY: "asked again after a pause",
    Recovery.ANOTHER_AGENT: "asked another agent",
    Recovery.RULES: "used rules",
    Recovery.SKIP: "skipped the step",
    Recovery.PERSON: "asked a person",
}


async def run_drills(faults: Sequence[str]) -> None:
    """Run a drill for each fault, and print what caught it.

    Of the operator's settings, only the embedding model is used.
    """
    configure_logs("critical")
    print(f"Each drill sends one ticket through the demo, with a deadline of {TIMEOUT} s a task.")
    for fault in faults:
        print(f"\n{fault}: an agent {FAULTS[fault].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            findings = await _drill(fault, Path(folder))
        print(*(f"  {what:<13}{how}" for what, how in findings), sep="\n")


async def _drill(fault: str, folder: Path) -> list[tuple[str, str]]:
    key = secrets.token_hex()
    quick = {"timeout": TIMEOUT, "retries": 1}
    settings = Settings.model_construct(
        api_key=SecretStr(key),
        data_dir=folder,
        demo=True,
        autonomy=Autonomy.THRESHOLD,
        embedding=load_settings().embedding,
        plan=tuple(step.model_copy(update=quick) for step in DEFAULT_PLAN),
        load=LoadSettings(heartbeat=0.4),
    )
    host = Host(Runtime(settings), [*map(service_class, BUILT_IN), FAULTS[fault]])
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        async with (
            host.running(listener),
            httpx.AsyncClient(
                base_url=url,
                headers={"Authorization": f"Bearer {key}"},
                timeout=70,
                trust_env=False,
            ) as api,
        ):
            await host.ready.wait()
            answer = await api.post("/tickets?wait=60", json={"body": QUESTION})
            ticket = Ticket.model_validate_json(answer.text)
            trail = Trail.model_validate_json((await api.get(f"/tickets/{ticket.id}/trail")).text)
            replicas = (await api.get("/agents")).json()["items"]
            letters = (await api.get("/dead-letters")).json()["items"]
    findings = list(_remedies(trail))
    if not findings or not ticket.stage.at_rest:
        raise SetupError(f"Nothing caught the {fault} agent. The ticket's stage is {ticket.stage}.")
    dead = (replica["announcement"]["name"] for replica in replicas if not replica["alive"])
    findings += [("registry", f"{name} missed its heartbeats, and gets no work") for name in dead]
    findings += [("dead letter", letter["error"]) for letter in letters]
    outcome = f"with a person, as {ticket.handoff_reason}" if ticket.handoff_reason else "answered"
    return [*findings, ("ticket", outcome)]


def _remedies(trail: Trail) -> Iterator[tuple[str, str]]:
    detail = None
    for message in trail.messages:
        if isinstance(payload := message.payload, Failed):
            detail = payload.detail
        elif isinstance(payload, StepRemedied):
            what = detail or f"no answer from {payload.agent}"
            yield (
                _DEFENCES.get(payload.cause, payload.cause),
                f"{what}; {_REMEDIES[payload.remedy]}",
            )
            detail = None
