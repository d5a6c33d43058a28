"""`deskhand schemas`: the contracts, in the formats that other tools read."""

import json
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from deskhand.cli.service_loader import BUILT_IN, service_class
from deskhand.contracts.documents import Article, Case, Order, PastTicket
from deskhand.contracts.enums import GATEWAY, ORCHESTRATOR, REVIEW
from deskhand.contracts.envelope import BROADCAST, INTAKE, Envelope
from deskhand.contracts.version import __version__
from deskhand.infra.bus import DEAD_LETTERS
from deskhand.infra.settings import KafkaSettings, Settings
from deskhand.shell import Agent, Runtime
from deskhand.shell.host import Host


async def write_schemas(folder: Path) -> None:
    for name, text in (await generate()).items():
        _write(folder / name, text)


async def generate() -> dict[str, str]:
    """Return the text of each file, by name."""
    documents = {
        "envelope.schema.json": Envelope.model_json_schema(),
        "article.schema.json": Article.model_json_schema(),
        "history.schema.json": PastTicket.model_json_schema(),
        "case.schema.json": Case.model_json_schema(),
        "order.schema.json": Order.model_json_schema(),
        "asyncapi.json": _asyncapi(),
        "openapi.json": await _openapi(),
    }
    return {
        name: json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        for name, document in documents.items()
    }


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


async def _openapi() -> dict[str, Any]:
    unused = SecretStr("postgresql://")  # nothing connects until a host runs
    runtime = Runtime(Settings.model_construct(database_url=unused))
    try:
        return Host(runtime, [service_class(GATEWAY)]).app.openapi()
    finally:
        await runtime.close()


def _asyncapi() -> dict[str, Any]:
    topics = {
        INTAKE: f"From the {GATEWAY}, to the orchestrator: customers' messages.",
        ORCHESTRATOR: "From everyone else: people's decisions, agents' answers, and a "
        "copy of what agents say to one another.",
        BROADCAST: f"From the orchestrator, to every replica of {GATEWAY} and {REVIEW}.",
    }
    for name in BUILT_IN:
        if issubclass(agent := service_class(name), Agent):
            kinds = ", ".join(task.model_fields["kind"].default for task in agent.tasks)
            topics[name] = (
                f"To the {name} agent, from the orchestrator or an agent. Tasks: {kinds}."
            )
    prefix = KafkaSettings().topic_prefix
    message = {"envelope": {"$ref": "#/components/messages/envelope"}}
    channels: dict[str, Any] = {
        name: {"address": f"{prefix}.{name}", "description": text, "messages": message}
        for name, text in topics.items()
    }
    channels[DEAD_LETTERS] = {
        "address": f"{prefix}.{DEAD_LETTERS}",
        "description": "Records that could not be handled, unchanged, with the cause in the "
        "headers address and error.",
    }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Deskhand", "version": __version__},
        "defaultContentType": "application/json",
        "channels": channels,
        "components": {
            "messages": {
                "envelope": {
                    "summary": "The record's key is the envelope's conversation_id.",
                    "headers": {
                        "type": "object",
                        "properties": {"traceparent": {"type": "string"}},
                    },
                    "payload": {"$ref": "envelope.schema.json"},
                }
            }
        },
    }
