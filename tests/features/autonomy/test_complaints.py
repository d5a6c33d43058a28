from random import Random

import pytest

from deskhand.contracts.facts import Verdict
from deskhand.contracts.payloads import DraftScored
from deskhand.features.autonomy.complaints import Complaints
from tests.builders import NOON, claimed
from tests.features.autonomy.traffic import Installation
from tests.orchestrator.life import Life

ARTICLES = tuple(f"article-{number}" for number in range(10))


@pytest.fixture
def shop():
    return Installation().prove(ARTICLES)


def complain(shop, lives):
    for number, life in enumerate(lives):
        shop.apply(life, life.rate(False) if number % 2 else life.message("That did not help"))


def test_a_complaint_brings_more_audits_and_leaves_the_bound_and_the_trust_alone(shop):
    life = shop.answer_alone(ARTICLES[0])
    before = (shop.proof.bound, shop.autonomy_state.trust)
    complain(shop, [life])
    assert (shop.proof.bound, shop.autonomy_state.trust) == before
    assert (shop.proof.audit_share(0.05), shop.autonomy_state.complaints.stops) == (0.3, {})


def test_complaints_about_one_article_stop_it_until_three_reviews_in_a_row_uphold_it(shop):
    bad, good = ARTICLES[:2]
    answered = [shop.answer_alone(bad) for _ in range(30)]
    complain(shop, answered[::2])
    assert shop.answer_alone(good).sent

    held = [shop.ask(bad) for _ in range(9)]
    assert {life.reason for life in held} == {"complaints"}
    shop.approve(held[0])
    shop.apply(held[1], held[1].decision())
    for life in held[2:5]:
        shop.approve(life, seconds=0.1)
    for life in held[5:8]:
        assert shop.ask(bad).reason == "complaints"
        shop.approve(life)
    complain(shop, answered[1::2])  # late, and about what people have looked into since
    assert shop.answer_alone(bad).sent


def test_complaints_that_are_spread_stop_all_until_ten_different_questions_are_upheld(shop):
    answered = [shop.answer_alone(article) for article in ARTICLES[:-1] * 4]
    complain(shop, answered[::2])
    for _ in range(12):
        shop.approve(shop.ask(ARTICLES[-1], body="Where is my parcel?"))
    for _ in range(9):
        life = shop.ask(ARTICLES[-1])
        assert (life.reason, life.ticket.context.sample.drawn) == ("complaints", True)
        shop.approve(life)
    assert shop.answer_alone(ARTICLES[-1]).sent


def test_one_customer_stops_nothing(shop):
    complain(shop, [shop.answer_alone(article, customer="ann") for article in ARTICLES * 4])
    assert shop.autonomy_state.complaints.stops == {}


def test_one_question_from_nobody_known_stops_only_its_article(shop):
    complain(shop, [shop.answer_alone(ARTICLES[0], body="Where is it?") for _ in range(30)])
    assert list(shop.autonomy_state.complaints.stops) == [ARTICLES[0]]


def test_a_complaint_about_a_refused_refund_is_counted_apart_from_the_articles():
    refused = claimed(granted=False, action=None)
    life = Life("Refund it", customer="ann").run(article=None, order=refused)
    life.apply(life.rate(False))
    assert [scored.verdict.article for scored in life.all_published(DraftScored)] == ["order:*"]


def play(complaints, random, answers, rate):
    """The complaints arrive together, after all the answers."""
    fields = {"right": False, "confidence": 1, "agent": "a", "method": None, "drawn": False}
    said = []
    for article in random.choices(ARTICLES, k=answers):
        if random.random() < rate:
            place = complaints.next_place(article)
            said.append(Verdict(article=article, place=place, by_a_person=False, at=NOON, **fields))
        complaints.count_answers([(article, 1)])
    for verdict in said:
        complaints.complain(verdict, random.getrandbits(32))


@pytest.mark.parametrize("seed", range(5))
def test_an_ordinary_rate_stops_nothing_and_a_long_good_past_hides_nothing(seed):
    complaints, random = Complaints(0.05), Random(seed)
    for _ in range(30):
        play(complaints, random, 100, 0.03)
    assert complaints.stops == {}
    play(complaints, random, 40, 0.5)
    assert None in complaints.stops
