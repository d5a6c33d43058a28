"""Tasks for the compliance agent, from the demo's articles or from a line of evidence."""

from deskhand.contracts.after_sales import Action, Claim
from deskhand.contracts.documents import Article, Order
from deskhand.contracts.facts import Draft
from deskhand.contracts.payloads import CheckDraft
from deskhand.features.demo import FOLDER
from deskhand.infra.settings.compliance import ComplianceSettings
from deskhand.language.articles.quotation import PlainArticle
from deskhand.language.detect import language_of
from deskhand_compliance.rules import reasons_against
from tests.builders import candidate, inquiry

REFUND = Action(kind="refund", order_id="A-17", customer_id="ann", amount=59, currency="USD")
ORDER = Order(
    id="A-17",
    customer_id="ann",
    items=("earbuds",),
    amount=59,
    status="delivered",
    ordered_at="2026-12-20",
)


def cited(article):
    return candidate(
        article.id,
        title=article.title,
        url=article.url,
        language=language_of(article.body),
        **PlainArticle(article.body, article.url).excerpt(0)._asdict(),
    )


ARTICLES = {
    article.id: cited(article)
    for line in (FOLDER / "articles.jsonl").read_text(encoding="utf-8").splitlines()
    for article in [Article.model_validate_json(line)]
}


def claim(statement, action=None):
    return Claim(
        wish="refund",
        order=ORDER,
        confidence=1,
        granted=bool(action),
        action=action,
        statement=statement,
        language="en",
    )


def task(text, evidence="return-request", *, asked="Can you help?", claim=None, **draft):
    evidence = ARTICLES[evidence] if isinstance(evidence, str) else evidence
    draft = {"citations": (evidence.id,), "language": evidence.language} | draft
    return CheckDraft(
        inquiry=inquiry(asked), evidence=evidence, claim=claim, draft=Draft(text=text, **draft)
    )


def reasons(*arguments, rules=None, **fields):
    """All of them in one string, which is empty if the draft is accepted."""
    settings = ComplianceSettings(**rules or {})
    return "\n".join(reasons_against(task(*arguments, **fields), settings))
