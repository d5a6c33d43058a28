import asyncio
import gzip
import json
import stat
import uuid
from datetime import timedelta, timezone

import asyncpg
import pytest
from sqlalchemy import insert, text

from deskhand.cli.database import connected, revision
from deskhand.contracts.documents import PastTicket
from deskhand.features.data_care.backup import back_up
from deskhand.features.data_care.restore import restore
from deskhand.infra.settings import Settings, SetupError
from deskhand.infra.settings.plan import DEFAULT_PLAN
from deskhand.infra.store.controls import load_switches
from deskhand.infra.store.documents import CachedVectors, Collection
from deskhand.infra.store.migrations import REVISIONS, lock_schema, upgrade
from deskhand.infra.store.tables.deliveries import deliveries, helpdesk_links
from deskhand.infra.store.tables.orchestrator import outbox
from tests import scripted
from tests.builders import NOON
from tests.features.data_care.searching import contents
from tests.features.data_care.stored import change, store_ticket
from tests.harness import Deployment, background, eventually, kinds


def at(folder):
    return connected(Settings(data_dir=folder))


async def rows(database):
    """A restore adds its own entry to the audit log."""
    tables = await contents(database)
    tables["audit_log"] = [row for row in tables["audit_log"] if row.action != "backup.restore"]
    return tables


@pytest.fixture
async def backup(sqlite, tmp_path):
    await store_ticket(sqlite)
    await back_up(sqlite, path := tmp_path / "one.backup")
    return path


@pytest.fixture
async def on_kafka(infrastructure, tmp_path):
    name = f"test_{uuid.uuid4().hex[:12]}"
    connection = await asyncpg.connect(infrastructure.database_url)
    await connection.execute(f"CREATE DATABASE {name}")
    await connection.close()
    kafka = {
        "bootstrap_servers": infrastructure.kafka_servers,
        "topic_prefix": name,
        "partitions": 1,
    }
    url = f"{infrastructure.database_url.rpartition('/')[0]}/{name}"
    return Deployment({"data_dir": tmp_path / "unused", "database_url": url, "kafka": kafka})


async def test_a_backup_under_load_moves_from_sqlite_to_kafka_and_postgres_and_back(
    on_kafka, tmp_path
):
    accepted, path = [], tmp_path / "load.backup"
    plan = [step.model_copy(update={"timeout": 1, "retries": 5}) for step in DEFAULT_PLAN]
    embedded = Deployment({"data_dir": tmp_path / "embedded"})

    async def submit(client):
        while True:
            accepted.append((await client.ask("Where is my parcel? 我的包裹", wait=0))["id"])

    async with (
        embedded.running(*scripted.EVERYONE, autonomy="threshold", plan=plan) as client,
        connected(embedded.settings()) as source,
    ):
        history = Collection(source, PastTicket)
        await history.cache_vectors({"1": CachedVectors("every byte", bytes(range(256)))})
        async with background(submit(client)), background(submit(client)):
            await eventually(lambda: len(accepted) >= 30)
            before = set(accepted)
            counts = await back_up(source, path)
            assert len(accepted) > len(before), "the load had stopped"

    async with connected(on_kafka.settings()) as postgres, at(tmp_path / "a") as direct:
        assert (await restore(postgres, path, moving=True, by="me")).rows == +counts
        await restore(direct, path, moving=True, by="me")
        whole = await rows(direct)
        assert await rows(postgres) == whole
        await back_up(postgres, tmp_path / "back.backup")
    async with at(tmp_path / "b") as back:
        await restore(back, tmp_path / "back.backup", moving=True, by="me")
        assert await rows(back) == whole

    stored = {row.id for row in whole["tickets"]}
    ids = stored | {row.conversation_id for row in whole["intake"]}
    assert before <= ids
    assert stored == {row.conversation_id for row in whole["trail"]}, "not from one moment"
    assert ids - {row.id for row in whole["tickets"] if row.stage == "completed"}, "none in flight"
    async with on_kafka.running(*scripted.EVERYONE, autonomy="threshold", plan=plan) as client:
        for ticket in await asyncio.gather(*(client.ticket({"id": i}, wait=60) for i in ids)):
            authors = [message["author"] for message in ticket["messages"]]
            assert authors == ["customer", "deskhand"] or ticket["stage"] == "needs_human"
            assert kinds(await client.trail(ticket)).count("ticket_rested") == 1


async def test_what_the_original_may_have_finished_is_left_to_people(sqlite, tmp_path):
    ticket = await store_ticket(sqlite, status="processing", stage="plan_generated")
    link = {"reference": "1", "generation": 0}
    await change(
        sqlite, insert(helpdesk_links).values(helpdesk="zammad", ticket_id=ticket.id, **link)
    )
    due = NOON.astimezone(timezone(timedelta(hours=8)))
    event = {"ticket_id": ticket.id, "type": "", "body": "{}", "state": "pending", "attempts": 0}
    event |= {"created_at": due, "due_at": due, "arrived": False}
    for key, kind in (("crm", "created"), ("mailer", "replied"), ("zammad", "closed")):
        row = event | {"id": key, "destination": key, "type": f"ticket.{kind}"}
        await change(sqlite, insert(deliveries).values(row))
    entries = [[ticket.id, "action", ""], ["another", "review_ended", ""]]
    await change(sqlite, insert(outbox).values(id="1", resend_at=due, entries=json.dumps(entries)))
    await back_up(sqlite, path := tmp_path / "one.backup")
    async with at(tmp_path / "target") as target:
        assert (await restore(target, path, moving=False, by="me")).held == (1, 2)
        assert not (await load_switches(target)).autonomy_off
        assert json.loads((await contents(target))["outbox"][0].entries) == entries[1:]
        states = [(row.state, row.due_at) for row in (await contents(target))["deliveries"]]
    assert states == [("pending", NOON), ("failed", None), ("failed", None)]


@pytest.mark.slow
async def test_an_older_schema_goes_through_the_migrations(database, tmp_path):
    """The target has today's tables, and nothing in them."""
    async with at(tmp_path / "old") as old:
        async with old.transaction() as connection:
            await lock_schema(old, connection)
            await connection.run_sync(upgrade, "0003")
            await connection.execute(
                text("INSERT INTO effects VALUES ('k', 1, :entry)"), {"entry": '{"ticket_id": "t"}'}
            )
        await back_up(old, path := tmp_path / "old.backup")
        assert await revision(old) == "0003"
    await restore(database, path, moving=True, by="me")
    assert await revision(database) == REVISIONS[-1]
    assert [row.ticket_id for row in (await contents(database))["effects"]] == ["t"]


def repacked(old, new):
    return lambda raw: gzip.compress(gzip.decompress(raw).replace(old, new))


@pytest.mark.slow
async def test_a_bad_file_is_refused_and_nothing_is_restored(backup, database, tmp_path):
    empty, raw = await contents(database), backup.read_bytes()
    for damage, cause in [
        (lambda raw: raw[:-20], "cut short"),
        (lambda raw: raw[:-6] + bytes([raw[-6] ^ 1]) + raw[-5:], "damaged"),
        (lambda raw: b"", "not a Deskhand backup"),
        (lambda raw: gzip.compress(b"Dear diary"), "not a Deskhand backup"),
        (repacked(b'backup":1', b'backup":2'), "format 2.*Upgrade"),
        (repacked(f'"{REVISIONS[-1]}"'.encode(), b'"9999"'), "schema 9999.*Upgrade"),
        (repacked(b'{"rows":2}\n', b""), "cut short"),
        (repacked(b'"table":"trail"', b'"table":"trial"'), "do not fit"),
    ]:
        (bad := tmp_path / "bad").write_bytes(damage(raw))
        with pytest.raises(SetupError, match=cause):
            await restore(database, bad, moving=True, by="me")
        assert await contents(database) == empty, cause


async def test_neither_a_database_nor_a_file_is_ever_overwritten(backup, sqlite, tmp_path):
    before = await contents(sqlite), backup.read_bytes()
    with pytest.raises(SetupError, match="not empty: it has rows in tickets, trail"):
        await restore(sqlite, backup, moving=True, by="me")
    with pytest.raises(SetupError, match="never replaces"):
        await back_up(sqlite, backup)
    with pytest.raises(SetupError, match="Cannot write"):
        await back_up(sqlite, tmp_path / "no" / "folder")
    assert (await contents(sqlite), backup.read_bytes()) == before
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
