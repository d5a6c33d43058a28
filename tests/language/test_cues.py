"""The samples are model-written."""

import pytest

from deskhand.language.cues import cues_in

FOLLOW_UPS = {
    "solved": [
        "Thanks, that worked!",
        "it works now, thank you so much",
        "Perfect, that fixed it. Cheers",
        "Problem solved 👍",
        "可以了，谢谢！",
        "问题已经解决了，非常感谢",
    ],
    "thanks": [
        "Thank you!",
        "ok thanks",
        "Many thanks for your help.",
        "好的，谢谢",
        "谢谢您的帮助",
    ],
    "acknowledges": ["OK", "Thanks, I'll try that", "好的", "嗯嗯，我试试，谢谢"],
    "complaint": [
        "That did not help",
        "still broken",
        "Thanks, but it still doesn’t work",
        "I did all that but it didn't work.",
        "Didn't help.",
        "No luck I'm afraid",
        "Thanks for nothing",
        "Same problem after a restart",
        "That's not what I asked",
        "Your link does not work",
        "还是不行",
        "按你说的做了，没有用。",
        "谢谢，但是问题没有解决",
        "仍然连不上",
    ],
    "new_question": [
        "How do I reset my password?",
        "Thanks! How can I get an invoice?",
        "Another question: is it possible to pay by card?",
        "My last payment did not work, can I pay by card?",
        "怎么修改收货地址？",
        "另外，这个能开发票吗",
    ],
    "remark": ["yes", "5 High Street", "I still have the receipt", "我没有用优惠券"],
    None: [
        "Did that work?",
        "No thanks",
        "Thanks, please cancel my order",
        "And for March?",
        "How long will that take?",
        "不用了谢谢",
        "那要多久",
    ],
}


@pytest.mark.parametrize("cue", FOLLOW_UPS)
def test_follow_ups_are_told_apart(cue):
    found = {text: [*cues_in(text, follows=True)] for text in FOLLOW_UPS[cue]}
    assert found == {text: [cue] if cue else [] for text in found}


def test_a_first_message_neither_thanks_nor_complains():
    texts = ["My last payment did not work", "Still broken", "Thanks", "还是不行"]
    assert not [cue for text in texts for cue in cues_in(text, follows=False)]


def test_one_message_can_complain_and_ask_for_a_person():
    cues = cues_in("That didn't help. Get me a human!", follows=True)
    assert set(cues) == {"complaint", "wants_person"}
