"""What the trail page makes of tickets that the real state machine has worked on."""

import pytest

from deskhand.contracts.payloads import Failed
from deskhand_review.reviewer.outcome_summary import outcome_summary
from deskhand_review.reviewer.trail_view import sequence_diagram, trail_rows
from deskhand_review.web.translation import Translator
from tests.builders import candidate
from tests.orchestrator.life import Life


class Recorded(Life):
    def __init__(self, **policy):
        self.trail = []
        super().__init__(**policy)

    def apply(self, event):
        published = super().apply(event)
        self.trail += [message for message in (event, *published) if hasattr(message, "payload")]
        return published

    def outcome_summary(self, language="en"):
        return " ".join(outcome_summary(self.ticket, self.trail, Translator(language)))


def test_an_automatic_answer_names_its_article_and_does_not_take_silence_for_success():
    assert Recorded().outcome_summary() == "The agents are still working on it."
    assert Recorded().run(article=candidate(title="{0} Tracking")).outcome_summary() == (
        "Deskhand answered alone, from the article “{0} Tracking”, 90% sure. "
        "The customer has not said whether it helped."
    )


@pytest.mark.parametrize(
    ("decision", "summary"),
    [
        ({"decision": "ask"}, "ada asked the customer a question."),
        ({"text": None}, "ada closed it without a reply."),
    ],
)
def test_a_decision_is_told_with_who_made_it_and_why_they_were_asked(decision, summary):
    life = Recorded().run(article=None)
    assert life.outcome_summary("zh") == "正在等待人工处理。 没有文章或历史工单能回答此问题。"
    life.apply(life.decision(by="ada", **decision))
    assert (
        life.outcome_summary()
        == f"{summary} Why a person was asked: No article or past ticket answers it."
    )


def test_a_decision_in_an_earlier_turn_is_not_given_as_the_ending():
    life = Recorded().run(article=None)
    life.apply(life.decision(by="ada", decision="ask"))
    life.write("The one from Monday, with the kettle in it.")
    assert "ada" not in life.run().outcome_summary()


def test_an_answer_has_the_time_since_its_question_and_an_arrow_back():
    life = Recorded()
    life.wait(0.25)
    life.answer("intent", Failed(code="agent_error", detail="It broke."))
    rows = trail_rows(life.trail)
    assert [(row.seconds and round(row.seconds, 2), row.error) for row in rows[:4]] == [
        (None, None),
        (None, None),
        (0.25, "agent_error: It broke."),
        (None, "intent: agent_error → retry"),
    ]
    drawn = sequence_diagram(rows)
    gateway, orchestrator, intent = drawn.lanes.values()
    assert [(arrow.start, arrow.end) for arrow in drawn.arrows[:4]] == [
        (gateway, orchestrator),
        (orchestrator, intent),
        (intent, orchestrator),
        (orchestrator, orchestrator),
    ]
