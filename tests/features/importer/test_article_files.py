import base64
import io

import docx
import pytest

from deskhand.contracts.documents import Article
from deskhand.features.importer import BadFile, Options, read_documents
from deskhand.language.articles.quotation import PlainArticle

PAGE = """<!doctype html><meta charset="gbk"><title>Returns | Shop</title>
<link rel="canonical" href="https://shop.example/help/returns"><script>track()</script>
<header><a href="/">Shop</a></header><nav>Home</nav>
{open}<h1>Returns</h1><p>退货 see <a href="fees">the fees</a>.<h2>Steps</h2>
<ol><li>Pack it<li>Post it</ol>
<table><tr><td>Item<td>Days<tr><td>Mug<td>30</table>{close}
<aside>Popular</aside><footer>Legal</footer>"""
STEPS = "## Steps\n\n1. Pack it\n2. Post it\n\n| Item | Days |\n| --- | --- |\n| Mug | 30 |"
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAA"
    "DUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)


def quoted(article):
    return PlainArticle(article.body, article.url).excerpt(0).text


def pdf(*lines):
    text = " ".join(f"({line}) Tj 0 -20 Td" for line in lines)
    stream = f"BT /F 12 Tf 50 700 Td {text} ET"
    return (
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
        "2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n"
        "3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n"
        f"4 0 obj <</Length {len(stream)}>> stream\n{stream}\nendstream endobj\n"
        "trailer <</Root 1 0 R>>\n%%EOF"
    )


@pytest.mark.parametrize(
    "content",
    [
        "---\nid: 007\nTitle: Returns\nintents: [a, b]\ndescription: Short\n---\nYou have 30 days.",
        "\ufeff---\r\nid: '007'\r\nintents: a, b\r\n---\r\n\r\n# Returns\r\nYou have 30 days.\r\n",
        '+++\nid = "007"\nintents = ["a", "b"]\n+++\nReturns\n===\n\nYou have 30 days.',
    ],
)
def test_markdown_takes_its_fields_from_the_front_matter_and_heading(read, content):
    assert read(content, Article, "a.md").documents == [
        Article(id="007", title="Returns", body="You have 30 days.", intents=("a", "b"))
    ]


@pytest.mark.parametrize("tag", ["main", "article", "div"])
def test_html_keeps_its_main_content_as_markdown(read, tag):
    page = PAGE.format(open=f"<{tag}>", close=f"</{tag}>").encode("gbk")
    assert read(page, Article, "a.html").documents == [
        Article(
            id="a",
            title="Returns",
            body=f"退货 see [the fees](https://shop.example/help/fees).\n\n{STEPS}",
            url="https://shop.example/help/returns",
        )
    ]


def test_word_keeps_its_headings_lists_and_tables(read):
    document = docx.Document()
    document.add_heading("Returns", 0)
    document.add_heading("Steps", 2)
    for step in ("Pack it", "Post it"):
        document.add_paragraph(step, "List Number")
    table = document.add_table(2, 2)
    for number, text in enumerate(("Item", "Days", "Mug", "30")):
        table.cell(*divmod(number, 2)).text = text
    document.save(file := io.BytesIO())
    assert read(file.getvalue(), Article, "a.docx").documents == [
        Article(id="a", title="Returns", body=STEPS)
    ]


def test_the_first_of_several_chapters_is_not_the_title(read):
    document = docx.Document()
    for chapter in ("Overview", "Fees"):
        document.add_heading(chapter, 1)
    document.save(file := io.BytesIO())
    (article,) = read(file.getvalue(), Article, "Warranty_terms.docx").documents
    assert (article.title, article.body) == ("Warranty terms", "# Overview\n\n# Fees")


def test_word_keeps_the_place_of_a_picture(read):
    document = docx.Document()
    document.add_paragraph("Pull the tab, as shown here:")
    document.add_picture(io.BytesIO(base64.b64decode(PIXEL)))
    document.save(file := io.BytesIO())
    (article,) = read(file.getvalue(), Article, "a.docx").documents
    assert quoted(article) == "Pull the tab, as shown here:\n\n(Picture not shown.)"


def test_html_keeps_its_pictures_and_warnings(read):
    page = f"""<link rel="canonical" href="https://shop.example/help/ink">
    <aside class="admonition danger"><p class="admonition-title">Hot</p><p>Wait.</p></aside>
    <ol><li>Open it: <img src="lid.png" alt="The lid"><li><img src="data:image/png;base64,{PIXEL}">
    <li>Close it.<img src="track.gif" width="1"></ol>"""
    assert quoted(read(page, Article, "a.html").documents[0]).splitlines() == [
        "Warning (Hot): Wait.",
        "",
        "1. Open it: (Picture: The lid, https://shop.example/help/lid.png)",
        "2. (The picture is in the full article.)",
        "3. Close it.",
    ]


def test_mdx_is_stored_as_markdown_without_its_code_and_tags(read):
    text = """---
id: ink
---
import Tabs from '@theme/Tabs';
export const meta = {
  a: 1,

  b: 2,
};

# Ink

Press <Key>OK</Key> and enter `<Key>` or <order_id>.{/* ask Sam */}

<Warning>It is hot.</Warning>
"""
    assert read(text, Article, "a.mdx").documents == [
        Article(
            id="ink",
            title="Ink",
            body="Press OK and enter `<Key>` or <order_id>.\n\n:::warning\nIt is hot.\n:::",
        )
    ]


def test_a_pdf_gives_its_text(read):
    (article,) = read(pdf("Returns", "You have 30 days."), Article, "a.pdf").documents
    assert (article.title, article.body) == ("Returns", "Returns\nYou have 30 days.")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", "Text", "a.pdf is damaged, locked or not a PDF"),
        ("a.docx", "Text", "a.docx is damaged, locked or not a Word document"),
        ("a.doc", "Text", ".docx"),
        ("a.md", "---\ntitle: [\n---\nText", "a.md: the front matter is not valid"),
        ("a.md", "# Only a title", "a.md: body: it is empty"),
        ("a.html", "<p>退货</p>".encode("gbk"), "--encoding gb18030"),
        ("a.html", "<div>" * 2000 + "Text", "a.html: its elements are nested too deeply"),
        ("a.html", "<br>" * 30_000, "limit of 30,000 elements"),
        ("a.html", "<script>render()</script>", "a.html: body: it is empty"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_page_is_named_with_the_cause(refusal, name, content, cause):
    assert cause in refusal(content, Article, name)


def test_a_folder_is_read_by_path_and_one_scan_does_not_hold_up_the_rest(tmp_path):
    files = {
        "en/gift-cards.TXT": "They never expire.",
        "zh/gift-cards.md": "# 礼品卡\n永不过期。",
        "zh/soon.md": "---\ndraft: true\n---\nNot yet.",
        "scan.pdf": pdf(),
        "logo.png": "",
        "~$open.docx": "",
        ".git/notes.md": "Private",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    with pytest.raises(BadFile, match=r"scan\.pdf has no text"):
        read_documents(tmp_path, Article)

    reading = read_documents(tmp_path, Article, Options(skip_bad=True))
    assert [(it.id, it.title) for it in reading.documents] == [
        ("en/gift-cards", "gift cards"),
        ("zh/gift-cards", "礼品卡"),
    ]
    assert len(reading.skipped) == 1
    assert (".png" in reading.notes[0], "drafts: 1" in reading.notes[1]) == (True, True)


WRAPPED = (
    "Spray the leaves with soapy water every 3 days. Do not",
    "spray in the sun. We refund no plant that pests damage after",
    "14 days.",
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pdf", pdf(*WRAPPED)),
        *((name, "\n".join(WRAPPED)) for name in ("a.txt", "a.html")),
    ],
)
def test_a_sentence_that_was_broken_at_the_margin_is_whole(read, name, content):
    assert read(content, Article, name).documents[0].body == " ".join(WRAPPED)


def test_a_chinese_sentence_is_joined_without_a_space(read):
    lines = ("每三天用肥皂水喷洒一次叶片，喷洒之后保持通风，同时请注意不要", "在阳光下喷洒。")
    assert read("\n".join(lines), Article, "a.txt").documents[0].body == "".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        "sudo apt-get install printer-driver-all cups\nsudo reboot",
        "1. Open the settings of the printer that you use\n2. Choose Reset.",
        "## A heading that is long enough to fill a line\niPhones need no driver.",
    ],
)
def test_commands_lists_and_headings_keep_their_lines(read, text):
    assert read(text, Article, "a.txt").documents[0].body == text


def test_a_comment_in_code_is_kept(read):
    text = "Type `<!-- this -->`:\n```\n<!-- a line of code -->\n```"
    assert read(text, Article, "a.md").documents[0].body == text


def test_a_comment_in_markdown_is_not_for_customers(read):
    text = "<!-- Internal:\n# give 20% off -->\n# Returns\nYou have 30 days.<!-- or 60 -->"
    assert read(text, Article, "a.md").documents == [
        Article(id="a", title="Returns", body="You have 30 days.")
    ]


@pytest.mark.parametrize(
    ("html", "seen"),
    [
        (
            "<table><tr><th>To<th>By<th>Fee<tr><td rowspan=2>UK<td>Post<td rowspan=3>£3"
            "<tr><td>Van<tr><td colspan=2>EU</table>",
            "| UK | Post | £3 |\n| UK | Van | £3 |\n| EU |  | £3 |",
        ),
        ("It costs £9<sup>1</sup>.", "£9¹."),
        ("<details><summary>Soil?</summary>No.</details>", "Soil?\n\nNo."),
        ('<a href="https://a.example" title="Home">us</a>', "[us](https://a.example)"),
        ('<meta charset="ISO-8859-1">€20'.encode("cp1252"), "€20"),
        ('<meta charset="gb2312">陶喆'.encode("gbk"), "陶喆"),
    ],
)
def test_html_says_what_a_browser_shows(read, html, seen):
    assert read(html, Article, "a.html").documents[0].body.endswith(seen)
