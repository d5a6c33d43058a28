from deskhand.features.search.grouping import largest_groups

UNRELATED = [
    "想在县城开一家你们的加盟店，需要什么条件",
    "青轴在办公室太吵了，刚用一周，可以换红轴的吗",
    "推荐几本适合初中生看的历史书",
    "新版本装不上，进度条走到30%就报错",
    "婚礼上用的音响和投影你们出租吗",
    "戴上以后一直语音提示等待配对，然后就没下文了",
]


def test_chinese_questions_that_share_only_a_character_or_two_make_no_group(embedder):
    assert largest_groups(UNRELATED, embedder, top=6) == []
