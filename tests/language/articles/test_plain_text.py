"""Markdown as plain text. The samples are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.language.articles.instructions import phrases_for
from deskhand.language.articles.plain_text import joined, plain_blocks

ELSEWHERE = "(The picture is in the full article.)"


def plain(markdown, url="https://a.example/help/x"):
    return joined(plain_blocks(markdown, url, phrases_for(markdown, url)))


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "Open **Settings** at [home](https://b.example).",
            "Open Settings at home (https://b.example).",
        ),
        (
            "Keep it *dry*, *包邮*. See <https://a.example>.",
            "Keep it dry, 包邮. See https://a.example.",
        ),
        ("**注意：**请先断电。", "注意：请先断电。"),
        (
            "[form][f], [us](mailto:a@b.example)\n\n[f]: /f.pdf",
            "form (https://a.example/f.pdf), us (a@b.example)",
        ),
        ("* One\n- ;\n* Two", "- One\n- Two"),
        ("1. One\n  - a\n2. Two\n  1. b\n3. End", "1. One\n   - a\n2. Two\n   1. b\n3. End"),
        ("1. One\n1. Two", "1. One\n2. Two"),
        (
            "Spray the leaves every three days, but do not\nspray in the sun.",
            "Spray the leaves every three days, but do not spray in the sun.",
        ),
        ("| Port | 993 |\n|---|---|\n| Security | TLS |", "- Port: 993\n- Security: TLS"),
        (
            "| Zone | Slow | Fast |\n|--|--|--|\n| EU | | 12 | Not Malta |",
            "- EU: Fast 12, Not Malta",
        ),
        ("{|\n|To:||Everyone\n|-\n|}", "- To: Everyone"),
        ("<ol><li>Open it<li>Close it</ol>", "1. Open it\n2. Close it"),
        ("Type `**a** <br>` and <kbd>F5</kbd>", "Type **a** <br> and F5"),
        ("```\nls | wc\n  | x <Note>y</Note>\n```", "ls | wc\n  | x <Note>y</Note>"),
        ("Add:\n\n    <div>a*b*</div>\n    # end", "Add:\n\n<div>a*b*</div>\n# end"),
        ("Free.<!-- offer 20% -->", "Free."),
    ],
)
def test_markup_becomes_plain_text(markup, text):
    assert plain(markup) == text


@pytest.mark.parametrize(
    "text",
    [
        "Error shows <order_id> and <script>x()</script>",
        "Press <Enter>, type <Your Name>, and set <Port>993</Port>.",
        "Delete *.tmp and *.*, a*b*c or 2 * 3 * 4, then dial *#06#*.",
        r"Open \\server\share\*.tmp or C:\Program Files\_old\ and __init__.py",
        "> 5 kg costs more.",
        "[Warning]: Hot",
        "import duties are paid by you.",
        "Run:\n\nreboot\n\nAnd again:\n\nreboot",
        "3. Open:\n   - the lid\n     1. Lift.\n     2. Hold."
        "\n   - the tray\n\n   Then wait.\n7. Close.",
        "1、打开前盖。\n   a. 按住按钮。\n2、取出墨盒。",
    ],
)
def test_plain_text_and_what_only_looks_like_markup_stay_whole(text):
    assert plain(text) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (":::danger\nIt is hot.\n:::", "Warning: It is hot."),
        (":::danger It is hot. :::", "Warning: It is hot."),
        ("::: tip[Faster]\n- Skip it.\n:::", "Tip (Faster):\n- Skip it."),
        ('!!! note "Windows"\n    Restart.', "Note (Windows): Restart."),
        ('=== "macOS"\n    Click **OK**.', "macOS\n\nClick OK."),
        ("```{warning}\nIt is **hot**.\n```", "Warning: It is hot."),
        ("It is hot.\n{: .warning}", "Warning: It is hot."),
        ("> [!WARNING]\n> It is hot.", "Warning: It is hot."),
        ("<Warning>It is **hot**.</Warning>", "Warning: It is hot."),
        (
            '<Callout type="error" icon={<Fire a={1} />}>\n    It is hot.\n</Callout>',
            "Warning: It is hot.",
        ),
        ('{% hint style="danger" %}\nIt is hot.\n{% endhint %}', "Warning: It is hot."),
        ("{{< note >}}Restart.{{< /note >}}", "Note: Restart."),
        ("1. Open.\n   <Note>Slowly.</Note>\n2. Close.", "1. Open.\n\n   Note: Slowly.\n2. Close."),
        ("<Steps>\n  <Step>Open.</Step>\n  <Step>Close.</Step>\n</Steps>", "1. Open.\n2. Close."),
        ('<Tabs>\n<TabItem label="Mac">Click.</TabItem>\n</Tabs>', "Mac\n\nClick."),
        (":::danger\n切勿触摸定影器。\n:::", "警告：切勿触摸定影器。"),
    ],
)
def test_callouts_and_components_become_plain_warnings_notes_and_steps(markup, text):
    assert plain(markup) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "2. Pull it out as in the picture below.",
            "2. Pull it out as in the picture below.",
        ),
        (
            "Never touch it, see picture below.\n![The fuser](f.png)",
            "Never touch it, see picture below.\n(Picture: The fuser, https://a.example/help/f.png)",
        ),
        ("1. ![](data:image/png;base64,AAAA)", f"1. {ELSEWHERE}"),
        (
            'Click <img src="/gear.png" alt="Settings">.',
            "Click (Picture: Settings, https://a.example/gear.png).",
        ),
        ("取出墨盒，如下图所示。![](data:,)", "取出墨盒，如下图所示。（图片见完整文章。）"),
    ],
)
def test_a_sentence_that_points_to_a_picture_stays_and_the_picture_is_named(markup, text):
    assert plain(markup) == text


def test_a_picture_without_an_absolute_address_is_described():
    assert plain("![The lid](lid.png)", None) == "(Picture not shown: The lid)"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('{{< figure src="a.png" title="Lid" >}}', "(Picture: Lid, https://a.example/help/a.png)"),
        ("{{< youtube x1Y >}}", "https://youtu.be/x1Y"),
        ('[Ink]({{< ref "ink" >}})', "Ink (https://a.example/help/ink)"),
        ("Press {{% key %}}Go{{% /key %}}.{{< toc >}}", "Press Go."),
        ('<iframe src="//v.example/1" allowfullscreen></iframe>', "https://v.example/1"),
        ('<video><source src="https://v.example/1"></video>', "https://v.example/1"),
        ("Free.[^1] Not [^abc].\n\n[^1]: In May.", "Free.[1] Not [^abc].\n\n[1] In May."),
        ("~~€9~~ <del>€8</del> €7", "(crossed out: €9) (crossed out: €8) €7"),
        ("In 3~~5 or 7~~9 days", "In 3~~5 or 7~~9 days"),
        ("`{{< toc >}} ~~a~~ [^1]`", "{{< toc >}} ~~a~~ [^1]"),
        ("| Plan | Chat |\n|-|-|\n| Pro | ![Included](t.png) |", "- Plan: Chat\n- Pro: Included"),
        (
            "<table><tr><th rowspan=2>Size<th colspan=2>Chest<tr><th>cm<th>in"
            "<tr><td>S<td>90<td>35<tr><td>XS<td colspan=2>ask</table>",
            "- S: Chest cm 90, Chest in 35\n- XS: Chest cm ask, Chest in ask",
        ),
    ],
)
def test_shortcodes_embeds_footnotes_and_tables_read_as_text(markup, text):
    assert plain(markup) == text


def test_the_most_deeply_nested_text_is_kept():
    assert "needle" in plain("> - " * 200 + "needle")


MARKS = [*"\n *_|>-#`", "\n\n", "    ", "1. ", ":::", "!!! ", "<Note>", "</Note>", "<b>", "</b>"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.lists(st.sampled_from(MARKS), max_size=4), max_size=12))
def test_no_word_is_lost_whatever_marks_stand_around_it(gaps):
    markup = "".join(f"{''.join(gap)} word{number}x " for number, gap in enumerate(gaps))
    if "```" not in markup:  # what follows on the line of a fence names the code's language
        text = plain(markup)
        assert [n for n in range(len(gaps)) if f"word{n}x" not in text] == []
