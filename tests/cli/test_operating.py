"""The commands, in this process: each start of a new one would cost a second or two."""

import asyncio
import json
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta

import pytest
from structlog.testing import capture_logs
from typer.testing import CliRunner

from deskhand.cli.main import app
from tests import scripted
from tests.features.data_care.searching import files_with
from tests.harness import KEY, Deployment
from tests.llm.provider import Provider

pytestmark = pytest.mark.slow

HOSTILE = "[bold]Zorblat[/bold] \x1b[2J\x9b31m\x07 [link=x]"
PASSWORD = "correct horse battery\n"


@pytest.fixture
def deskhand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("deskhand.features.data_care.eraser.SETTLE", timedelta(0))
    monkeypatch.setattr("deskhand.cli.doctor.configure_logs", lambda _: None)

    async def run(*arguments, input=None, **settings):
        variables = {f"DESKHAND_{name.upper()}": str(value) for name, value in settings.items()}
        arguments = [str(argument) for argument in arguments]
        return await asyncio.to_thread(
            CliRunner().invoke, app, arguments, input, variables, catch_exceptions=False
        )

    with capture_logs():  # or the services here would log into the commands' output
        yield run


@pytest.fixture
def closed_port():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{ours.getsockname()[1]}"


async def test_a_ticket_is_submitted_shown_backed_up_erased_and_restored(deskhand, tmp_path):
    folder = tmp_path / "deskhand-data"
    async with Deployment({"data_dir": folder}).running(*scripted.EVERYONE) as client:
        at = {"url": client.base_url, "api_key": KEY}
        sent = await deskhand("submit", "-", "--customer", "ann", "--json", input=HOSTILE, **at)
        ticket = json.loads(sent.stdout)
        assert (ticket["body"], ticket["stage"]) == (HOSTILE, "needs_human")
        followed = await deskhand("submit", "And then?", "--to", ticket["id"], **at)
        assert all(part in followed.stdout for part in ("And then?", "draft, not sent"))
        remote = await deskhand("show", ticket["id"], **at)
        refused = await deskhand("submit", "Hello", **at | {"api_key": "wrong"})
        assert (refused.exit_code, "key is wrong" in refused.stderr) == (1, True)
        narrow = (await deskhand("keys", "add", "form", "--scope", "submit")).stdout.strip()
        public = await deskhand("submit", "Well?", "--to", ticket["id"], **at | {"api_key": narrow})
        assert ("Well?" in public.stdout, "draft" in public.stdout) == (True, False)
        assert "tickets 1" in (await deskhand("backup", "one.backup")).stdout
    shown = await deskhand("show", ticket["id"])
    for text in (shown.stdout, remote.stdout):
        assert all(part in text for part in ("[bold]Zorblat[/bold]", "intent → orchestrator"))
    for text in (shown.stdout, remote.stdout, followed.stdout, sent.stdout):
        assert text.replace("\n", "").isprintable()

    assert "--yes" in (await deskhand("erase", "ann")).stderr
    assert files_with(folder, "zorblat")
    assert "Finished" in (await deskhand("erase", "ann", "--yes")).stdout
    assert not files_with(folder, "zorblat")
    assert "no ticket with this id" in (await deskhand("show", ticket["id"])).stderr
    assert (await deskhand("erase", "bo", "--yes", "--wait", 0)).exit_code == 3

    assert "not empty" in (await deskhand("restore", "one.backup")).stderr
    assert "tickets 1" in (await deskhand("restore", "one.backup", "--data-dir", "new")).stdout
    again = await deskhand("show", ticket["id"], "--json", "--data-dir", "new")
    assert json.loads(again.stdout)["ticket"]["body"] == HOSTILE


async def test_a_gateway_that_is_not_running_is_named(deskhand, closed_port):
    result = await deskhand("submit", "Hello", url=f"http://{closed_port}", api_key=KEY)
    assert (result.exit_code, f"No answer from http://{closed_port}" in result.stderr) == (1, True)


async def test_users_and_keys_are_added_listed_and_removed(deskhand):
    assert "12" in (await deskhand("users", "add", "ada", input="short\n")).stderr
    await deskhand("users", "add", "Ada", "--admin", input=PASSWORD)
    await deskhand("users", "add", "bo", input=PASSWORD)
    assert (await deskhand("users", "password", "bo", input=PASSWORD)).exit_code == 0
    assert "last admin" in (await deskhand("users", "remove", "ada")).stderr
    await deskhand("users", "remove", "bo")
    listed = (await deskhand("users", "list")).stdout.split()
    assert ("ada" in listed, "admin" in listed, "bo" in listed) == (True, True, False)

    assert "'submit'" in (await deskhand("keys", "add", "form", "--scope", "all")).stderr
    issued = await deskhand("keys", "add", "form", "--scope", "submit")
    key_id, *fields, _ = (await deskhand("keys", "list")).stdout.splitlines()[-1].split()
    assert fields == ["form", "submit", issued.stdout.strip()[-4:]]
    await deskhand("keys", "revoke", key_id)
    assert "No key" in (await deskhand("keys", "list")).stdout


async def test_every_command_refuses_a_newer_database(deskhand, tmp_path):
    await deskhand("keys", "add", "form", "--scope", "submit")
    await deskhand("backup", "one.backup")
    (tmp_path / "cases.jsonl").write_text('{"id": 1, "body": "Late", "expect": {}}')
    with closing(sqlite3.connect("deskhand-data/deskhand.db")) as connection:
        connection.executescript("UPDATE alembic_version SET version_num = '9999'")
    for command in (
        *("autonomy", "backup two.backup", "dead-letters list", "dead-letters redrive --all"),
        *("doctor", "erase ann --yes", "gaps", "import cases cases.jsonl", "replay"),
        *("keys add a --scope admin", "keys list", "keys revoke 1", "restore one.backup", "show 1"),
        *("users add a", "users list", "users password a", "users remove a"),
    ):
        result = await deskhand(*command.split(), input=PASSWORD, embedding__model=".")
        assert (result.exit_code, "Upgrade Deskhand" in result.output) == (1, True), command


async def examined(deskhand, **settings):
    result = await deskhand("doctor", "--json", **settings)
    return result.exit_code, {
        row["check"]: f"{row['outcome']}: {row['detail']}" for row in json.loads(result.stdout)
    }


async def test_the_doctor_finds_a_sound_setup_sound_and_changes_nothing(
    deskhand, deployment, embedder, tmp_path
):
    settings = deployment.settings()
    variables = {"kafka__bootstrap_servers": settings.kafka.bootstrap_servers or ""}
    variables["database_url"] = settings.database_url and settings.database_url.get_secret_value()
    old_server = {"refuses": lambda request: "response_format" in request and "no response_format"}
    async with Provider({"ok": True}, **old_server) as provider:
        variables |= {"llm__base_url": provider.url, "llm__model": "fake"}
        code, found = await examined(deskhand, **{k: v for k, v in variables.items() if v})
    assert (code, found["llm"][:17]) == (0, "ok: fake answered"), found
    assert ("answers" in found["kafka"]) == bool(settings.kafka.bootstrap_servers)
    assert not list(tmp_path.iterdir())


async def test_the_doctor_names_each_fault_with_its_remedy(deskhand, closed_port):
    async with Provider(fault="401") as provider:
        code, found = await examined(
            deskhand,
            databse_url="typo",
            database_url=f"postgresql://me:secret@{closed_port}/name",
            kafka__bootstrap_servers=closed_port,
            embedding__model="nobody/nothing",
            llm__base_url=provider.url,
            llm__model="fake",
        )
    assert (code, "secret" in str(found)) == (1, False)
    for check, outcome, remedy in [
        ("settings", "warning", "DESKHAND_DATABSE_URL"),
        ("database", "failed", "Check DESKHAND_DATABASE_URL"),
        ("kafka", "failed", "Check kafka.bootstrap_servers"),
        ("embedding", "warning", "The first start downloads it"),
        ("llm", "failed", "Check api_key"),
    ]:
        assert (found[check].startswith(outcome), remedy in found[check]) == (True, True), found
    code, found = await examined(deskhand, autonomy="always")
    assert (code, list(found), "autonomy" in found["settings"]) == (1, ["settings"], True)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "deskhand", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().partition(".")[0] for line in result.stderr.split("\n")}
    assert imported.isdisjoint({"asyncio", "numpy", "pydantic", "rich", "sqlalchemy"})
    assert ("typer" in imported, "doctor" in result.stdout, "..." in result.stdout[60:]) == (
        True,
        True,
        False,
    )
