"""Measures throughput with many tickets stored, beside that of an empty system."""

import argparse

import psycopg

from benchmarks import systems
from benchmarks.__main__ import CROWD
from benchmarks.comparison import Contender, Schedule, compare
from benchmarks.driver import measure
from benchmarks.traffic import DigestTraffic
from deskhand.infra.store.tables.orchestrator import tickets

# Ids begin with their time, and so these come before any new one.
_COPY = "'05' || lpad(to_hex(n), 12, '0') || left(md5(n::text), 18)"
_FROM = "FROM generate_series(1, %(copies)s) n"
_VALUES = {"id": _COPY, "customer_id": "md5(n::text)"}


def fill(database_url: str, copies: int) -> None:
    """Fill the database with copies of one finished ticket and of its whole trail."""
    columns = tickets.c.keys()
    values = ", ".join(_VALUES.get(name, name) for name in columns)
    with psycopg.connect(database_url, autocommit=True) as connection:
        [(model,)] = connection.execute("SELECT min(id) FROM tickets WHERE stage = 'completed'")
        for statement in (
            f"INSERT INTO tickets ({', '.join(columns)}) "
            f"SELECT {values} {_FROM}, tickets WHERE id = %(model)s",
            f"INSERT INTO trail (conversation_id, msg_id, envelope) "
            f"SELECT {_COPY}, msg_id, envelope {_FROM}, trail WHERE conversation_id = %(model)s",
        ):
            connection.execute(statement, {"copies": copies, "model": model})
        connection.execute("VACUUM ANALYZE")
        connection.execute("CHECKPOINT")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stored", description=__doc__)
    parser.add_argument("--tickets", type=int, default=1_000_000, help="each takes about 28 kB")
    copies = parser.parse_args().tickets
    with systems.distributed() as (stack, full):
        measure(full.urls, DigestTraffic(), lanes=1, seconds=1)
        fill(stack.database_url, copies)
        with systems.distributed() as (_, empty):
            each = {"Empty": Contender(empty, CROWD), "Full": Contender(full, CROWD)}
            medians = compare(f"{copies:,} tickets stored", each, DigestTraffic(), Schedule(5, 15))
    print(f"\n{medians['Full'].tickets_per_second / medians['Empty'].tickets_per_second:.2f}x")


if __name__ == "__main__":
    main()
