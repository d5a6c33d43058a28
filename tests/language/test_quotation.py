"""What a reply quotes of an article. The samples are model-written."""

from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.contracts.documents import Article
from deskhand.contracts.payloads import DraftReply
from deskhand.features.skills.reply import DraftReplySkill
from deskhand.infra.settings import Policy
from deskhand.language.articles.quotation import PlainArticle
from deskhand_reply.drafts import from_template
from deskhand_review.reviewer.pickers import reply_from
from tests.builders import candidate, inquiry
from tests.compliance.checks import reasons
from tests.orchestrator.life import Life

SOLUTION = "Restart the printer, wait for the green light, and then print the page from the menu."
OTHER = "## History\n\n" + "This model was first sold in shops a long time ago. " * 25


def quote(*sections, about):
    """With another section at the end, which makes the article too long to quote whole."""
    article = PlainArticle("\n\n".join([*sections, OTHER]), None)
    return article.excerpt_nearest(about).text


def test_a_short_article_is_quoted_whole_unless_it_answers_several_questions():
    body = "## Remove the ink{0}\nPull it.\n\n## Insert the ink{0}\nPush it."
    assert "Push it." in PlainArticle(body.format(""), None).excerpt(1).text
    assert "Push it." not in PlainArticle(body.format("?"), None).excerpt(1).text


def test_an_introduction_runs_on_into_the_solution_and_stops_there():
    sections = ("All about toner.", f"## Fix\n{SOLUTION}", OTHER)
    assert quote(*sections, about="toner") == f"All about toner.\n\nFix\n{SOLUTION}"


def test_steps_that_a_section_refers_back_to_come_with_it():
    later = f"Open Settings as above. {SOLUTION}"
    text = quote("## Open\n- Open Settings", "## Ink\n- Buy more", f"## Go\n{later}", about="green")
    assert text == f"Open\n- Open Settings\n\nGo\n{later}"


@pytest.mark.parametrize(
    "before",
    [
        "The fuser gets hot.",
        "## Safety\nThe fuser gets hot.",
        "## 注意事项\nThe fuser gets hot.",
        "## Heat\nThe fuser gets hot. Never touch it.",
        "## Heat\n:::danger\nThe fuser gets hot.\n:::",
        "## Toner\nThe fuser gets hot.",
    ],
)
def test_a_warning_that_covers_the_steps_comes_with_them(before):
    parent = "" if "Toner" in before else "## Toner"
    text = quote(before, parent, f"### Fix\n1. {SOLUTION}", about="green light")
    assert ("The fuser gets hot." in text, "long time ago" in text) == (True, False)


@pytest.mark.parametrize("heading", ["Step {}: Go on", "{}. Go on", "第{}步", "{}、继续"])
def test_steps_that_are_headings_are_quoted_together(heading):
    steps = [f"## {heading.format(n)}\nTurn knob{n}." for n in range(1, 31)]
    text = quote(*steps, about="knob15")
    assert text == "\n\n".join(step.removeprefix("## ") for step in steps)


def test_headings_that_are_announced_as_steps_are_quoted_together():
    text = quote("## Ink\nFollow these steps.", "### Open\nLift.", "### Fill\nPour.", about="pour")
    assert text == "Ink\nFollow these steps.\n\nOpen\nLift.\n\nFill\nPour."


@pytest.mark.parametrize("about", ["lift", "pour"])
def test_a_list_that_goes_on_under_the_next_heading_is_quoted_whole(about):
    text = quote("## Open\n1. Lift.", "## Fill\n2. Pour.", about=about)
    assert text == "Open\n1. Lift.\n\nFill\n2. Pour."


def test_the_console_and_the_rules_quote_as_the_writer_does():
    body = (
        f":::danger\nIt is hot.\n:::\n\n{OTHER}\n\n## Parcel\n1. Open the **parcel**.\n2. Shut it."
    )
    expected = "Warning: It is hot.\n\nParcel\n1. Open the parcel.\n2. Shut it."
    evidence = candidate(**PlainArticle(body, None).excerpt_nearest("parcel")._asdict())
    ticket = Life().run(article=evidence).ticket
    assert expected in reply_from(Article(id="a", title="Parcels", body=body), ticket)
    assert DraftReplySkill().fallback(ticket, Policy()).draft.text == expected


@pytest.mark.parametrize("lead_in", ["Do this:", "The next section tells you how.", "方法如下。"])
def test_a_lead_in_brings_the_next_section(lead_in):
    assert SOLUTION in quote(f"## Toner\n{lead_in}", f"## Fix\n{SOLUTION}", about="toner")


def test_a_lead_in_to_nothing_points_to_the_article():
    text = PlainArticle("It looks like this:", None).excerpt(0).text
    assert text == "It looks like this:\n(This continues in the full article.)"


def test_a_table_keeps_all_its_rows():
    rows = "".join(f"| {n} | Turn knob{n} |\n" for n in range(1, 41))
    text = quote(f"## Knobs\n| Step | Action |\n|--|--|\n{rows}", about="knob7")
    assert text.count("Turn knob") == 40


def test_a_long_text_without_headings_is_cut_between_its_procedures():
    prose = "This model was first sold in shops a long time ago.\n" * 150
    steps = "".join(f"{n}、Turn knob{n}.\nWait for the light.\n" for n in range(1, 81))
    text = quote(f"{prose}Do this:\n{steps}Never force it.\n{prose}", about="knob40")
    assert f"Do this:\n{steps}Never force it." in text
    assert text.count("long time ago") < 100


def test_a_procedure_beyond_every_limit_is_not_sent_in_part():
    body = "".join(f"{n}. {SOLUTION}\n" for n in range(1, 900))
    evidence = candidate(**PlainArticle(body, None).excerpt(0)._asdict())
    assert "characters, and may have" in reasons(draft(evidence), evidence)


def draft(evidence):
    return from_template(DraftReply(inquiry=inquiry(), language="en", evidence=evidence)).text


WARNINGS = [
    "Never touch {}, see picture below.",
    "**Warning:** {} is hot.",
    ":::danger\n{} is hot.\n:::",
    '!!! warning "Heat"\n    {} is hot.',
    "> [!CAUTION]\n> {} is hot.",
    "<Warning>\n  {} is hot.\n</Warning>",
    "切勿触摸 {}，如下图所示。",
]
STEPS = [
    "Pull out {} as in the picture below.",
    "Open {}:\n\n    ![Lid](lid.png)",
    "Choose one:\n    - the red {}\n        1. Lift it.\n    - the blue one",
    "Run this:\n\n    ```\n    reset {} --all\n    ```\n\n    Then wait.",
    "Wait for the light.\n\n    Wait for the light.\n\n    Press {}.",
]


@st.composite
def procedures(draw):
    """Return an article with one procedure, and the words that mark its steps and warnings."""
    numbers, marks = count(), []

    def marked(templates):
        marks.append(f"part{next(numbers)}x")
        return draw(st.sampled_from(templates)).format(marks[-1])

    def warning(heading=""):
        return heading + marked(WARNINGS) if draw(st.booleans()) else ""

    def prose():
        return "This model was first sold a long time ago.\n\n" * draw(st.sampled_from([0, 2, 40]))

    blocks = [warning(), prose(), warning("## Before you begin\n\n"), OTHER, "## Toner", prose()]
    blocks += [warning(), "Follow these steps:"]
    as_headings, first = draw(st.booleans()), len(marks)
    for number in range(1, draw(st.sampled_from([2, 5, 30]))):
        if as_headings:
            blocks += [f"### Step {number}", marked(STEPS[:1]), warning()]
        else:
            blocks.append(f"{number}.".ljust(4) + marked(STEPS))
    match = draw(st.sampled_from(marks[first:]))
    blocks += [warning(), prose(), warning("### Warning\n\n")]
    blocks += [draw(st.sampled_from(["", "It then looks like this:"]))]
    return "\n\n".join(blocks), marks, match


@settings(derandomize=True, max_examples=60, deadline=None)
@given(procedures())
def test_a_draft_has_every_step_and_warning_in_order_ends_well_and_passes_the_check(procedure):
    body, marks, match = procedure
    article = Article(id="toner", title="Toner", body=body, url="https://a.example/toner")
    excerpt = PlainArticle(article.body, article.url).excerpt_nearest(match)
    evidence = candidate(url=article.url, **excerpt._asdict())
    text = draft(evidence)
    positions = [text.find(mark) for mark in marks]
    assert -1 not in positions
    assert positions == sorted(positions)
    assert not excerpt.text.endswith(":")
    assert not reasons(text, evidence)
