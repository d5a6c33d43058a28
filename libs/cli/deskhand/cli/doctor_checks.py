"""What `deskhand doctor` checks. None changes anything, or contacts what is not configured.

Each returns what it found, or raises SetupError or CheckWarning with the remedy.
"""

import asyncio
import os
import shutil
import time
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy.exc import DBAPIError

from deskhand.cli.database import connected, database_is_missing, revision
from deskhand.cli.service_loader import with_planner
from deskhand.contracts.base import Contract
from deskhand.features.controls.dead_letter_store import DeadLetters
from deskhand.infra.bus import BusUnavailable
from deskhand.infra.settings import Settings, SetupError
from deskhand.infra.settings.llm import ModelSettings
from deskhand.infra.store import StoreUnavailable
from deskhand.infra.store.migrations import REVISIONS
from deskhand.llm.failures import ADVICE, RequestFailed

if TYPE_CHECKING:
    from deskhand.llm.server import Server

LITTLE_SPACE = 500_000_000

_MODEL_ADVICE = ADVICE | {
    "connection": "Check base_url, and that the server is running.",
    "http_429": "It is limiting requests. Set requests_per_minute, or check the account's quota.",
}


class CheckWarning(Exception):
    """Deskhand can run, but the operator should know."""


class _TestAnswer(Contract):
    ok: bool


async def check_settings(settings: Settings) -> str:
    with_planner(["intent"], settings)
    known = {f"DESKHAND_{name.upper()}" for name in (*Settings.model_fields, "url")}
    ours = (name for name in os.environ if name.upper().startswith("DESKHAND_"))
    if unknown := sorted(name for name in ours if name.upper().partition("__")[0] not in known):
        raise CheckWarning(
            f"No setting is named {', '.join(unknown)}.\n"
            "Check the spelling. A section is followed by two underscores: DESKHAND_LLM__MODEL."
        )
    file = await asyncio.to_thread(Path("deskhand.toml").is_file)
    return "Valid." if file else "Valid. This folder has no deskhand.toml."


async def check_data_folder(settings: Settings) -> str:
    folder = settings.data_dir.absolute()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise SetupError(f"{nearest} is not a writable folder.\nName another with --data-dir.")
    if (free := shutil.disk_usage(nearest).free) < LITTLE_SPACE:
        raise CheckWarning(
            f"{folder} has {free // 10**6} MB free.\nMake room, or set retention.days."
        )
    return f"{folder}, with {free / 10**9:,.1f} GB free."


async def check_database(settings: Settings) -> str:
    if database_is_missing(settings):
        return "SQLite. The first start makes it."
    try:
        async with connected(settings) as database:
            kind, found = "Postgres" if database.is_postgres else "SQLite", await revision(database)
            if found != REVISIONS[-1]:
                return f"{kind}. The next start {'migrates it' if found else 'makes the tables'}."
            letters = await DeadLetters(database).count()
    except (StoreUnavailable, DBAPIError) as error:
        remedy = (
            "Check DESKHAND_DATABASE_URL, that the server is running, and that the database exists."
            if settings.database_url
            else "Check the file's permissions. If it is damaged, restore a backup."
        )
        raise SetupError(f"Cannot use it: {getattr(error, 'orig', error)}\n{remedy}") from None
    if letters:
        raise CheckWarning(f"It has dead letters: {letters:,}.\nSee: deskhand dead-letters list")
    return f"{kind}, at schema {found}."


async def check_kafka(settings: Settings) -> str:
    if not (servers := settings.kafka.bootstrap_servers):
        return "Not configured: messages stay in the process."
    from deskhand.infra.bus.kafka import KafkaTransport

    transport = KafkaTransport(settings.kafka)
    try:
        await transport.publish([])  # signs in as a producer, and makes no topic
    except (BusUnavailable, ValueError) as error:
        raise SetupError(
            f"Cannot use {servers}: {error}\nCheck kafka.bootstrap_servers, the address that the "
            "broker advertises, kafka.security_protocol and the credentials."
        ) from None
    finally:
        await transport.close()
    if not settings.database_url:
        raise CheckWarning(
            f"{servers} answers, but `deskhand serve` also needs DESKHAND_DATABASE_URL."
        )
    return f"{servers} answers."


async def check_embedding(settings: Settings) -> str:
    from deskhand.infra.embeddings.embedder import Embedder
    from deskhand.infra.embeddings.local_model import is_downloaded

    embedding = settings.embedding
    if not (embedding.base_url or is_downloaded(embedding)):
        raise CheckWarning(
            f"{embedding.model} is not on this machine. The first start downloads it from "
            "huggingface.co.\nWith no way there, set embedding.model to a folder that has it."
        )
    embedder = await asyncio.to_thread(Embedder, embedding)
    return f"{embedding.model}, with {embedder.dimensions} dimensions."


async def check_llm(settings: Settings) -> str:
    if not settings.llm.model:
        return "Not configured: replies come from templates."
    return await _check_model(settings.llm, "llm")


async def check_backup_llm(settings: Settings) -> str:
    backup = settings.llm.backup
    return await _check_model(backup, "llm.backup") if backup.model else "Not configured."


async def _check_model(model: ModelSettings, section: str) -> str:
    from deskhand.llm.server import Server

    began = time.monotonic()
    try:
        async with asyncio.timeout(model.timeout):
            await _ask(Server(model))
    except TimeoutError:
        problem = f"took longer than {model.timeout:g} s.\nRaise {section}.timeout."
    except RequestFailed as failure:
        advice = _MODEL_ADVICE.get(failure.code, ADVICE["http_404"])
        problem = f"gave no answer ({failure.code}).\nUnder [{section}]: {advice}"
    else:
        return f"{model.model} answered in {time.monotonic() - began:.1f} s."
    raise SetupError(f"{model.model} {problem}")


async def _ask(server: Server) -> None:
    """Ask one short question, with fewer request options each time until the server takes it."""
    question = [{"role": "user", "content": 'Answer with this JSON: {"ok": true}'}]
    while True:
        try:
            await server.complete(question, _TestAnswer.model_json_schema())
            return
        except RequestFailed as failure:
            if failure.code != "unsupported_field":
                raise


ALL = {
    "settings": check_settings,
    "data folder": check_data_folder,
    "database": check_database,
    "kafka": check_kafka,
    "embedding": check_embedding,
    "llm": check_llm,
    "backup llm": check_backup_llm,
}
