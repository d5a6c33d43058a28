from deskhand.cli.evaluation import html_report
from deskhand.cli.evaluation.dataset import read_dataset
from deskhand.cli.evaluation.report import Report
from deskhand.cli.evaluation.run import RunOptions, run_cases
from deskhand.cli.evaluation.thresholds import Thresholds
from deskhand.infra.settings import Settings
from tests.cli.evaluation.garden import GNOME, GNOMES, HOSE, HOSES, MOWER, case
from tests.features.autonomy.traffic import question


def procedure(**changes):
    return RunOptions(**{"reviewer": True, "learning": True, "seed": None, "wave": 10} | changes)


async def test_autonomy_is_earned_from_the_played_reviews_alone(folder, services, progress):
    cases = [case(n, f"{GNOME} {question(n)}", articles=["gnomes"]) for n in range(60)]
    dataset = read_dataset(folder(articles=[GNOMES, HOSES], cases=cases))
    settings = Settings(max_error=0.4)

    reviewed = await run_cases(dataset, procedure(), settings, services, progress)
    unreviewed = await run_cases(dataset, procedure(reviewer=False), settings, services, progress)

    alone = [result.alone for result in reviewed.results]
    assert (any(alone[:10]), any(alone[-10:])) == (False, True)
    assert reviewed.reviews == alone.count(False)
    assert reviewed.standing.proofs[0].cut
    assert {result.handoff for result in unreviewed.results} == {"not_proved"}
    assert (unreviewed.reviews, unreviewed.standing.proofs) == (0, [])


async def test_a_case_is_scored_before_it_is_learnt_from(folder, services, progress):
    cases = [case(n, MOWER, articles=["hoses"]) for n in range(3)]
    dataset = read_dataset(folder(articles=[GNOMES, HOSES], cases=cases))

    async def knows_a_similar_ticket(**changes):
        run = await run_cases(dataset, procedure(wave=2, **changes), Settings(), services, progress)
        return [bool(result.similar) for result in run.results]

    assert await knows_a_similar_ticket() == [False, False, True]
    assert await knows_a_similar_ticket(learning=False) == [False, False, False]


async def test_the_page_shows_the_gaps_and_keeps_markup_as_text(folder, services, progress):
    cases = [case(n, f"{MOWER} <img src=x> ann{n}@example.com", articles=[]) for n in range(3)]
    cases += [case(9, HOSE, articles=["hoses"])]
    dataset = read_dataset(folder(articles=[GNOMES, HOSES], cases=cases))
    run = await run_cases(dataset, procedure(), Settings(), services, progress)
    report = Report.of(dataset, procedure(), run, Thresholds())

    (gap,) = report.gaps.groups
    assert (gap.size, "mower" in gap.terms) == (3, True)
    html = html_report.render(report)
    assert "example.com" not in html
    assert ("<img" in html, "&lt;img src=x&gt;" in html, "<polyline" in html) == (False, True, True)
