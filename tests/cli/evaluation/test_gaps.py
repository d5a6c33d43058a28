from deskhand.features.search.gaps import UnansweredTicket, group

COUPONS = ["优惠券用不了", "结账时优惠券无法使用", "我的优惠券过期了还能用吗", "优惠券在哪里领"]
MOWERS = ["My lawn mower will not start", "The mower does not start", "Mowers that start badly"]
OTHERS = ["Do you sell gift cards?", "???", "谢谢", "Which fertiliser suits roses?"]


def gaps(texts, embedder, top=10):
    return group(
        [UnansweredTicket(str(n), text) for n, text in enumerate(texts)], embedder, top=top
    )


def test_like_questions_are_grouped_in_both_languages_the_largest_first(embedder):
    coupons, mowers = gaps([*OTHERS, *MOWERS, *COUPONS], embedder)
    assert (coupons.size, coupons.terms[0]) == (4, "优惠券")
    assert (mowers.size, set(mowers.terms)) == (3, {"mower", "start"})
    assert {example.summary for example in mowers.examples} == set(MOWERS)
    assert gaps([*MOWERS, *COUPONS], embedder, top=1)[0].size == 4


def test_too_few_or_wordless_questions_are_no_trouble(embedder):
    assert gaps([], embedder) == gaps(["Hello"], embedder) == ()
    (repeated,) = gaps(["???", "???"], embedder)
    assert (repeated.size, repeated.terms, len(repeated.examples)) == (2, (), 1)
