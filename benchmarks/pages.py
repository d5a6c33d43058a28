"""Times every console page and list call, with 2,000 tickets stored and with 100 times as many."""

import argparse
import re
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import httpx
import sqlalchemy as sql

from benchmarks.driver import KEY
from benchmarks.systems import servers
from deploy.native import Stack
from deskhand.contracts.ids import derive_id
from deskhand.infra.store.tables.columns import Key, UtcDateTime
from deskhand.infra.store.tables.orchestrator import tickets, trail
from deskhand.infra.store.tables.review import review_queue, review_terms
from deskhand_review.queue.search_terms import terms_of

FEW = 2_000
MOST_RATIO = 2
INTENT_LENGTH = 12
ADMIN = {"name": "admin", "password": "only for this benchmark"}
QUESTIONS = ("Where is my parcel?", "I want a refund for the broken kettle.", "我的发票什么时候开?")
DECISIONS = (
    {"decision": "approve"},
    {"decision": "edit", "reply": "It is on its way."},
    {"decision": "ask", "reply": "Which order is it?"},
    {"decision": "close"},
)

CONSOLE = """
    queue  queue?view=unclaimed  queue?view=mine  queue?view=overdue  queue?q=parcel
    queue?q=absent  queue?q=parcel+kettle  queue?reason={reason}  queue?intent={intent}
    queue?q=parcel&reason={reason}&intent={intent}  next
    tickets  tickets?status=resolved  tickets?q={customer}  tickets?before={middle}
    tickets/{waiting}  tickets/{waiting}/trail  tickets/{waiting}/intents
    tickets/{waiting}/articles?q=parcel
    articles  articles?q=parcel  articles/new?ticket={waiting}  articles/edit?id=article
    articles/upload  try  agents  dead-letters  rollouts  accounts  accounts/keys  accounts/audit
    password  login  dashboard?period=24h  dashboard?period=90d
"""
TICKET_LISTS = """
    cursor={middle}  status=resolved  stage=needs_human  intent={intent}  handoff_reason={reason}
    customer_id={customer}  stage=needs_human&intent={intent}  status=resolved&stage=needs_human
"""

copies = sql.Table(
    "copies",
    sql.MetaData(),
    sql.Column("id", Key, primary_key=True),
    sql.Column("model", Key),
    sql.Column("customer", Key),
    sql.Column("since", UtcDateTime),
    prefixes=["TEMPORARY"],
)


class Store(NamedTuple):
    client: httpx.Client
    values: dict[str, str]
    """For the braces in a path."""

    def get(self, path: str) -> httpx.Response:
        response = self.client.get(path.format(**self.values))
        return response if response.is_redirect else response.raise_for_status()

    def milliseconds(self, path: str) -> float:
        began = time.perf_counter()
        self.get(path)
        return 1000 * (time.perf_counter() - began)


def make_sample_tickets(client: httpx.Client) -> list[dict[str, Any]]:
    """Make tickets for each question: one answered alone, one per decision, and three waiting."""

    def call(method: str, path: str, body: object) -> Any:
        return client.request(method, f"/v1/{path}?wait=60", json=body).raise_for_status().json()

    def ask(times: int) -> list[dict[str, Any]]:
        bodies = (
            {"body": text, "customer_id": f"model-{time.time_ns()}"} for text in QUESTIONS * times
        )
        return [call("POST", "tickets", body) for body in bodies]

    call("POST", "users", {**ADMIN, "role": "admin"})
    call("PUT", "articles/article", {"title": "Parcels", "body": "A parcel takes three days."})
    models = ask(1)
    call("PUT", "switches/autonomy-off", {"on": True})
    while ask(1)[-1]["stage"] != "needs_human":
        time.sleep(0.5)
    for decision in DECISIONS:
        models += [call("POST", f"tickets/{each['id']}/review", decision) for each in ask(1)]
    models += ask(3)
    while "review_queued" not in client.get(f"/v1/tickets/{models[-1]['id']}/trail").text:
        time.sleep(0.1)
    return models


def copy_id(age: int) -> str:
    """Return the id of a copy. Ids begin with their time, and so these come before any new one."""
    return f"05{2**40 - age:012x}{derive_id(age)[:18]}"


def fill(url: str, models: list[str], count: int) -> None:
    now, engine = datetime.now(UTC), sql.create_engine(url)
    rows = [
        {
            "id": copy_id(age),
            "model": models[age % len(models)],
            "customer": f"customer-{age // 3}",
            "since": now - timedelta(minutes=age),
        }
        for age in reversed(range(count))
    ]
    state = sql.func.replace(tickets.c.state, copies.c.model, copies.c.id)
    state = sql.func.replace(state, tickets.c.customer_id, copies.c.customer)
    envelope = sql.func.replace(trail.c.envelope, copies.c.model, copies.c.id)
    openings = sql.select(trail.c.msg_id).where(trail.c.envelope.contains('"customer_wrote"'))
    with engine.begin() as connection:
        if engine.name == "sqlite":
            connection.exec_driver_sql("PRAGMA journal_mode = OFF")
            connection.exec_driver_sql("PRAGMA cache_size = -500000")
        _shorten_intents(connection)
        copies.create(connection)
        connection.execute(copies.insert(), rows)
        opens = trail.c.msg_id.in_(connection.scalars(openings).all())
        new = copies.c.id > copy_id(FEW)
        for statement in (
            _copy(tickets.c.id, state=state, customer_id=copies.c.customer),
            _copy(trail.c.conversation_id, ~new, opens, envelope=envelope),
            _copy(trail.c.conversation_id, new, envelope=envelope),
            _copy(review_queue.c.ticket_id, waiting_since=copies.c.since),
            _copy(review_terms.c.ticket_id, waiting_since=copies.c.since),
        ):
            connection.execute(statement)
    if engine.name == "postgresql":  # as autovacuum would have done by now
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")
            connection.exec_driver_sql("CHECKPOINT")
    engine.dispose()


def _shorten_intents(connection: sql.Connection) -> None:
    """Shorten the trivial agent's labels, which are longer than a filter takes."""
    for long in set(connection.scalars(sql.select(tickets.c.intent))):
        short = long[:INTENT_LENGTH]
        [old], [new] = (terms_of("", None, intent, most=0) for intent in (long, short))
        renamed = {"intent": short, "state": sql.func.replace(tickets.c.state, long, short)}
        connection.execute(tickets.update().where(tickets.c.intent == long).values(renamed))
        connection.execute(review_terms.update().where(review_terms.c.term == old).values(term=new))


def _copy(key: sql.Column[str], *where: sql.ColumnElement[bool], **changed: Any) -> sql.Insert:
    """Return the statement that repeats the samples' rows in the table of `key` for each copy."""
    changed[key.name] = copies.c.id
    values = sql.select(*(changed.get(column.name, column) for column in key.table.c))
    rows = values.join_from(copies, key.table, key == copies.c.model).where(*where)
    return key.table.insert().from_select(key.table.c.keys(), rows)


@contextmanager
def _serving(folder: str, postgres: str | None) -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "benchmarks.embedded", folder]
    with servers(
        command, {"DESKHAND_DATABASE_URL": postgres} if postgres else {}, processes=1
    ) as system:
        headers = {"Authorization": f"Bearer {KEY}"}
        with httpx.Client(base_url=system.urls[0], headers=headers, timeout=90) as client:
            yield client


@contextmanager
def store_of(count: int, stack: Stack | None) -> Iterator[Store]:
    postgres = _new_database(stack, f"pages_{time.time_ns()}") if stack else None
    with TemporaryDirectory() as folder:
        with _serving(folder, postgres) as client:
            models = make_sample_tickets(client)
        url = _with_driver(postgres) if postgres else f"sqlite:///{folder}/deskhand.db"
        fill(url, [model["id"] for model in models], count)
        waiting = models[-len(QUESTIONS)]
        values = {
            "waiting": waiting["id"],
            "intent": waiting["intent"]["label"][:INTENT_LENGTH],
            "reason": waiting["handoff_reason"],
            "customer": f"customer-{count // 6}",
            "middle": copy_id(count // 2),
        }
        with _serving(folder, postgres) as client:
            assert client.post("/console/login", data=ADMIN).is_redirect
            yield Store(client, values)


def _new_database(stack: Stack, name: str) -> str:
    engine = sql.create_engine(_with_driver(stack.database_url), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    engine.dispose()
    return f"{stack.database_url.rpartition('/')[0]}/{name}"


def _with_driver(url: str) -> str:
    return f"postgresql+psycopg:{url.partition(':')[2]}"


def paths(store: Store) -> list[str]:
    """Return the paths to time. The API's come from its description, so none is forgotten."""
    described = store.get("/openapi.json").json()["paths"]
    return [
        *(
            path
            for path, calls in described.items()
            if "get" in calls and re.fullmatch("/v1/[^{]+", path)
        ),
        *(f"/v1/tickets?{query}" for query in TICKET_LISTS.split()),
        *(f"/console/{page}" for page in CONSOLE.split()),
    ]


def ratio_for(path: str, stores: list[Store], rounds: int) -> float:
    """Time a path on each store, print its row, and return the ratio.

    A first round warms up, and for the dashboard lasts until it has its gaps.
    """
    for store in stores:
        while "Reading the latest tickets" in store.get(path).text:
            time.sleep(1)
    times = [[store.milliseconds(path) for store in stores] for _ in range(rounds)]
    few, many = map(statistics.median, zip(*times, strict=True))
    print(f"| `{path}` | {few:.1f} | {many:.1f} | {many / few:.2f} |", flush=True)
    return float(many / few)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pages", description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    parser.add_argument("--tickets", type=int, default=100 * FEW, help="in the fuller store")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with ExitStack() as running:
        if stack := running.enter_context(Stack()) if options.postgres else None:
            stack.start("postgres")
        stores = [running.enter_context(store_of(count, stack)) for count in (FEW, options.tickets)]
        print(
            f"| Page | {FEW:,} tickets, ms | {options.tickets:,}, ms | Ratio |\n|---|--:|--:|--:|"
        )
        ratios = {path: ratio_for(path, stores, options.rounds) for path in paths(stores[0])}
    worst = max(ratios, key=lambda path: ratios[path])
    print(f"\nThe highest ratio is {ratios[worst]:.2f}, for {worst}.")
    sys.exit(ratios[worst] > MOST_RATIO)


if __name__ == "__main__":
    main()
