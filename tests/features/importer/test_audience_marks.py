"""Labels, notices and markup that reserve an article for staff. The samples are model-written."""

import json

import pytest

from deskhand.contracts.documents import Article
from deskhand.features.importer import read_documents

PROSE = "Pack the kettle well.\n\n" * 15
MARKS = [
    "This page is meant for our support team.",
    "For staff use only.",
    "Offer a voucher first. Never forward this to a customer.",
    "These steps must not be shared outside the company.",
    "**Company confidential**",
    "## Escalation (staff only)",
    "### Notes for agents",
    "> **Note to agents:** offer a voucher first.",
    ":::internal\nOffer a voucher.\n:::",
    "<!-- internal -->\nOffer a voucher.",
    '<section data-visibility="staff">Offer a voucher.</section>',
    '<p class="box agent-only">Offer a voucher.</p>',
    "<InternalOnly>Offer a voucher.</InternalOnly>",
    "以下内容仅限内部员工查阅。",
    "先送优惠券，切勿向顾客透露。",
    "## 内部备注",
    "此文档为内部资料",
]
TOPICS = [
    "## Internal storage is full",
    "## Private browsing",
    "- Internal: 64 GB\n- Private: only you can see it",
    "Do not share your password with customers.",
    "Admins only: this needs the owner role.",
    "Our staff only ask for your order number.",
    "For external use only.",
    'See <a class="reference internal" href="/a">Staff only</a>.',
    "The sign reads:\n\n```\nStaff only\n```",
    "<!-- Internal note: check this in May -->",
    "验证码很重要，请勿外传。",
    "## 内部存储空间不足",
]


@pytest.mark.parametrize("text", MARKS + TOPICS)
def test_a_mark_anywhere_makes_an_article_internal_and_a_topic_does_not(read, text):
    body = f"{PROSE}{text}\n\nThank you."
    row = json.dumps({"id": "kettle", "title": "Kettles", "body": body})
    for name, content in {"kettle.md": f"# Kettles\n\n{body}", "a.json": row}.items():
        found = read(content, Article, name)
        named = any(it.startswith("Internal") and it.endswith("kettle.") for it in found.notes)
        assert (found.documents[0].is_public, named) == (text in TOPICS, text in MARKS)


def test_a_footer_counts_although_it_is_not_imported(read):
    page = "<main><p>Offer a voucher.</p></main><footer>© Acme | For internal\n use only</footer>"
    assert not read(page, Article, "a.html").documents[0].is_public


def test_a_public_field_does_not_publish_a_part_for_staff(read):
    page = "---\naudience: public\n---\nPack it.\n\n## Agent notes\n\nOffer a voucher."
    assert not read(page, Article, "a.md").documents[0].is_public


@pytest.mark.parametrize(
    ("path", "public"),
    [
        *((it, False) for it in ("_drafts/a", "Returns [private]/a", "客服手册/a", "internal/a")),
        *(
            (it, False)
            for it in ("en/a.internal", "en/returns-internal", "en/returns (staff only)")
        ),
        *((it, True) for it in ("private-browsing/a", "mail/drafts/a", "en/internal-storage")),
    ],
)
def test_a_path_counts_whatever_the_id_and_however_much_of_it_is_imported(tmp_path, path, public):
    file = tmp_path / f"{path}.md"
    file.parent.mkdir(parents=True)
    file.write_text("---\nid: 7\n---\n# Kettles\n\nPack it.")
    for imported in (tmp_path, file.parent, file):
        assert read_documents(imported, Article).documents[0].is_public == public
