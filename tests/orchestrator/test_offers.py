"""A polite word in response to an offer or a question is a yes, and must reach a person."""

import pytest

from tests.builders import candidate, classified
from tests.orchestrator.life import Life


@pytest.mark.parametrize("minor", [False, True])
@pytest.mark.parametrize(
    ("answer", "response"),
    [
        ("Shall I send you a new printer?", "That works, thanks"),
        ("I can offer you a voucher.", "That works for me"),
        ("Restart it. Or would you like a technician?", "Yes thanks"),
        ("Is the address still 5 High Street?", "Yes, thanks"),
        ("我们可以为您换一台新的。", "可以了"),
    ],
)
def test_a_yes_goes_back_to_a_person_even_if_the_answer_had_sources(answer, response, minor):
    life = Life().run(article=candidate("tracking", confidence=0.3))
    decision = life.decision(answer)
    cited = decision.payload.reply.model_copy(update={"citations": ("tracking",) * minor})
    payload = decision.payload.model_copy(update={"reply": cited})
    life.apply(decision.model_copy(update={"payload": payload}))
    life.write(response)
    life.run(intent=classified("invoice"), article=candidate("invoices"))
    assert (life.reason, life.ticket.verdict_of_customer) == ("already_in_review", None)
