from random import Random
from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.features.autonomy.near_duplicates import NearDuplicates, signature
from tests.features.autonomy.traffic import Installation


def distinct(texts):
    questions = NearDuplicates()
    return len({questions.number(signature(text), "article") for text in texts})


def with_a_typo(random, text):
    at = random.randrange(len(text))
    return text[:at] + random.choice(ascii_lowercase) + text[at + 1 :]


@pytest.mark.parametrize(
    "template",
    [
        "Do you offer instalments? (ref {number})",
        "Ticket {word}-{number}: where is my parcel? {word}@example.com https://a.example/{word}",
        "Hello, I'm {name} {other} from {name}ton. How long is the warranty?\n\nThanks, {name}",
        "warranty {word}",
        "i bought the {word} last week and want to know how long its warranty lasts",
        "{typo}",
        "你好，我是{han}，请问怎么退货？订单号{number}，谢谢",
        "{han}的保修期是多久",
    ],
)
def test_a_hundred_variations_of_one_question_count_as_a_few(template):
    random = Random(0)

    def word():
        return "".join(random.choices(ascii_lowercase, k=6))

    texts = [
        template.format(
            number=random.randrange(10**6),
            word=word(),
            name=word().title(),
            other=word().title(),
            typo=with_a_typo(random, "how do i reset my password"),
            han="".join(chr(random.randrange(0x4E00, 0x6000)) for _ in range(3)),
        )
        for _ in range(100)
    ]
    assert distinct(texts) <= 5


def test_case_width_and_punctuation_make_no_new_question():
    texts = ["Where is my parcel?", "WHERE IS MY PARCEL!!!", "ｗｈｅｒｅ is my... parcel"]
    assert distinct(texts) == 1


def test_different_questions_on_one_topic_each_count():
    texts = [
        "Where is my parcel?",
        "The tracking link shows nothing since last week",
        "Can you tell me when the courier will come to our office?",
        "I ordered ten days ago and still have no package",
        "我的包裹到哪里了？",
        "物流信息好几天都没有更新",
        "下单之后一般多久能送到家",
    ]
    assert distinct(texts) == len(texts)
    form = "Your name: Ann\nYour message: {}\nI agree that you may keep my details and call me: yes"
    assert distinct(map(form.format, texts)) == len(texts)


@given(st.text(max_size=200))
def test_any_text_has_a_signature_of_one_size(text):
    assert len(bytes.fromhex(signature(text))) == 32


def test_approving_one_question_again_and_again_proves_nothing():
    shop = Installation()
    for number in range(100):
        shop.approve(shop.ask(body=f"Where is my parcel? Order A-{number}"))
    assert (shop.proof.bound.verified, shop.ask().reason) == (1, "not_proved")


def test_a_wrong_draft_counts_although_its_question_was_once_answered_right():
    shop = Installation()
    shop.approve(shop.ask(body="Where is my parcel?"))
    life = shop.ask(body="Where is my parcel?")
    shop.apply(life, life.decision())
    assert shop.proof.bound.wrong == 1


def test_repeats_move_an_agents_trust_once():
    shop, trust = Installation(), set()
    for number in range(20):
        life = shop.ask(body=f"Where is parcel {number}?")
        shop.apply(life, life.decision())
        trust.add(shop.autonomy_state.trust["knowledge"])
    assert trust == {0.95}
