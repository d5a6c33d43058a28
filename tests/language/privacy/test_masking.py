import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from stdnum import luhn

from deskhand.language.privacy.masking import Masks, mask, personal_details

PERSONAL = {
    "EMAIL": ["ann.o'neil+shop@mail.example.co.uk", "13800138000@qq.com", "ｌｉ＠ｑｑ．ｃｏｍ"],
    "PHONE": [
        *("13800138000", "138 0013 8000", "+86 138-0013-8000", "１３８００１３８０００"),
        *("(415) 555-0132", "415.555.0132", "1-800-555-0199", "+44 20 7946 0958", "+14155550132"),
        *("020 7946 0958", "010-12345678", "400-820-8820", "06 12 34 56 78", "07700900123"),
        *("0044 20 7946 0958", "4155550132", "02079460958", "+49 30/901820"),
    ],
    "CARD": [
        *("4111.1111.1111.1111", "4111  1111  1111  1111"),
        *("4111111111111111", "4111 1111 1111 1112", "3782-822463-10005"),
        *("6212 2602 0000 1234 567", "DE89 3704 0044 0532 0130 00", "gb82west12345698765432"),
    ],
    "ID": ["11010519491231002X", "110105 19491231 002x", "078-05-1120"],
}
DETAILS = [(kind, text) for kind, texts in PERSONAL.items() for text in texts]


@pytest.mark.parametrize("sentence", ["It is {}. Thanks", "我的是{}，谢谢", "({})", "a\n{}\nb"])
def test_a_detail_is_known_by_its_shape(sentence):
    masked = [mask(sentence.format(text)) for _, text in DETAILS]
    assert masked == [sentence.format(f"[{kind}]") for kind, _ in DETAILS]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Call me on 4155550132 today", "Call me on [PHONE] today"),
        ("Where is my order. 415-555-0132", "Where is my order. [PHONE]"),
        ("**Phone:**\r\n4155550132\nPassport\tE12345678", "**Phone:**\r\n[PHONE]\nPassport\t[ID]"),
        ("My phone number has changed to 4155550132", "My phone number has changed to [PHONE]"),
        (
            "Contact number: 9876543210, ID number 123456789",
            "Contact number: [PHONE], ID number [ID]",
        ),
        ("Card number (Visa): 4111111111111112", "Card number (Visa): [CARD]"),
        ("national insurance number is QQ 12 34 56 C", "national insurance number is [ID]"),
        ("with area code 415-555-0132x12", "with area code [PHONE]x12"),
        ("手机号改成62345678，电话（62345679）", "手机号改成[PHONE]，电话（[PHONE]）"),
        ("电话：62345678。", "电话：[PHONE]。"),
        ("passport no. E12345678, SSN 078051120", "passport no. [ID], SSN [ID]"),
        ("身份证号110105491231002", "身份证号[ID]"),
        ("my card number is 4111111111111112", "my card number is [CARD]"),
        ("13800138000 13900139000/13700137000", "[PHONE] [PHONE]/[PHONE]"),
    ],
)
def test_a_detail_is_known_by_what_it_is_called(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Order 13800138000, order #4111111111111112, 订单号：13800138000, SO-13800138000",
        "112-1234567-1234567, A1001, 20261201000123, 1234567890, 1Z999AA10123456784",
        "error 0x80070005, my phone shows 80070005, ERR-404-123-4567",
        "v10.0.19045.3803, 192.168.100.1234, react@18.2.0, logo@2x.png",
        "Call on 2026-12-01 10:30, 01-02-2026, 2026年12月1日, 2026-12-01T10:30:00+08:00",
        "$1,299.00, ¥13800138000, 1 299 000.50, +12.50, 2023 2024 2025 2026",
        "de89370400440532013000aabbccddee, 0a4111111111111111bcdef012345678",
    ],
)
def test_references_versions_dates_and_amounts_are_left_alone(text):
    assert mask(text) == text


@st.composite
def cards(draw):
    issuer, size = draw(st.sampled_from([("4", 16), ("51", 16), ("37", 15), ("62", 19), ("4", 13)]))
    rest = size - len(issuer) - 1
    digits = issuer + draw(st.text("0123456789", min_size=rest, max_size=rest))
    digits += luhn.calc_check_digit(digits)
    zero = ord(draw(st.sampled_from("0０٠")))
    digits = "".join(chr(zero + int(digit)) for digit in digits)
    step = draw(st.sampled_from([1, 2, 4, 6, 8, 19]))
    between = st.sampled_from([*" -./_,*\n\t·—，、\u3000\u200b", " - ", "\r\n", ", "])
    groups = [digits[start : start + step] for start in range(0, size, step)]
    return groups[0] + "".join(draw(between) + group for group in groups[1:])


BEFORE = ["my verification code is ", "order #", "call ", "phone: +", "passport ", "visa", "$"]
BEFORE += ["验证码是", "订单号：", "手机", "ref-", "on 2026-12-01 ", "tel 415-555-0132 ", "1. ", ""]


@seed(11)
@given(st.sampled_from(BEFORE), cards(), st.sampled_from(["", " 12/27 123", "exp", "。", "-01"]))
def test_no_digit_of_a_valid_card_survives(before, card, after):
    found = personal_details(before + card + after)
    assert any(d.start <= len(before) and len(before + card) <= d.end for d in found)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("my verification code is 4111 1111 1111 1111", "my verification code is [CARD]"),
        ("my code is 4111 1111 1111 1112", "my code is [CARD]"),
        ("It is 41111111111111111227123", "It is [CARD]"),
        ("1234111111111111111", "[CARD]"),
        ("4 111 1111        1111 1111 12/27", "[CARD] 12/27"),
        ("reference DE89 3704 0044 0532 0130 00", "reference [CARD]"),
        ("订单号11010519491231002X", "订单号[ID]"),
        ("call +1 4111 1111 1111 1111", "call [CARD]"),
    ],
)
def test_no_word_and_no_shorter_find_exposes_a_number(text, masked):
    assert mask(text) == masked


def test_a_number_has_one_value_however_it_is_written():
    found = personal_details("138-0013-8000 或 １３８００１３８０００")
    assert [detail.value for detail in found] == ["13800138000"] * 2


@given(st.lists(st.sampled_from([*"1 -@.a电", "[PHONE_1]", *(text for _, text in DETAILS)])))
def test_what_is_hidden_comes_back_exactly(pieces):
    masks, text = Masks(), "".join(pieces)
    assert masks.restore(masks.hide(text)) == text


@pytest.mark.parametrize("unit", ["1", "a", "1 ", "a@", "a.", "a'", "call ", "+1", "4111 ", "1-"])
def test_a_long_run_is_no_trap(unit):
    assert mask(unit * 50_000 + " 1, ann@example.com").endswith(", [EMAIL]")
