from pathlib import Path

import pytest

from deskhand.infra.settings import SetupError, load_settings

REPLY = {"name": "reply", "skill": "draft_reply", "agent": "reply", "needs": ["find"]}
CHECK = {"name": "check", "skill": "check_draft", "needs": ["reply"]}
FIND = {"name": "find", "skill": "search_articles", "agent": "knowledge"}


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_arguments_win_over_variables_and_variables_over_the_file(monkeypatch):
    Path("deskhand.toml").write_text(
        'data_dir = "file"\nmin_confidence = 0.1\n[kafka]\npartitions = 9\ntopic_prefix = "file"'
    )
    monkeypatch.setenv("DESKHAND_DATA_DIR", "variable")
    monkeypatch.setenv("DESKHAND_KAFKA__TOPIC_PREFIX", "variable")
    monkeypatch.setenv("DESKHAND_MIN_CONFIDENCE", "")
    settings = load_settings(data_dir="argument")
    assert settings.data_dir == Path("argument")
    assert (settings.kafka.topic_prefix, settings.kafka.partitions) == ("variable", 9)
    assert settings.min_confidence == 0.1


def test_autonomy_must_be_earned_by_default_and_in_the_demo():
    assert load_settings().autonomy == load_settings(demo=True).autonomy == "earned"


@pytest.mark.parametrize(
    ("text", "named"),
    [("autonomie = 'off'", "autonomie"), ("autonomy = 'on'", "autonomy"), ("a b", "line 1")],
)
def test_a_mistake_in_the_file_is_named(text, named):
    Path("deskhand.toml").write_text(text)
    with pytest.raises(SetupError, match=named):
        load_settings()


@pytest.mark.parametrize(
    ("plan", "named"),
    [
        ([REPLY], "'find', which is not in the plan"),
        ([FIND | {"skill": "guess"}, REPLY], "unknown skill 'guess'"),
        ([FIND | {"needs": ["reply"]}, REPLY], "wait for each other"),
        ([FIND, FIND, REPLY], "name of its own"),
        ([FIND, REPLY], "a check_draft step"),
        ([FIND], "needs one draft_reply step"),
        ([FIND, FIND | {"name": "loose"}, REPLY, CHECK], "'loose' must come before 'reply'"),
        ([FIND, REPLY, {"name": "check", "skill": "check_draft"}], "must come after 'reply'"),
        ([FIND | {"timeout": 301}, REPLY, CHECK], "longer than the budget of 300 s"),
        ([FIND | {"retries": 4}, REPLY], "retries"),
    ],
)
def test_a_plan_that_cannot_finish_is_refused_at_the_start(plan, named):
    with pytest.raises(SetupError, match=named):
        load_settings(plan=plan)
