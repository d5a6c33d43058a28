"""A report in words and rows, for the terminal and for the page alike."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deskhand.cli.evaluation.metrics import Confusion
from deskhand.cli.evaluation.rates import Rate
from deskhand.cli.evaluation.report import Report
from deskhand.features.search.gaps import Gaps
from deskhand.infra.settings import Autonomy

CUTS_SHOWN = 5


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Sequence[str]]]
    """A cell is a line, or several."""
    figures: Sequence[int] = ()
    """The columns that hold numbers."""


def describe_run(report: Report) -> str:
    procedure = report.procedure
    order = "in file order" if procedure.seed is None else f"shuffled with seed {procedure.seed}"
    learning = "learn" if procedure.learning else "do not learn"
    reviews = f"{report.reviews:,} were reviewed, and the agents {learning} from that"
    return (
        f"{report.cases:,} cases, {order}, in waves of {procedure.wave}, with autonomy "
        f"{report.standing.autonomy}. {reviews if report.reviews else 'None was reviewed'}."
    )


def tables(report: Report) -> list[Table]:
    """Return the report's tables that are not empty."""
    return [table for table in _tables(report) if table.rows]


def gap_table(gaps: Gaps) -> Table:
    return Table(
        f"Knowledge gaps: no article answered {gaps.unanswered:,} of {gaps.tickets:,} tickets",
        ("Tickets", "Key terms", "Examples"),
        [
            (f"{gap.size:,}", ", ".join(gap.terms), [example.summary for example in gap.examples])
            for gap in gaps.groups
        ],
        figures=(0,),
    )


def _tables(report: Report) -> Iterator[Table]:
    yield _quality(report)
    cuts = report.risk_coverage
    yield Table(
        "Had every draft above a cut been sent",
        ("Confidence", "Answered alone", "Wrong", "95% interval"),
        [
            (f"{cut.confidence:.3f}", f"{cut.answered_alone.value:.1%}", *_share(cut.error))
            for cut in cuts[:: -(len(cuts) // CUTS_SHOWN or 1)][::-1]
            if cut.error
        ],
        figures=(0, 1, 2, 3),
    )
    yield Table(
        "Hand-offs",
        ("Reason", "Cases", "Share"),
        [(why, f"{n:,}", f"{n / report.cases:.1%}") for why, n in report.handoffs.items()],
        figures=(1, 2),
    )
    yield _autonomy(report)
    latency, cost = report.latency, report.cost
    yield Table(
        "Time and cost",
        ("Measure", "Value"),
        [
            ("Latency, median", f"{latency.p50:.2f} s"),
            ("Latency, p95", f"{latency.p95:.2f} s"),
            ("Model calls", f"{cost.model_calls:,}"),
            ("Tokens", f"{cost.tokens:,}"),
            ("Cost of 1,000 tickets", f"{1000 * cost.money_per_ticket:,.2f}"),
        ],
        figures=(1,),
    )
    yield _confusions("Worst confusions of intents", report.intent_confusions)
    yield _confusions("Worst confusions of articles", report.article_confusions)
    yield gap_table(report.gaps)
    yield Table(
        "Thresholds",
        ("Option", "Limit", "Measured", "Verdict"),
        [
            (
                check.option,
                f"{check.limit:g}",
                "nothing" if check.value is None else f"{check.value:.4f}",
                "met" if check.passed else "MISSED",
            )
            for check in report.checks
        ],
        figures=(1, 2),
    )


def _quality(report: Report) -> Table:
    intent, last = report.intent, report.growth[-1].answered_alone
    scoped = intent.out_of_scope_recall
    rates = {
        "Intent accuracy": intent.accuracy,
        "Intent accuracy, in scope": scoped and intent.in_scope_accuracy,
        "Out of scope, recall": scoped,
        "Out of scope, precision": scoped and intent.out_of_scope_precision,
        "Articles, recall@1": report.articles.recall_at_1,
        "Articles, recall@5": report.articles.recall_at_5,
        "Similar tickets, recall@1": report.similar.recall_at_1,
        "Similar tickets, recall@5": report.similar.recall_at_5,
        "Cases with a right draft": report.right_drafts,
        "Answered alone": report.automation.answered_alone,
        "Answered alone, at the end": last if last.of < report.cases else None,
        "Wrong, of those answered alone": report.automation.error,
    }
    return Table(
        "Quality",
        ("Measure", "Share", "95% interval", "Cases"),
        [(name, *_share(r), f"{r.count:,} of {r.of:,}") for name, r in rates.items() if r],
        figures=(1, 2, 3),
    )


def _autonomy(report: Report) -> Table:
    standing = report.standing
    proof = next(iter(standing.proofs), None)
    rows = [("Error allowed", f"{standing.max_error:.1%}")]
    if proof:
        rows += [
            ("Answers alone from confidence", f"{proof.cut:g}" if proof.cut else "not proved"),
            ("Verified outcomes", f"{proof.verified:,}"),
            ("Wrong among them", f"{proof.wrong:,}"),
            (f"Error bound, {standing.confidence:.0%} sure", f"{proof.error_bound:.1%}"),
        ]
    rows.append(("Reviews still needed, at least", f"{standing.reviews_needed:,}"))
    is_earned = standing.autonomy is Autonomy.EARNED
    return Table(
        "Autonomy at the end", ("Measure", "Value"), rows if is_earned else (), figures=(1,)
    )


def _confusions(title: str, confusions: Sequence[Confusion]) -> Table:
    return Table(
        title,
        ("Cases", "Expected", "Given", "Example"),
        [
            (f"{c.count:,}", c.expected or "(none)", c.given or "(none)", c.example)
            for c in confusions
        ],
        figures=(0,),
    )


def _share(rate: Rate) -> tuple[str, str]:
    return f"{rate.value:.1%}", f"{rate.low:.1%} to {rate.high:.1%}"
