import pytest

from deskhand.cli.evaluation.dataset import read_dataset
from deskhand.features.importer import BadFile
from tests.cli.evaluation.garden import GNOME, GNOMES, HOSE, case


def test_a_sound_folder_needs_no_history_and_raises_no_doubt(folder):
    dataset = read_dataset(folder(articles=[GNOMES], cases=[case(1, GNOME, articles=["gnomes"])]))
    assert (len(dataset.cases), dataset.history, list(dataset.warnings())) == (1, (), [])


def test_leaked_cases_and_expectations_that_nothing_could_meet_are_named(folder):
    history = [{"id": "h", "body": f" {GNOME.upper()}", "intent": "gnome"}]
    cases = [case(1, GNOME, intent="gnome"), case(2, HOSE, intent="hose", articles=["hoses"])]
    leak, intent, article = read_dataset(folder(history=history, cases=cases)).warnings()
    assert "also in the history" in leak
    assert leak.endswith("1 of 2, such as 'c1'.")
    assert "intent" in intent
    assert article.endswith("'c2'.")


def test_a_case_that_repeats_another_is_named(folder):
    cases = [case(number, GNOME, articles=["gnomes"]) for number in (1, 2)]
    [repeat] = read_dataset(folder(articles=[GNOMES], cases=cases)).warnings()
    assert repeat.endswith("1 of 2, such as 'c2'.")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"articles": [GNOMES]}, "has no cases.jsonl"),
        ({"cases": [{"id": "c", "body": "Hello"}]}, "A case looks like"),
        ({"cases": []}, "cases.jsonl"),
        ({"cases": [{"id": "c", "body": "Hello", "expect": {"intnet": "a"}}]}, "intnet"),
        ({"cases": [case(1, "long " * 70_000)]}, "case 'c1': body"),
        ({"cases": [case(1, GNOME)], "articles": [{"id": "a"}]}, "articles.jsonl"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(folder, files, cause):
    with pytest.raises(BadFile, match=cause):
        read_dataset(folder(**files))


def test_a_file_is_not_taken_for_a_folder(folder):
    with pytest.raises(BadFile, match="is not a folder"):
        read_dataset(folder(cases=[case(1, GNOME)]) / "cases.jsonl")
