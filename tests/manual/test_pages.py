import re
import tomllib

import pytest

from deskhand.contracts.enums import HandoffReason
from deskhand.infra.settings import Settings
from deskhand.infra.settings.plan import DEFAULT_PLAN
from docgen import settings
from docgen.pages import generate
from tests.manual.pages import DOCS, ROOT, code_blocks

TOP_PAGES = [ROOT / name for name in ("README.md", "README.zh.md", "CONTRIBUTING.md")]


def test_the_generated_pages_are_those_of_the_code():
    stale = [name for name, text in generate().items() if (DOCS / name).read_text("utf-8") != text]
    assert stale == [], "run make reference"


def test_every_setting_says_what_it_means():
    sections = settings.sections()
    assert [section.path for section in sections if not section.about] == [""]
    assert [(s.path, row.name) for s in sections for row in s.settings if not row.meaning] == []


def test_the_plan_that_the_guide_calls_the_default_is_the_default():
    _, shown = code_blocks(DOCS / "guides/plans.md")[0]
    assert Settings(**tomllib.loads(shown)).plan == DEFAULT_PLAN


@pytest.mark.parametrize(
    "english", [ROOT / "README.md", DOCS / "tutorial.md"], ids=lambda p: p.name
)
def test_the_chinese_page_has_the_same_commands_and_output(english):
    def without_comments(path):
        blocks = code_blocks(path)
        return [re.sub(r" +# .*", "", text) for kind, text in blocks if kind in {"sh", "text"}]

    assert without_comments(english.with_suffix(".zh.md")) == without_comments(english) != []


def test_every_page_is_in_the_sites_menu():
    menu = re.findall(r'"([\w./-]+\.md)"', (ROOT / "zensical.toml").read_text("utf-8"))
    assert sorted(menu) == sorted(str(page.relative_to(DOCS)) for page in DOCS.rglob("*.md"))


def test_the_links_outside_the_site_lead_to_files():
    """`make docs` checks those inside it."""
    pages = [*TOP_PAGES, ROOT / "CHANGELOG.md"]
    links = {
        link for p in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", p.read_text("utf-8"))
    }
    assert [link for link in links if not (ROOT / link).exists()] == []


def test_the_source_files_that_pages_name_exist():
    text = "".join(page.read_text("utf-8") for page in [*DOCS.rglob("*.md"), *TOP_PAGES])
    paths = re.findall(r"`((?:libs|services|tests|deploy|drills|examples|schemas)/[\w./-]+)`", text)
    assert [path for path in paths if "NAME" not in path and not (ROOT / path).exists()] == []


def test_every_hand_off_reason_is_explained():
    page = (DOCS / "reference/handoff-reasons.md").read_text("utf-8")
    assert [reason for reason in HandoffReason if f"`{reason}`" not in page] == []
