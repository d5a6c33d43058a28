"""A report as one HTML page that loads nothing else. All text is escaped, and no script runs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from deskhand.cli.evaluation.rates import Rate
from deskhand.cli.evaluation.report import Report
from deskhand.cli.evaluation.report_tables import describe_run, tables

_TEMPLATES = Environment(
    loader=PackageLoader("deskhand.cli.evaluation"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Series(NamedTuple):
    name: str
    points: Sequence[tuple[float, Rate]]
    """The first of a pair runs from 0 to 1, across the plot."""


class Plot(NamedTuple):
    title: str
    caption: str
    across: str
    ticks: Sequence[str]
    top: float
    series: Sequence[Series]


def render(report: Report) -> str:
    return _TEMPLATES.get_template("report.html").render(
        report=report,
        setting=describe_run(report),
        plots=list(_plots(report)),
        tables=tables(report),
    )


def _plots(report: Report) -> Iterator[Plot]:
    quarters = [part / 4 for part in range(5)]
    if len(report.growth) > 1:
        segments = [
            ((segment.until - segment.answered_alone.of / 2) / report.cases, segment)
            for segment in report.growth
        ]
        yield Plot(
            "Autonomy as cases arrive",
            "Each point is a stretch of cases. Shading is the 95% interval.",
            "Cases so far",
            [f"{report.cases * share:,.0f}" for share in quarters],
            1,
            [
                Series("Answered alone", [(x, s.answered_alone) for x, s in segments]),
                Series("Wrong, of those", [(x, s.error) for x, s in segments if s.error]),
            ],
        )
    if curve := [(c.answered_alone.value, c.error) for c in report.risk_coverage if c.error]:
        alone, error = report.automation.answered_alone, report.automation.error
        real = [(alone.value, error)] if error else []
        worst = max(rate.high for _, rate in (curve[-1], *real))
        yield Plot(
            "Error against automation",
            "With hindsight: had every draft above some confidence been sent.",
            "Answered alone",
            [f"{share:.0%}" for share in quarters],
            next(top for top in (0.04, 0.08, 0.12, 0.2, 0.4, 0.6, 1) if top >= worst),
            [Series("This run", real), Series("Wrong, at each cut", curve)],
        )
