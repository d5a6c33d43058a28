import pytest

from deskhand.services.intent.classifier import Classifier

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


def labels(embedder, examples, *texts):
    pairs = [(text, intent) for intent, texts in examples.items() for text in texts]
    known, intents = zip(*pairs, strict=True)
    classifier = Classifier(known, embedder.embed(known), intents)
    return [intent.label for intent in classifier.classify(texts, embedder.embed(texts))]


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
    classifier = Classifier(known, embedder.embed(known), ["refund"] * 2)
    assert classifier.classify(known, embedder.embed(known))[0].confidence < 0.7


def test_one_example_of_each_intent_is_enough(embedder):
    single = {intent: texts[:1] for intent, texts in EXAMPLES.items()}
    assert labels(embedder, single, "The printer is offline") == ["printer"]
