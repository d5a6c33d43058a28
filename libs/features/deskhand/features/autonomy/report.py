"""Reports the state of autonomy, for the API, the console and the command line."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import AwareDatetime
from sqlalchemy import select

from deskhand.contracts.base import Contract
from deskhand.contracts.documents import Article
from deskhand.contracts.enums import Stage
from deskhand.contracts.ids import AFTER_TRIALS
from deskhand.features.autonomy.proof import RISK, Proof
from deskhand.features.autonomy.state import AutonomyState
from deskhand.features.autonomy.verdict_store import VerdictStore
from deskhand.features.demo.state import holds_demo
from deskhand.infra.settings import Autonomy, Policy
from deskhand.infra.store import Database
from deskhand.infra.store.controls import apply_switches, load_switches
from deskhand.infra.store.tables.content import documents
from deskhand.infra.store.tables.orchestrator import tickets

LATEST_TICKETS = 1_000


class ProofReport(Contract):
    method: str
    """The agents, versions and models that it holds for."""
    last_verified_at: AwareDatetime
    cut: float | None
    """Drafts with this confidence or more qualify. Null: none does."""
    verified: int
    """Distinct outcomes above the cut, or with none, above the first that is tried."""
    wrong: int
    error_bound: float
    """It is 1, which claims nothing, while there is a stop."""
    reviews_needed: int
    """Before any draft qualifies, if none of them finds an error."""


class StopReport(Contract):
    article: str | None
    """`order:*`: the answers about orders. Null: all answers that need a proof."""
    since: AwareDatetime
    complaints: int
    answers: int
    """The automatic answers among which those complaints arose."""
    reviews_needed: int
    """Of the stopped drafts, in a row and without an error, to lift the stop."""


class AutonomyReport(Contract):
    autonomy: Autonomy
    max_error: float
    confidence: float
    tickets: int
    """How many of the latest 1,000 are completed, or with a person."""
    answered_alone: float
    """The share of those that no person had to see."""
    reviews_needed: int
    """By the method that was verified last."""
    proofs: list[ProofReport]
    """The one that was verified last comes first."""
    stops: list[StopReport]
    """What customers' complaints have stopped."""
    hurried_approvals: int
    """Of the latest 100 reviews, the approvals that were too quick to count."""
    trust: dict[str, float]
    demo: bool = False
    """The database holds the demo, so all this is about the demo's own sample tickets."""


async def autonomy_report(
    database: Database, policy: Policy, record: VerdictStore | None = None
) -> AutonomyReport:
    """Build the report. A `record` that is kept between calls reads only what is new."""
    state = await (record or VerdictStore(database, policy.max_error)).catch_up()
    now, policy = datetime.now(UTC), apply_switches(policy, await load_switches(database))
    stops = [] if policy.autonomy is Autonomy.THRESHOLD else await _stops(database, state)
    proofs = [
        _describe(method, last, proof, stops)
        for method, last in state.last_verified.items()
        if (proof := state.proof(method, now))
    ]
    proofs.sort(key=lambda proof: proof.last_verified_at, reverse=True)
    latest = select(tickets.c.stage, tickets.c.handoff_reason).where(tickets.c.id > AFTER_TRIALS)
    async with database.read() as connection:
        rows = await connection.execute(latest.order_by(tickets.c.id.desc()).limit(LATEST_TICKETS))
    reasons = [reason for stage, reason in rows if stage in (Stage.COMPLETED, Stage.NEEDS_HUMAN)]
    return AutonomyReport(
        autonomy=policy.autonomy,
        max_error=policy.max_error,
        confidence=1 - RISK,
        tickets=len(reasons),
        answered_alone=round(reasons.count(None) / max(1, len(reasons)), 4),
        reviews_needed=(
            proofs[0].reviews_needed if proofs else Proof(policy.max_error).reviews_needed()
        ),
        proofs=proofs,
        stops=stops,
        hurried_approvals=sum(state.hurried),
        trust=state.trust | policy.arbitration.trust,
        demo=await holds_demo(database),
    )


async def _stops(database: Database, state: AutonomyState) -> list[StopReport]:
    """List the stops, that of all answers first. A deleted article's no longer matters."""
    stops = sorted(state.complaints.stops.values(), key=lambda stop: stop.article or "")
    query = select(documents.c.id).where(
        documents.c.collection == Article.collection,
        database.among(documents.c.id, [stop.article for stop in stops if stop.article]),
        documents.c.content.is_(None),
    )
    async with database.read() as connection:
        deleted = set(await connection.scalars(query))
    return [
        StopReport.model_validate(stop, from_attributes=True)
        for stop in stops
        if stop.article not in deleted
    ]


def _describe(
    method: str, last: datetime, proof: Proof, stops: Sequence[StopReport]
) -> ProofReport:
    to_lift_all = sum(stop.reviews_needed for stop in stops if stop.article is None)
    return ProofReport(
        method=method,
        last_verified_at=last,
        cut=None if to_lift_all else proof.cut,
        verified=proof.bound.verified,
        wrong=proof.bound.wrong,
        error_bound=1 if stops else round(proof.bound.error, 4),
        reviews_needed=max(to_lift_all, proof.reviews_needed()),
    )
