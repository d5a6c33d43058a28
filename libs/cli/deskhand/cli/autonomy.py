"""`deskhand autonomy`."""

from pathlib import Path

from deskhand.cli.database import migrated_database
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
    async with migrated_database(settings) as database:
        report = await autonomy_report(database, settings)
    if as_json:
        print(report.model_dump_json(indent=2))
        return
    print(headline(report))
    for stop in report.stops:
        print(_stopped(stop))
    if report.hurried_approvals:
        print(f"Recent approvals that were too quick to count: {report.hurried_approvals}.")
    if report.tickets:
        print(
            f"Of the latest {report.tickets:,} tickets, "
            f"{report.answered_alone:.1%} were answered alone."
        )
    for proof in report.proofs:
        print("", *_lines(proof, report), sep="\n")
    if report.trust:
        print(
            "\nTrust:", ", ".join(f"{agent} {trust:.2f}" for agent, trust in report.trust.items())
        )


def headline(report: AutonomyReport) -> str:
    """Return a sentence or two on what is sent without review."""
    return f"{_policy(report)}\n{ABOUT_THE_DEMO}" if report.demo else _policy(report)


def _policy(report: AutonomyReport) -> str:
    if report.autonomy is Autonomy.OFF:
        return "Every draft waits for review (autonomy = off)."
    if report.autonomy is Autonomy.THRESHOLD:
        return "Confident drafts are sent, with no bound on their error (autonomy = threshold)."
    if report.stops:
        which = "some" if report.stops[0].article else "all"
        return f"Complaints have stopped {which} automatic answers, and no error bound is claimed."
    if report.reviews_needed:
        return (
            f"Drafts wait for review. Answering alone needs {report.reviews_needed} more at least."
        )
    return (
        f"Drafts from confidence {report.proofs[0].cut} are sent alone: "
        f"at most {report.proofs[0].error_bound:.1%} are wrong."
    )


def _stopped(stop: StopReport) -> str:
    groups = {None: "Every article", ANY_ORDER: "Answering about orders"}
    what = groups.get(stop.article, f"The article “{stop.article}”")
    return (
        f"{what} is stopped since {stop.since:%Y-%m-%d}, after {stop.complaints} complaints "
        f"about {stop.answers} answers. Reviews without an error that will lift the stop: "
        f"{stop.reviews_needed}."
    )


def _lines(proof: ProofReport, report: AutonomyReport) -> list[str]:
    cut = (
        f"from confidence {proof.cut}"
        if proof.cut
        else f"no: {proof.reviews_needed} more reviews at least"
    )
    bound = f"{proof.error_bound:.1%}, with {report.confidence:.0%} confidence"
    return [
        f"Method         {proof.method}",
        f"Answers alone  {cut}",
        f"Verified       {proof.verified:,}, of which {proof.wrong:,} wrong; "
        f"last on {proof.last_verified_at:%Y-%m-%d}",
        f"Error bound    {bound if proof.error_bound < 1 else 'none'}",
    ]
