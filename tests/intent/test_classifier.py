from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.contracts.documents import PastTicket
from deskhand.contracts.facts import Intent
from deskhand.features.search.change_feed import Update
from deskhand_intent.snapshot import ModelSnapshot
from tests.features.search.updates import update

EXAMPLES = {
    "printer": [
        "My printer is offline",
        "Cannot print anything today",
        "The printer will not connect",
        "打印机脱机了",
        "打印机无法打印",
        "电脑找不到打印机",
    ],
    "refund": [
        "Where is my refund",
        "I want my money back",
        "The refund has not arrived",
        "退款还没到账",
        "什么时候退款",
        "退款到哪里了",
    ],
}


def tickets(examples):
    return [
        PastTicket(id=text, body=text, intent=intent, out_of_scope=intent is None)
        for intent, texts in examples.items()
        for text in texts
    ]


def fitted(embedder, examples):
    learnt = ModelSnapshot().updated(update(embedder, tickets(examples)))
    return ModelSnapshot(learnt.examples, learnt.new_fit(embedder))


def intents(embedder, learnt, *texts):
    return [verdict.intent for verdict in learnt.classify(texts, embedder.embed(texts))]


def labels(embedder, examples, *texts):
    return [intent.label for intent in intents(embedder, fitted(embedder, examples), *texts)]


def test_it_learns_both_languages_from_a_few_examples(embedder):
    asked = ["Printing fails", "Still waiting to be reimbursed", "打印不了", "退款呢"]
    assert labels(embedder, EXAMPLES, *asked) == ["printer", "refund", "printer", "refund"]


@pytest.mark.parametrize("text", ["Best recipe for lasagne?", "推荐一家火锅店", "???"])
def test_it_says_none_of_these(embedder, text):
    assert labels(embedder, EXAMPLES, text) == [None]


def test_a_single_intent_is_not_the_answer_to_everything(embedder):
    only = {"printer": EXAMPLES["printer"]}
    assert labels(embedder, only, "Printer offline again", "Cancel my gym plan") == [
        "printer",
        None,
    ]


def test_two_examples_are_too_few_to_be_sure(embedder):
    known = EXAMPLES["refund"][:2]
    assert intents(embedder, fitted(embedder, {"refund": known}), *known)[0].confidence < 0.7


def test_one_example_of_each_intent_is_enough(embedder):
    single = {intent: texts[:1] for intent, texts in EXAMPLES.items()}
    assert labels(embedder, single, "The printer is offline") == ["printer"]


def test_with_no_example_of_any_intent_there_is_nothing_to_judge_by(embedder):
    for learnt in (ModelSnapshot(), fitted(embedder, {None: ["Buy our pills"]})):
        assert intents(embedder, learnt, "Buy our pills") == [Intent(label=None, confidence=0)]


@pytest.mark.parametrize("text", ["Can I get a refund on printer ink?", "打印机的墨盒可以退款吗"])
@pytest.mark.parametrize("label", ["printer", "refund", "ink", None])
def test_a_review_counts_before_the_next_fit_and_after_it(embedder, text, label):
    reviewed = fitted(embedder, EXAMPLES).updated(update(embedder, tickets({label: [text]})))
    for learnt in (reviewed, ModelSnapshot(reviewed.examples, reviewed.new_fit(embedder))):
        assert intents(embedder, learnt, text)[0].label == label
        assert intents(embedder, learnt, "My printer is offline")[0].label == "printer"


def test_an_intent_goes_with_its_last_example(embedder):
    learnt = fitted(embedder, EXAMPLES).updated(Update(dict.fromkeys(EXAMPLES["refund"]), []))
    [verdict] = learnt.classify(["Where is my refund"], embedder.embed(["Where is my refund"]))
    assert (verdict.intent.label, list(verdict.shortlist)) == (None, ["printer"])


def test_a_fit_is_outgrown_by_many_changes_and_not_by_one(embedder):
    learnt = fitted(embedder, EXAMPLES)
    one = learnt.updated(update(embedder, tickets({"refund": ["Pay me back"]})))
    two = one.updated(update(embedder, tickets({None: ["Buy our pills"]})))
    assert [(view.has_changed, view.has_outgrown_fit) for view in (learnt, one, two)] == [
        (False, False),
        (True, False),
        (True, True),
    ]


def test_an_intents_name_counts_as_an_example(embedder):
    for name, other in permutations(["GIFT_CARD", "OPENING_HOURS"]):
        examples = {name: ["I have a question"], other: ["I have a question!"]}
        assert labels(embedder, examples, "A question on your gift card") == ["GIFT_CARD"]


TEXTS = ["My printer is offline", "Where is my refund", "退款还没到账", "打印机", "???", "ok"]
LABELLED = st.dictionaries(st.sampled_from(TEXTS), st.sampled_from(["a", "_", "退款", None]))


@settings(max_examples=25)
@given(LABELLED, LABELLED, st.sets(st.sampled_from(TEXTS)))
def test_only_an_intent_that_has_an_example_now_is_ever_given(embedder, first, later, deleted):
    def by_intent(labelled):
        return {name: [t for t in labelled if labelled[t] == name] for name in labelled.values()}

    learnt = fitted(embedder, by_intent(first)).updated(update(embedder, tickets(by_intent(later))))
    learnt = learnt.updated(Update(dict.fromkeys(deleted), []))
    left = {name for text, name in (first | later).items() if text not in deleted}
    assert {intent.label for intent in intents(embedder, learnt, *TEXTS)} <= {None, *left}
