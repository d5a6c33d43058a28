"""The samples are model-written."""

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from deskhand.language.privacy.placeholders import has_placeholder
from deskhand.language.privacy.public_terms import PublicTerms, TermUsage, terms_of
from deskhand.language.privacy.resolutions import redact_resolution

ADVICE = {"en": "Clear the cache and try again.", "zh": "请清除缓存后再试一次。"}
QUESTION = {"en": "I cannot get into my account", "zh": "我登录不了"}


def offered(text, question="It does not work", language="en", **vocabulary):
    return redact_resolution(text, question, language, PublicTerms(**vocabulary))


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


@pytest.mark.parametrize(
    ("question", "resolution"),
    [
        ("It stopped", "Error code F305 means the belt is loose. Order part BX-220."),
        ("It stopped", "E21 means the pump is blocked."),
        ("It stopped", "Install update KB5011223, which fixes 0x800F0922."),
        ("It stopped", "Replace the CR2032 battery, then press Ctrl+Shift+R."),
        ("It stopped", "Delete prefs.js and go to Settings > Display > Night Shift."),
        ("It stopped", "Defrost the freezer. Condensation clears within a day."),
        ("It stopped", "Mattresses take 48 hours to expand."),
        ("It stopped", "The pairing code is 1234."),
        ("It stopped", "Please call 1-800-555-0199 or write to help@shop.example."),
        ("No mail", "Use smtp.fastmail.com on port 587 with STARTTLS."),
        ("No mail", "Read https://help.shop.example/articles/20455-Mail-setup first."),
        ("My wifi drops", "Open 192.168.0.1, choose WPA3-SAE and set the DNS to 8.8.4.4."),
        ("My wifi drops", "Use 5GHz if you can. Type ipconfig in Command Prompt."),
        ("I cannot log in", "The code is single-use, and the password is auto-generated."),
        ("I cannot log in", "Use Firefox to sign in. Realign the clock of your phone."),
        ("It is faint", "The HL-L2350DW needs toner TN-760."),
        ("充不进", "请用5V/2A的充电头，并升级到V3.1.7。"),
        ("连不上", "请连接2.4G网络，发件服务器填 smtp.163.com，端口465。"),
        ("不出水", "显示E3说明水箱缺水。滤芯型号为HF-200，可拨打400-820-5555订购。"),
        ("快递在哪", "快递一般放在小区驿站或快递柜，请留意短信。"),
    ],
)
def test_technical_advice_stays_whole_without_any_article(question, resolution):
    assert offered(resolution, question) == resolution


@pytest.mark.parametrize(
    ("question", "sentence", "detail"),
    [
        ("It is dead", "The archive unlocks with pumpkin.", "pumpkin"),
        ("It is dead", "I protected the PDF with marigold for you.", "marigold"),
        ("It is dead", "Priya in billing will call you.", "Priya"),
        ("It is dead", "Maria the engineer will call.", "Maria"),
        ("It is dead", "Select Maria Lopez from the list.", "Lopez"),
        ("It is dead", "Your daughter has the spare one.", "daughter"),
        ("It is dead", "Your site is at lopezlaw.com now.", "lopezlaw"),
        ("No mail at lopezlaw.com", "Point it at mail.lopezlaw.com.", "lopezlaw"),
        ("It is dead", "Go to mlopez.shop.com.", "mlopez"),
        ("It is dead", "We wrote to support@lopezlaw.com.", "lopezlaw"),
        ("It is dead", "Join at https://meet.example.com/abc-defg-hij today.", "defg"),
        ("It is dead", "Your static IP is 81.2.69.142.", "81.2"),
        ("It is dead", "Your password is E1042.", "E1042"),
        ("It is dead", "Your PIN is 0000.", "0000"),
        ("It is dead", "Use the SV20 voucher.", "SV20"),
        ("It is dead", "We cancelled the A1001 order.", "A1001"),
        ("It is dead", "Enter 0x1F2E3D4C to unlock it.", "1F2E"),
        ("I cannot log in", "Just put in the usual marmalade.", "marmalade"),
        ("I cannot log in", "You can use sparkling to sign in.", "sparkling"),
        ("Where is my parcel?", "It is at the yellow bungalow.", "bungalow"),
        ("没到", "请问一下站点的小赵。", "小赵"),
        ("怎么领", "到店说一声海阔天空就能领。", "海阔"),
        ("打不开", "压缩包用春暖花开解压。", "春暖"),
        ("坏了", "工程师周五下午去翠湖天地给您安装。", "翠湖"),
        ("坏了", "东西交给老马了。", "老马"),
        ("坏了", "请到万达广场三楼取。", "万达"),
        ("坏了", "门锁换成A8812了。", "8812"),
    ],
)
def test_a_detail_that_looks_like_advice_still_goes(question, sentence, detail):
    assert detail not in offered(f"{sentence} {ADVICE['en']}", question)


@pytest.mark.parametrize(
    ("sentence", "term", "stays"),
    [
        ("With Zorblat, QX77-B comes from a loose lid.", "Zorblat QX77-B", True),
        ("It opens with 4821.", "4821", False),
        ("The gate wants QX77-B.", "QX77-B", False),
        ("Mrs Quokka has it.", "Quokka", False),
    ],
)
def test_the_new_customers_own_term_stays_unless_it_could_be_a_guess(sentence, term, stays):
    text = f"{sentence} {ADVICE['en']}"
    assert offered(text) != text
    assert (
        redact_resolution(text, "It is dead", "en", PublicTerms(), terms_of(term)) == text
    ) is stays


def test_an_internal_articles_host_and_error_code_go():
    text = "Error Z901 is listed at https://support.corp.example/help, so look there first."
    assert offered(text) == text
    left = offered(text, internal=terms_of("Z901: see https://support.corp.example/faults"))
    assert (
        left
        == "Error [[fill in: number or code]] is listed at [[fill in: link]], so look there first."
    )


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
