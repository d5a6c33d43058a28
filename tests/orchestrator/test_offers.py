"""A polite word in response to an offer or a question is a yes, and must reach a person."""

import pytest

from deskhand.contracts.facts import Passage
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


FAQ = "Can I bring a guest? Yes. We can lend you a towel."


def answered_from_faq(added=""):
    passages = (Passage(heading=None, text=FAQ),)
    life = Life().run(
        article=candidate("guests", confidence=0.3).model_copy(update={"passages": passages})
    )
    decision = life.decision(f"{FAQ}\n{added}")
    cited = decision.payload.reply.model_copy(update={"citations": ("guests",)})
    payload = decision.payload.model_copy(update={"reply": cited})
    life.apply(decision.model_copy(update={"payload": payload}))
    return life


@pytest.mark.parametrize(
    ("added", "response", "status"),
    [
        ("", "Thanks!", "resolved"),
        ("", "That worked", "resolved"),
        ("", "Yes, thanks", "processing"),
        ("Shall I book it for you?", "Thanks!", "processing"),
    ],
)
def test_a_quoted_article_offers_and_asks_nothing(added, response, status):
    life = answered_from_faq(added)
    life.write(response)
    assert life.ticket.status == status


def test_thanks_that_were_read_before_an_offer_went_out_do_not_settle_it():
    life = Life().run(article=None)
    thanks = life.message("Thanks")
    life.apply(life.decision("Shall I send you a new printer?"))
    life.apply(thanks)
    assert (life.ticket.status, life.ticket.verdict_of_customer) == ("processing", None)
