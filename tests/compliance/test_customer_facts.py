"""A lookup's facts count as evidence for one customer's draft. The drafts are model-written."""

import pytest

from deskhand.contracts.facts import CustomerFact
from deskhand.infra.settings.compliance import ComplianceSettings
from deskhand_compliance.rules import reasons_against
from tests.builders import candidate
from tests.compliance.checks import task

ARTICLES = {"en": "Reset your password on the sign-in page.", "zh": "请在登录页面重置密码。"}
FACTS = {
    "en": {
        "Account status": "locked",
        "Plan": "Pro",
        "Seats": "12",
        "Paid": "no",
        "Email address": "partly verified",
        "Teams": "Sales, Design",
        "Renewal date": "2027-02-01",
    },
    "zh": {"账户状态": "已锁定", "套餐": "专业版"},
}


def reasons(sentence, language, facts):
    article = ARTICLES[language]
    check = task(f"{sentence}\n{article}", candidate(text=article, language=language))
    known = tuple(CustomerFact(skill="a", name=k, label=k, value=v) for k, v in facts.items())
    check = check.model_copy(update={"customer_facts": known})
    return reasons_against(check, ComplianceSettings())


@pytest.mark.parametrize(
    ("sentence", "language"),
    [
        ("Account status: locked.", "en"),
        ("Your account is locked.", "en"),
        ("You have 12 seats.", "en"),
        ("Your account is locked, and your plan is Pro.", "en"),
        ("Teams: Sales, Design.", "en"),
        ("Your renewal date is 2027-02-01.", "en"),
        ("您的账户状态：已锁定。", "zh"),
        ("您的套餐是专业版。", "zh"),
    ],
)
def test_a_fact_backs_a_sentence_only_for_its_customer(sentence, language):
    assert reasons(sentence, language, FACTS[language]) == ()
    assert reasons(sentence, language, {})


@pytest.mark.parametrize(
    ("sentence", "language"),
    [
        ("Your account is active.", "en"),
        ("Your account status is active.", "en"),
        ("Your account is not locked.", "en"),
        ("Your plan is locked.", "en"),
        ("You have 20 seats.", "en"),
        ("You have paid.", "en"),
        ("Your email address is verified.", "en"),
        ("Your account status is locked for fraud.", "en"),
        ("您的账户状态：未锁定。", "zh"),
        ("您的账户状态：正常。", "zh"),
        ("您的套餐是免费版。", "zh"),
    ],
)
def test_a_sentence_that_changes_a_fact_is_rejected(sentence, language):
    assert reasons(sentence, language, FACTS[language])
