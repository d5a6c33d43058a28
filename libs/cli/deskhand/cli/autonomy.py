"""`deskhand autonomy`."""

from pathlib import Path

from deskhand.cli.database import opened
from deskhand.contracts.ids import ANY_ORDER
from deskhand.features.autonomy.report import (
    AutonomyReport,
    ProofReport,
    StopReport,
    autonomy_report,
)
from deskhand.infra.settings import Autonomy, load_settings

ABOUT_THE_DEMO = (
    "This is the demo: its bound is for its own sample tickets, and says nothing about yours."
)


async def show(*, as_json: bool, data_dir: Path | None) -> None:
    settings = load_settings(data_dir=data_dir)
    async with opened(settings) as database:
        now = await autonomy_report(database, settings)
    if as_json:
        print(now.model_dump_json(indent=2))
        return
    print(headline(now))
    for stop in now.stops:
        print(_stopped(stop))
    if now.hurried_approvals:
        print(f"Recent approvals that were too quick to count: {now.hurried_approvals}.")
    if now.tickets:
        print(
            f"Of the latest {now.tickets:,} tickets, {now.answered_alone:.1%} were answered alone."
        )
    for proof in now.proofs:
        print("", *_lines(proof, now), sep="\n")
    if now.trust:
        print("\nTrust:", ", ".join(f"{agent} {trust:.2f}" for agent, trust in now.trust.items()))


def headline(now: AutonomyReport) -> str:
    return f"{_policy(now)}\n{ABOUT_THE_DEMO}" if now.demo else _policy(now)


def _policy(now: AutonomyReport) -> str:
    if now.autonomy is Autonomy.OFF:
        return "Every draft waits for review (autonomy = off)."
    if now.autonomy is Autonomy.THRESHOLD:
        return "Confident drafts are sent, with no bound on their error (autonomy = threshold)."
    if now.stops:
        which = "some" if now.stops[0].article else "all"
        return f"Complaints have stopped {which} automatic answers, and no error bound is claimed."
    if now.reviews_needed:
        return f"Drafts wait for review. Answering alone needs {now.reviews_needed} more at least."
    return (
        f"Drafts from confidence {now.proofs[0].cut} are sent alone: "
        f"at most {now.proofs[0].error_bound:.1%} are wrong."
    )


def _stopped(stop: StopReport) -> str:
    groups = {None: "Every article", ANY_ORDER: "Answering about orders"}
    what = groups.get(stop.article, f"The article “{stop.article}”")
    return (
        f"{what} is stopped since {stop.since:%Y-%m-%d}, after {stop.complaints} complaints "
        f"about {stop.answers} answers. Reviews without an error that will lift the stop: "
        f"{stop.reviews_needed}."
    )


def _lines(proof: ProofReport, now: AutonomyReport) -> list[str]:
    cut = (
        f"from confidence {proof.cut}"
        if proof.cut
        else f"no: {proof.reviews_needed} more reviews at least"
    )
    bound = f"{proof.error_bound:.1%}, with {now.confidence:.0%} confidence"
    return [
        f"Method         {proof.method}",
        f"Answers alone  {cut}",
        f"Verified       {proof.verified:,}, of which {proof.wrong:,} wrong; "
        f"last on {proof.last_verified_at:%Y-%m-%d}",
        f"Error bound    {bound if proof.error_bound < 1 else 'none'}",
    ]
