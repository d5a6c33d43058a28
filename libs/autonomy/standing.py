"""Where autonomy stands, for the API and the command line."""

from datetime import UTC, datetime

from pydantic import AwareDatetime
from sqlalchemy import select

from deskhand.autonomy.proof import RISK, Proof
from deskhand.autonomy.record import Record
from deskhand.contracts.ids import AFTER_TRIALS
from deskhand.contracts.model import Contract
from deskhand.contracts.vocabulary import Stage
from deskhand.demo.state import holds_demo
from deskhand.settings import Autonomy, Policy
from deskhand.store import Database
from deskhand.store.controls import in_force, load_switches
from deskhand.store.tables.orchestrator import tickets

LATEST_TICKETS = 1_000


class ProofStanding(Contract):
    method: str
    """The agents, versions and models that it holds for."""
    last_verified_at: AwareDatetime
    cut: float | None
    """Drafts with this confidence or more qualify. Null: none does."""
    verified: int
    """Outcomes above the cut, or with none, above the first that is tried."""
    wrong: int
    error_bound: float
    reviews_needed: int
    """Before any draft qualifies, if none of them finds an error."""


class Standing(Contract):
    autonomy: Autonomy
    max_error: float
    confidence: float
    tickets: int
    """How many of the latest 1,000 are completed, or with a person."""
    answered_alone: float
    """The share of those that no person had to see."""
    reviews_needed: int
    """By the method that was verified last."""
    proofs: list[ProofStanding]
    """The one that was verified last comes first."""
    trust: dict[str, float]
    demo: bool = False
    """The database holds the demo, so all this is about the demo's own sample tickets."""


async def standing(database: Database, policy: Policy, record: Record | None = None) -> Standing:
    """A `record` that is kept between calls reads only what is new."""
    earned = await (record or Record(database, policy.max_error)).catch_up()
    now, policy = datetime.now(UTC), in_force(policy, await load_switches(database))
    proofs = [
        _describe(method, last, proof)
        for method, last in earned.last_verified.items()
        if (proof := earned.proof(method, now))
    ]
    proofs.sort(key=lambda proof: proof.last_verified_at, reverse=True)
    latest = select(tickets.c.stage, tickets.c.handoff_reason).where(tickets.c.id > AFTER_TRIALS)
    async with database.read() as connection:
        rows = await connection.execute(latest.order_by(tickets.c.id.desc()).limit(LATEST_TICKETS))
    reasons = [reason for stage, reason in rows if stage in (Stage.COMPLETED, Stage.NEEDS_HUMAN)]
    return Standing(
        autonomy=policy.autonomy,
        max_error=policy.max_error,
        confidence=1 - RISK,
        tickets=len(reasons),
        answered_alone=round(reasons.count(None) / max(1, len(reasons)), 4),
        reviews_needed=(
            proofs[0].reviews_needed if proofs else Proof(policy.max_error).reviews_needed()
        ),
        proofs=proofs,
        trust=earned.trust | policy.arbitration.trust,
        demo=await holds_demo(database),
    )


def _describe(method: str, last: datetime, proof: Proof) -> ProofStanding:
    return ProofStanding(
        method=method,
        last_verified_at=last,
        cut=proof.cut,
        verified=proof.bound.verified,
        wrong=proof.bound.wrong,
        error_bound=round(proof.bound.error, 4),
        reviews_needed=proof.reviews_needed(),
    )
