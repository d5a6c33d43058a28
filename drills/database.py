"""Reads the stored tickets with plain SQL."""

from typing import NamedTuple

import psycopg

from drills.client_log import Json

# A ticket's row stays locked until its writer commits, so `position` follows each ticket's commits.
_RECORD_COMMITS = """
CREATE TABLE drill_commits (position bigserial, ticket text, turn integer, stage text);

CREATE FUNCTION drill_record_commit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO drill_commits (ticket, turn, stage)
    VALUES (NEW.id, (NEW.state::json ->> 'turn')::integer, NEW.stage);
    RETURN NULL;
END $$;

CREATE TRIGGER drill_record_commit AFTER INSERT OR UPDATE ON tickets
FOR EACH ROW EXECUTE FUNCTION drill_record_commit();
"""

_READ = """
SELECT id, stage, state::json -> 'messages', state::json #>> '{context,handoff,reason}', commits
FROM tickets LEFT JOIN (
    SELECT ticket AS id, json_agg(json_build_array(turn, stage) ORDER BY position) AS commits
    FROM drill_commits GROUP BY ticket
) AS recorded USING (id)
WHERE state::json ->> 'expect' IS NULL
"""


class Commit(NamedTuple):
    turn: int
    stage: str


class StoredTicket(NamedTuple):
    stage: str
    messages: list[Json]
    handoff_reason: str | None
    commits: list[Commit]
    """Every state that was committed, oldest first."""


def record_commits(url: str) -> None:
    """From now on, keep the turn and stage of each ticket that is committed."""
    with psycopg.connect(url) as connection:
        connection.execute(_RECORD_COMMITS)


def read_tickets(url: str) -> dict[str, StoredTicket]:
    """Return all tickets but trials by id, as of one moment. Needs `record_commits`."""
    with psycopg.connect(url) as connection:
        return {
            key: StoredTicket(stage, messages, reason, [Commit(*pair) for pair in commits or ()])
            for key, stage, messages, reason, commits in connection.execute(_READ)
        }
