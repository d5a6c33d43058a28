import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from pydantic_core import to_json
from sqlalchemy import insert, update

from deskhand.contracts import payloads
from deskhand.contracts.documents import PastTicket
from deskhand.contracts.facts import Draft, Handoff, Inquiry, Rejection, Reply
from deskhand.contracts.ids import trial_id
from deskhand.contracts.ticket import Context, Proposal
from deskhand.features.autonomy.findings import Finding, Findings
from deskhand.features.controls.dead_letter_store import DeadLetter, DeadLetters
from deskhand.features.controls.document_editor import DocumentEditor
from deskhand.features.data_care import eraser
from deskhand.features.data_care.eraser import Eraser
from deskhand.features.data_care.erasure_requests import Erasures, NewErasure
from deskhand.features.shop.action_journal import ActionJournal, JournalEntry
from deskhand.infra.settings import Settings
from deskhand.infra.store import StoreUnavailable
from deskhand.infra.store.documents import CachedVectors, Collection
from deskhand.infra.store.fitted_models import StoredFit, store_fit
from deskhand.infra.store.tables.deliveries import deliveries
from deskhand.infra.store.tables.erasures import erasures
from deskhand.infra.store.tables.orchestrator import tickets
from deskhand.infra.store.tickets import load_tickets, load_trails
from tests import builders
from tests.builders import NOON
from tests.features.data_care.searching import contents, files_with, tables_with
from tests.features.data_care.stored import change, store_intake, store_message, store_ticket

PAST = PastTicket(id="7", body="Zorblat?", resolution="Zorblat!", customer_id="ann")


async def request(database, customer_id="ann"):
    return await Erasures(database).request(NewErasure(customer_id=customer_id), by="admin")


async def passes(database, count=4):
    """Whether the erasure is finished after that many, with no wait between them."""
    for _ in range(count):
        await change(database, update(erasures).values(due_at=datetime.now(UTC)))
        await Eraser(database, Settings()).run_due()
    [erasure] = await Erasures(database).page(before=None, limit=2)
    return erasure.finished_at is not None


async def store_quoting(database, **state):
    """Bo's ticket, whose draft from `PAST` was rejected. An article has that same id."""
    evidence = builders.candidate("7", source="history", text="Zorblat!", title="Zorblat?")
    draft = Draft(text="Zorblat!", citations=("7",), language="en")
    rejection = Rejection(text=draft.text, reasons=("“Zorblat” is rude",))
    unsent = Reply(text=draft.text, citations=draft.citations, automatic=False)
    plain = {"minor": False, "intent": None}
    similar = builders.found(payloads.SimilarFound, evidence)
    context = Context(
        articles=similar.hits,
        similar=similar.hits,
        proposals=(Proposal(agent="history", candidate=evidence),),
        draft=draft,
        rejections=(rejection,),
        handoff=Handoff(reason="draft_rejected", detail=rejection.reasons[0]),
    )
    ticket = await store_ticket(database, "Hello", "bo", context=context, **state)
    for sender, payload in (
        ("history", similar),
        ("gateway", payloads.ReviewerDecided(round=0, decision="approve", reply=unsent, **plain)),
        (
            "orchestrator",
            payloads.CheckDraft(
                inquiry=Inquiry(text="Hello", customer_id="bo"), evidence=evidence, draft=draft
            ),
        ),
        ("compliance", payloads.DraftRejected(reasons=rejection.reasons)),
    ):
        await store_message(
            database, builders.envelope(payload, sender=sender, conversation_id=ticket.id)
        )
    event = {"id": ticket.id, "ticket_id": ticket.id, "destination": "crm", "type": "", "state": ""}
    event |= {"attempts": 0, "created_at": NOON, "arrived": False}
    body = to_json({"data": {"draft": draft, "handoff": context.handoff}}).decode()
    await change(database, insert(deliveries).values(body=body, **event))
    return ticket


async def test_a_quotation_is_struck_once_its_ticket_is_at_rest(database):
    history = Collection(database, PastTicket)
    await history.put([PAST])
    await DocumentEditor(database).delete(PastTicket, PAST.id, by="test")  # long before the erasure
    ticket = await store_quoting(database, status="processing", stage="plan_generated")
    await change(database, update(tickets).values(due_at=NOON))
    await request(database)
    assert not await passes(database)
    assert (await load_tickets(database, [ticket.id]))[ticket.id] == (ticket, 1)

    await change(
        database, update(tickets).values(stage="needs_human", updated_at=datetime.now(UTC))
    )
    assert await passes(database)
    assert await tables_with(database, "zorblat") == set()
    state, version = (await load_tickets(database, [ticket.id]))[ticket.id]
    assert (state.context.similar, state.context.draft, version) == ((), None, 2)
    assert (state.context.articles, state.messages) == (ticket.context.articles, ticket.messages)
    assert len(await load_trails(database, [ticket.id])) == 5


async def test_tickets_that_are_rewritten_together_keep_their_own_rows(database):
    await Collection(database, PastTicket).put([PAST])
    resting = [await store_quoting(database) for _ in range(2)]
    busy = await store_quoting(database, status="processing", stage="plan_generated")
    await request(database)
    await passes(database, 1)
    stored = await load_tickets(database, [ticket.id for ticket in (*resting, busy)])
    assert stored.pop(busy.id) == (busy, 1)
    for key, (state, version) in stored.items():
        assert (state.id, state.context.similar, version) == (key, (), 2)
        trail = await load_trails(database, [key])
        assert {message.conversation_id for message in trail} == {key}
        assert "Zorblat" not in str(trail)


async def test_only_that_customer_is_erased_also_from_intake(database):
    for customer in ("a%n", "A%N", "ann"):
        await store_ticket(database, f"stored {customer.encode().hex()}", customer)
        wrote = builders.wrote(
            f'waiting {customer.encode().hex()} "customer_id":"a%n"', None, customer
        )
        await store_intake(database, builders.envelope(wrote))
    assert (await request(database, "a%n")).tickets == 2
    assert await passes(database)
    left = await contents(database)
    assert [len(left[name]) for name in ("tickets", "trail", "intake")] == [2, 2, 2]
    assert await tables_with(database, b"a%n".hex()) == set()


@pytest.mark.slow
async def test_it_goes_on_after_a_crash_between_two_batches(sqlite, monkeypatch):
    for _ in range(3):
        await store_ticket(sqlite, "Zorblat")
    await request(sqlite)
    remove, lives = eraser.remove_tickets, [True, False]

    async def dying(*arguments):
        removed = await remove(*arguments)
        if lives and not lives.pop(0):
            raise StoreUnavailable
        return removed

    monkeypatch.setattr(eraser, "BATCH", 1)
    monkeypatch.setattr(eraser, "remove_tickets", dying)
    with pytest.raises(StoreUnavailable):
        await passes(sqlite)
    assert len((await contents(sqlite))["tickets"]) == 2
    assert await passes(sqlite)
    assert await tables_with(sqlite, "zorblat", '"ann"') == set()


async def test_a_stored_model_goes_with_an_example(sqlite):
    await Collection(sqlite, PastTicket).put([PAST])
    await store_fit(sqlite, "intent", StoredFit("digest", b"zorblat"), revision=1)
    assert "fits" in await tables_with(sqlite, "zorblat")
    await request(sqlite)
    assert await passes(sqlite)
    assert await tables_with(sqlite, "zorblat") == set()


@pytest.mark.slow
async def test_what_arrives_late_is_removed_and_a_new_ticket_is_not(sqlite):
    history, ticket = Collection(sqlite, PastTicket), await store_ticket(sqlite)
    await history.put([PAST])
    await request(sqlite)
    assert await passes(sqlite)

    late = {"ticket_id": ticket.id, "summary": "Zorblat", "reasons": ("No",), "found_at": NOON}
    await Findings(sqlite).add([Finding(id=f"{ticket.id}-ff", **late)])
    await history.cache_vectors({PAST.id: CachedVectors("zorblat", b"")})
    await history.put([PAST.model_copy(update={"id": f"reviewed:{ticket.id}:1"})])
    await DeadLetters(sqlite).add([DeadLetter("1", NOON, "intent", ticket.id, b"Zorblat", "", "")])
    assert await tables_with(sqlite, "zorblat") == {"findings", "vectors", "documents"}
    action = builders.refund(builders.order())
    times = {"tried_at": NOON, "updated_at": NOON, "idempotency_key": "k", "version": 1}
    intention = JournalEntry(
        id=action.key, action=action, state="pending", ticket_id=ticket.id, **times
    )
    assert not await ActionJournal(sqlite).write(intention)
    new = await store_ticket(sqlite, "I am back")
    trial = {"conversation_id": trial_id(1)}
    await store_ticket(sqlite, "Zorblat", at=datetime.now(UTC), first=trial)

    await change(sqlite, update(erasures).values(requested_at=datetime.now(UTC) - timedelta(2)))
    assert await passes(sqlite, 2)
    assert await tables_with(sqlite, "zorblat") == set()
    left = await contents(sqlite)
    assert [row.id for row in left["tickets"]] == [new.id]
    assert (left["erased_tickets"], left["erasures"][0].due_at) == ([], None)


@pytest.mark.slow
async def test_it_is_not_finished_while_a_reader_holds_the_old_pages(sqlite, tmp_path, monkeypatch):
    monkeypatch.setattr("deskhand.features.data_care.vacuum.BUSY_TIMEOUT_MILLISECONDS", 10)
    await store_ticket(sqlite, "Zorblat")
    with closing(sqlite3.connect(tmp_path / "deskhand.db")) as reader:
        reader.executescript(  # as a program without secure_delete leaves its free pages
            "PRAGMA secure_delete = OFF; CREATE TABLE old AS SELECT * FROM trail; DROP TABLE old;"
        )
        reader.execute("BEGIN").execute("SELECT count(*) FROM trail").fetchall()
        await request(sqlite)
        assert not await passes(sqlite)
    assert await passes(sqlite, 1)
    assert files_with(tmp_path, "zorblat") == set()
