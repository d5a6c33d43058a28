"""The samples are model-written."""

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from deskhand.language.privacy.placeholders import has_placeholder
from deskhand.language.privacy.public_terms import PublicTerms, TermUsage, terms_of
from deskhand.language.privacy.resolutions import reusable

ADVICE = {"en": "Clear the cache and try again.", "zh": "请清除缓存后再试一次。"}
QUESTION = {"en": "I cannot get into my account", "zh": "我登录不了"}


def offered(text, question="It does not work", language="en", **vocabulary):
    return reusable(text, question, language, PublicTerms(**vocabulary))


ENGLISH = [
    ("Your temporary password is sunflower.", "sunflower"),
    ("I set it to correct horse battery for now.", "correct horse battery"),
    ("Your new password is open door.", "open door"),
    ("Use sunflower to get back in.", "sunflower"),
    ("Type purple monkey when it asks.", "purple monkey"),
    ("Log in with green light and change it.", "green light"),
    ("sunflower should do the trick.", "sunflower"),
    ("Try marmalade, all lower case.", "marmalade"),
    ("Monday is your new password.", "Monday"),
    ("Here is your password:\n\nopen door\n", "open door"),
    ("Password - Tr0ub4dor&3", "Tr0ub4dor"),
    ('For the moment "fresh start" will let you in.', "fresh start"),
    ("Open https://shop.example/r/9fK2xQ within an hour.", "9fK2xQ"),
    ("Go to shop.example/magic/abcdefgh today.", "abcdefgh"),
    ("Click [here](https://shop.example/reset?t=abc).", "t=abc"),
    ("As an apology, GIFT-7Q2M-XK9P takes a bit off.", "GIFT 7Q2M XK9P"),
    ("Put FRIENDS in the box.", "FRIENDS"),
    ("The locker opens with 4821.", "4821"),
    ("Press 4 8 2 1 on the pad.", "4 8 2 1"),
    ("It is four eight two one.", "four eight"),
    ("It goes to 14 Elm Road, Leeds LS1 4AB.", "14 Elm Leeds LS1 4AB"),
    ("we sent it to rose cottage, little whinging.", "rose cottage whinging"),
    ("New address:\nAnn Lee\n5 High Point\nReading\n", "Ann Lee High Point Reading"),
    ("I spoke to Priya Raman about it.", "Priya Raman"),
    ("Thanks for waiting, Will.", "Will"),
    ("Mrs. Long signed for it.", "Long"),
    ("We wrote to ann@example.com and rang 415 555 0132.", "ann@ 415 0132"),
    ("Order A1001 has the tracking number 1Z999AA10123456784.", "A1001 1Z999"),
]
CHINESE = [
    ("您的临时密码是sunflower，请尽快修改。", "sunflower"),
    ("先用 correct horse battery 进去。", "correct horse battery"),
    ("口令为芝麻开门。", "芝麻"),
    ("请输入芝麻开门即可。", "芝麻"),
    ("新的是“春暖花开”，之后请修改。", "春暖"),
    ("小猫钓鱼就是您的临时密码。", "小猫"),
    ("给您寄到了深圳南山科技园。", "南山"),
    ("取件时报八八六六就行。", "八八"),
    ("请打开https://shop.example/r/9fK2xQ完成操作。", "9fK2xQ"),
    ("送您一份补偿ＧＩＦＴ８８８８，下单时可用。", "ＧＩＦＴ ８８"),
    ("包裹会送到北京市朝阳区建国路88号3单元502室。", "朝阳 建国 502"),
    ("东西放在阳光花园北门了。", "阳光"),
    ("王小明已经签收，请联系李女士。", "王 小明 李"),
    ("这件事由周杰处理。", "周杰"),
    ("单号SF1234567890，电话13800138000。", "SF123 138"),
]


@pytest.mark.parametrize(
    ("language", "sentence", "details"),
    [*(("en", *row) for row in ENGLISH), *(("zh", *row) for row in CHINESE)],
)
def test_a_customers_details_give_way_to_a_placeholder(language, sentence, details):
    text = offered(f"{sentence}\n{ADVICE[language]}", QUESTION[language], language)
    assert [detail for detail in details.split() if detail in text] == []
    assert has_placeholder(text)
    assert text.endswith(ADVICE[language])


@pytest.mark.parametrize(
    ("question", "resolution"),
    [
        ("It tastes odd", "Descale the kettle with vinegar, then rinse it twice."),
        ("No sound", "1. Hold the button for 10 seconds.\n2. Update to version 4.2, or free 5 GB."),
        ("I cannot log in", "Choose Forgot Password, enter your email and use the newest link."),
        ("I cannot log in", "Your password is case sensitive, and must have 12 characters."),
        ("My code fails", "The code is valid for 10 minutes. Use port 993 with SSL."),
        ("Where is my parcel?", "Look in the porch or ask a neighbour. It takes 3-5 working days."),
        ("登录不了", "请点击“忘记密码”，输入注册邮箱，在 30 分钟内完成重置。密码区分大小写。"),
        ("充不满", "这是“电池养护”的充电上限，关闭后即可充满。"),
        ("打印不了", "请取出卡住的纸张，换一张纸，再用 USB 线连接。"),
    ],
)
def test_general_advice_stays_whole_without_any_article(question, resolution):
    assert offered(resolution, question) == resolution


@pytest.mark.parametrize(
    ("sentence", "detail"),
    [
        ("Give the receptionist the word mango and they lend you one.", "mango"),
        ("Use staffperks when you pay.", "staffperks"),
        ("Your licence: abcde-fghij-klmno.", "abcde"),
        ("I will post it to The Old Rectory, Little Snoring.", "Little"),
    ],
)
def test_what_is_handed_over_goes_whatever_the_question_was(sentence, detail):
    assert detail not in offered(f"{sentence} {ADVICE['en']}", "My laptop is dead")


def test_a_public_article_vouches_for_its_link_code_and_number_and_an_internal_one_does_not():
    text = "Use code SPRING10 at https://shop.example/sale, or call 1-800-555-0199 for some help."
    assert offered(text, public=terms_of(text)) == text
    assert offered(text, internal=terms_of(text)) is None


def test_an_articles_word_or_year_does_not_vouch_for_a_password():
    public = terms_of("Sunflower seeds and sunflower oil, since 2024.")
    for secret in ("sunflower", "Sunflower", "2024"):
        assert secret not in offered(f"{ADVICE['en']} Your password is {secret}.", public=public)


def test_several_customers_make_a_term_general_but_copies_and_staff_terms_do_not():
    texts = ["Please update Zoom first.", "Now close Zoom and wait.", "Then open Zoom again."]
    several = TermUsage().extended(zip("abc", texts, strict=True))
    assert offered(texts[1], usage=several) == texts[1]
    for vocabulary in (
        {"usage": TermUsage().extended(("a", text) for text in texts)},
        {"usage": TermUsage().extended((customer, texts[1]) for customer in "abcde")},
        {"usage": several, "internal": terms_of("Zoom")},
        {"usage": several.extended([], names=["zoom"])},
    ):
        assert "Zoom" not in offered(texts[1], **vocabulary)


def test_a_resolution_that_only_hands_something_over_is_not_offered():
    assert offered("Hi Ann,\nYour password is sunflower.\nRegards,\nBob") is None


@seed(10)
@given(st.lists(st.sampled_from([s for s, _ in ENGLISH] + [ADVICE["en"]]), min_size=1, max_size=4))
def test_placeholders_outlast_a_second_offer(sentences):
    once = offered(" ".join([ADVICE["en"], *sentences]), QUESTION["en"])
    assert has_placeholder(offered(once, QUESTION["en"])) == has_placeholder(once)
