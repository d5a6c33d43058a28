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
FILLER = "This model was first sold in shops a long time ago. "
OTHER = f"## History\n\n{FILLER * 45}\n\n## Awards\n\n{FILLER * 45}"
PARTIAL = "\n\n(This is only part of the article.)"


def quote(*sections, about):
    """With another section at the end, which makes the article too long to quote whole."""
    article = PlainArticle("\n\n".join([*sections, OTHER]), None)
    text = article.excerpt_nearest(about).text
    assert text.endswith(PARTIAL)
    return text.removesuffix(PARTIAL)


def answer(body, question, title=""):
    """Return the quotation, which the compliance check must accept."""
    excerpt = PlainArticle(body, None, title).excerpt_nearest(question)
    evidence = candidate(**excerpt._asdict())
    assert not reasons(draft(evidence), evidence, rules={"max_length": 50_000})
    return excerpt.text


def test_an_article_on_one_task_is_quoted_whole_whatever_its_headings():
    body = (
        "## Water\nClose the valve under the sink.\n\n## Cartridge\nUnscrew the cartridge.\n\n"
        f"## Our story\n{FILLER * 50}\n\n## Afterwards\nLet it run for a minute."
    )
    assert answer(body, "cartridge").replace("\n\n", "\n") == (
        body.replace("## ", "").replace(" \n", "\n").replace("\n\n", "\n")
    )


def test_a_very_long_article_keeps_the_short_sections_around_the_match():
    sections = ("## Water\nClose the valve.", "## Tap\nUnscrew the cartridge.", "## End\nOpen it.")
    assert quote(OTHER, *sections, about="cartridge") == "\n\n".join(it[3:] for it in sections)


@pytest.mark.parametrize(
    "warning", ["**Caution:** Unplug it.", "> Never leave it on. Unplug it.", "警告：Unplug it."]
)
def test_a_labelled_warning_anywhere_in_a_very_long_article_is_quoted(warning):
    text = quote(
        f"## Fix\n1. {SOLUTION}",
        OTHER,
        f"## Storage\nKeep it dry. Cool too. And dark.\n\n{warning}",
        about="green",
    )
    assert ("Unplug it." in text, "Keep it dry." in text) == (True, False)


FAQ = {
    "Can I bring a dog": "Small dogs travel free.",
    "Is there Wi-Fi": "Only on the upper deck.",
    "Where do bicycles go": "On the car deck.",
    "When does boarding close": "Half an hour before we sail.",
}


@pytest.mark.parametrize(
    "entry",
    [
        "## {}?\n{}",
        "**{}?**\n\n{}",
        "**{}?**\n{}",
        "Q: {}\nA: {}",
        "问：{}？\n答：{}",
        "<details><summary>{}?</summary>{}</details>",
    ],
)
def test_an_faq_gives_the_entry_that_was_asked_about_or_else_all_of_its_few(entry):
    entries = "\n\n".join(entry.format(*pair) for pair in FAQ.items())
    body = f"For all our ferries.\n\n{entries}\n\n**Warning:** Decks are slippery."
    text = answer(body, "Can my bicycle come along?")
    assert [it for it in FAQ.values() if it in text] == ["On the car deck."]
    assert "For all our ferries." in text
    assert "Decks are slippery." in text
    assert all(it in answer(body, "What about my poodle?") for it in FAQ.values())


def test_a_warning_in_another_entry_is_quoted_only_if_it_names_the_same_subject():
    body = (
        "## Can I bring a dog?\nYes.\n\nWarning: Keep dogs off the bicycle racks.\n\n"
        "## Is there food?\nYes.\n\nWarning: It may contain nuts.\n\n"
        "## Where do bicycles go?\nOn the car deck."
    )
    text = answer(body, "Where does my bicycle go?")
    assert ("bicycle racks" in text, "nuts" in text) == (True, False)


@pytest.mark.parametrize(
    "body",
    [
        "## What first?\nShut the valve.\n## How is it swapped?\n1. Twist.\n## And then?\nRinse.",
        "1. Shut the valve.\n\nStiff?\nOil it.\n\n2. Twist.\n\nSwapped?\nGood.\n\nWet?\nRinse.",
    ],
)
def test_questions_around_one_procedure_are_no_faq(body):
    text = answer(body, "How is it swapped?")
    assert all(step in text for step in ("Shut the valve.", "Twist.", "Rinse."))


def test_a_list_of_error_codes_under_headings_gives_the_one_that_was_named():
    body = "Unplug it first.\n\n" + "".join(f"## Error F{n}\nTurn knob{n}.\n" for n in range(1, 7))
    assert answer(body, "It shows F4") == f"Unplug it first.\n\nError F4\nTurn knob4.{PARTIAL}"


@pytest.mark.parametrize(("sentences", "both"), [(1, True), (25, False)])
def test_other_platforms_are_left_out_only_if_they_are_long(sentences, both):
    body = f"## On iPhone\nTap Share. {FILLER * sentences}\n## On Mac\n{FILLER * sentences}"
    assert ("Tap Share." in answer(body, "How on my Mac?")) is both


def test_only_the_second_subject_of_a_title_is_left_out():
    body = "## Parking fees\nTwo euros.\n\n## Renting a locker\nAsk us.\n\n## Lost keys\nPay."
    title = "Parking and lockers"
    assert answer(body, "Is parking free?", title) == f"Parking fees\nTwo euros.{PARTIAL}"
    assert answer(body, "Renting a locker?", title).startswith("Parking fees")


CITIES = "Oslo Bergen Lund Turku Riga Tartu Gdansk Kiel Ghent Porto 上海 乌鲁木齐市".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("head", "row"),
    [("| City | Fare | Hours |\n|-|-|-|\n", "| {} | €{} | 3 |\n"), ("", "- **{}**: €{}\n")],
)
@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("How much to Riga?", ["Riga"]),
        ("Kiel or Lund, for 2?", ["Lund", "Kiel"]),
        ("去乌鲁木齐多少钱", ["乌鲁木齐市"]),
        ("How much to Paris?", CITIES),
    ],
)
def test_a_lookup_table_gives_the_named_rows_with_its_notes(head, row, question, wanted):
    rows = "".join(row.format(city, fare) for fare, city in enumerate(CITIES, 20))
    text = answer(f"One way:\n\n{head}{rows}\nChildren pay half.", question)
    assert [city for city in CITIES if city in text] == wanted
    assert text.startswith("One way:\n- ")
    assert "Children pay half." in text
    assert text.endswith(PARTIAL) is (wanted != CITIES)


@pytest.mark.parametrize(
    ("question", "rows"), [("Is locker 7 free?", 1), ("Where is KX-1207?", 1), ("Any 7 left?", 10)]
)
def test_a_very_long_table_is_never_quoted_whole(question, rows):
    body = "".join(f"- Locker {n}: key KX-{1200 + n}, in the east hall\n" for n in range(1, 400))
    text = answer(body, question)
    assert (text.count("- Locker"), "Locker 7:" in text) == (rows, True)


def test_a_row_brings_the_row_that_it_refers_to():
    rows = "".join(f"- E{n}: Turn the knob.\n" for n in range(10, 22)) + "- E30: See E12."
    assert answer(rows, "e30") == f"- E12: Turn the knob.\n- E30: See E12.{PARTIAL}"


@pytest.mark.parametrize("item", ["- {1}: Turn it.\n", "- Step {0}: Turn {1} by 90.\n"])
def test_a_bulleted_procedure_keeps_all_its_items(item):
    body = "".join(item.format(*pair) for pair in enumerate(CITIES, 1))
    assert answer(body, "Riga") == body.strip()


def test_a_footnote_follows_the_text_that_cites_it():
    text = quote(
        "## Fee\nTwo euros.[^a]", OTHER, "## Last\nBye.\n\n[^a]: Cash only.", about="euros"
    )
    assert text == "Fee\nTwo euros.[a]\n\nLast\n[a] Cash only."


def test_an_introduction_runs_on_into_the_solution_and_stops_there():
    sections = ("All about toner.", f"## Fix\n{SOLUTION}", OTHER)
    assert quote(*sections, about="toner") == f"All about toner.\n\nFix\n{SOLUTION}"


def test_steps_that_a_section_refers_back_to_come_with_it():
    later = f"Open Settings as above. {SOLUTION}"
    text = quote(
        "## Open\n- Open Settings", f"## Ink\n{FILLER * 9}", f"## Go\n{later}", about="green"
    )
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
    expected = "Warning: It is hot.\n\nParcel\n1. Open the parcel.\n2. Shut it." + PARTIAL
    evidence = candidate(**PlainArticle(body, None).excerpt_nearest("parcel")._asdict())
    ticket = Life().run(article=evidence).ticket
    assert expected in reply_from(Article(id="a", title="Parcels", body=body), ticket)
    assert DraftReplySkill().fallback(ticket, Policy()).draft.text == expected


@pytest.mark.parametrize("lead_in", ["Do this:", "The next section tells you how.", "方法如下。"])
def test_a_lead_in_brings_the_next_section(lead_in):
    assert SOLUTION in quote(f"## Toner\n{lead_in}", f"## Fix\n{SOLUTION}", about="toner")


def test_a_lead_in_to_nothing_points_to_the_article():
    text = PlainArticle("It looks like this:", "https://a.example").excerpt(0).text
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
