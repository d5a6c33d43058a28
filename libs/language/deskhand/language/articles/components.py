"""Rewrites what Markdown parsers do not know as Markdown: JSX, HTML, shortcodes and comments.

Only a tag that is closed counts as one, so `<order_id>` and `<Enter>` stay. Code stays too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import dedent, indent

from deskhand.language.articles.html_tables import flatten_tables
from deskhand.language.articles.instructions import callout_kind
from deskhand.language.articles.markdown import MAX_DEPTH, PARSER

_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_VALUE = rf"""(?:"[^"]*+"|'[^']*+'|{_BRACES}|[\w%#.-]++)"""
_CODE = (
    r"(?P<code>(?<![`~])(?P<fence>```++|~~~++)[^`\n]*+\n.*?(?:^[ \t>]*+(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`++)[^`\n]++(?P=ticks))"
)
_COMMENT = re.compile(
    rf"{_CODE}|<!--(?:(?!<!--).)*?-->|\{{/\*(?:(?!\{{/\*).)*?\*/\}}", re.DOTALL | re.MULTILINE
)
_MARK = re.compile(
    rf"{_CODE}|(?P<tab>^(?P<margin> *+)===\+? (?=\"))|(?P<late_end>(?<=[^\s:]) ?:::[ \t]*$)"
    r"|\[\^(?P<footnote>[\w-]{1,30})\](?P<defines>:)?"
    r"|(?:(?P<hugo>\{\{[<%])|\{%) ?(?P<ends>/ ?|end)?(?P<shortcode>\w[\w-]*+)"
    r"(?P<options>[^{}\n]*?)[>%]\}\}?"
    rf"|<(?P<slash>/)?(?P<name>[A-Za-z][\w.]*+)(?P<attributes>(?:\s++[\w:@-]++(?:={_VALUE})?)*+)"
    r"\s*+(?P<empty>/)?>",
    re.DOTALL | re.MULTILINE,
)
_ATTRIBUTE = re.compile(r"""\b(\w++)=(?:\{\s*+(?:\w++\()?)?(?:"([^"]*+)"|'([^']*+)')""")
_ARGUMENT = re.compile(r'\s++(?:"([^"]++)"|([\w./#-]++)(?!=))')
_MODULE_LINE = re.compile(
    r"""import\s+(?:[\w\s{},*$]{1,1000}\sfrom\s+)?["']"""
    r"|export\s+(?:default\s|(?:const|let|var)\s+\w+\s*[=:]|(?:async )?function\s|[{*])"
)

_VOID = {"br", "hr", "img", "source", "embed"}
_STRUCTURES = {"table", "ul", "ol", "dl", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = {"div", "p", "details", "section", "aside", "figure", "center", "blockquote"}
_SPANS = {"a", "b", "i", "u", "em", "strong", "small", "span", "kbd", "sub", "sup", "tt", "code"}
_HTML = _VOID | _STRUCTURES | _BLOCKS | _SPANS | {"summary", "figcaption", "mark", "del", "s"}
_EMBEDS = {"iframe", "video", "audio", "source", "embed"}
_HTML |= _EMBEDS
_SHORTCODES = {"tabs", "tab", "stepper", "step", "details", "embed"}
_VIDEO_SITES = {"Youtube": "https://youtu.be/", "Vimeo": "https://vimeo.com/"}


@dataclass
class _Element:
    name: str
    attributes: dict[str, str]
    start: int
    inner_start: int
    inner_end: int = 0
    end: int = 0
    """Zero until the closing tag is found."""
    replacement: str | None = None
    argument: str = ""
    """A shortcode's first argument, if that has no name."""
    children: list[_Element] = field(default_factory=list)

    @property
    def title(self) -> str:
        keys = ["title", "label", "summary", "caption", *(["value"] if "Tab" in self.name else [])]
        return next(filter(None, map(self.attributes.get, keys)), "")

    @property
    def kind(self) -> str | None:
        """What sort of callout it is, if any."""
        keys = ["class", "className"]
        if self.name not in _HTML:
            keys += ["type", "kind", "variant", "severity", "style", "color"]
        return callout_kind(" ".join([self.name, *(self.attributes.get(key, "") for key in keys)]))


def without_comments(text: str) -> str:
    return _COMMENT.sub(lambda found: found["code"] or "", text)


def as_markdown(text: str, *, is_mdx: bool = False) -> str:
    """Turn components into callouts, steps, links and pictures, and keep the text of all others.

    Unless the text is known to be MDX, `<Port>993</Port>` within a line is an example, and stays.
    """
    text = without_comments(text)
    text = _without_modules(text) if "import " in text or "export " in text else text
    root = _Element("", {}, 0, 0, len(text), len(text))
    open_elements = [root]
    for element in _elements(text):
        while element.start >= open_elements[-1].inner_end and open_elements[-1] is not root:
            open_elements.pop()
        if element.end <= open_elements[-1].inner_end and len(open_elements) < MAX_DEPTH:
            open_elements[-1].children.append(element)
            open_elements.append(element)
    if root.children:
        code = _indented_code(text)
        root.children = [child for child in root.children if _line_start(text, child) not in code]
    return _content(text, root, is_mdx)


def _without_modules(text: str) -> str:
    """Remove the `import` and `export` statements of MDX, each up to the next empty line."""
    lines, skip_to = text.split("\n"), 0
    for token in PARSER.parse(text):
        if token.type != "paragraph_open" or token.level or not token.map:
            continue
        start, end = token.map
        if start >= skip_to and _MODULE_LINE.match("\n".join(lines[start:end])):
            depth, skip_to = 0, end
            for number in range(start, min(start + 200, len(lines))):
                depth += sum(map(lines[number].count, "{([")) - sum(map(lines[number].count, "})]"))
                if depth <= 0 and number + 1 >= end:
                    skip_to = number + 1
                    break
            lines[start:skip_to] = [""] * (skip_to - start)
    return "\n".join(lines)


def _elements(text: str) -> list[_Element]:
    """Return the closed elements, in the order in which they open."""
    found, unclosed = [], defaultdict[str, list[_Element]](list)
    footnotes = set(re.findall(r"(?m)^\[\^([\w-]+)\]:", text))
    for mark in _MARK.finditer(text):
        start, end = mark.span()
        if mark["tab"] or mark["late_end"]:
            replacement = f"{mark['margin']}!!! tab " if mark["tab"] else "\n:::"
            found.append(_Element("", {}, start, end, end, end, replacement))
        elif label := mark["footnote"]:
            if label in footnotes or label.isdigit():  # `[^abc]` may be a regular expression
                replacement = "\n" * bool(mark["defines"]) + f"&#91;{label}&#93;"
                found.append(_Element("", {}, start, end, end, end, replacement))
        elif name := _name(mark):
            if not (mark["slash"] or mark["ends"]):
                written = _ATTRIBUTE.findall(mark["attributes"] or mark["options"] or "")
                element = _Element(name, {key: a or b for key, a, b in written}, start, end)
                found.append(element)
                if mark["hugo"] or (mark["shortcode"] and name == "Embed"):
                    element.inner_end = element.end = end  # unless a closing tag follows
                    argument = _ARGUMENT.match(mark["options"])
                    element.argument = argument[1] or argument[2] if argument else ""
                if mark["empty"] or name in _VOID:
                    element.inner_end = element.end = end
                else:
                    unclosed[name].append(element)
            elif unclosed[name]:
                element = unclosed[name].pop()
                element.inner_end, element.end = start, end
    return [element for element in found if element.end]


def _name(mark: re.Match[str]) -> str | None:
    if shortcode := mark["shortcode"]:
        is_markup = mark["hugo"] or shortcode in _SHORTCODES or callout_kind(shortcode)
        return shortcode.title() if is_markup else None
    name = mark["name"]
    if name and name.isupper() and name.lower() in _HTML:
        return name.lower()
    return name if name and (name in _HTML or name[0].isupper()) else None


def _indented_code(text: str) -> set[int]:
    """Return where each line of indented code starts."""
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    blocks = (token.map for token in PARSER.parse(text) if token.type == "code_block")
    return {start for lines in blocks if lines for start in starts[lines[0] : lines[1]]}


def _line_start(text: str, element: _Element) -> int:
    """Look back a bounded way, since a whole page may be on one line."""
    earliest = max(0, element.start - 200)
    return text.rfind("\n", earliest, element.start) + 1 or earliest


def _content(text: str, parent: _Element, is_mdx: bool) -> str:
    def pieces() -> Iterator[str]:
        position, steps = parent.inner_start, 0
        for child in parent.children:
            steps += child.name == "Step"
            yield text[position : child.start]
            yield _rewritten(text, child, steps, is_mdx)
            position = child.end
        yield text[position : parent.inner_end]

    return "".join(pieces())


def _rewritten(text: str, element: _Element, step: int, is_mdx: bool) -> str:
    if element.replacement:
        return element.replacement
    name, written = element.name, text[element.start : element.end]
    before = text[_line_start(text, element) : element.start]
    margin = re.sub(r"[^>\t]", " ", before) if re.fullmatch(r"[-*>\d.\s]*", before) else ""
    if name in _STRUCTURES:
        return _set_apart(_from_html(written), before, margin)
    if name in ("br", "hr"):
        return " " if "|" in before else "&#10;"
    inner = _content(text, element, is_mdx or "\n" in written)
    if (span := _span(element, inner)) is not None:
        return span
    if element.kind or element.title or "\n" in inner or name in _BLOCKS | {"Step", "summary"}:
        first, _, rest = inner.partition("\n")
        rest = re.sub(r"(?m)^[ \t]*>", "", rest) if ">" in margin else rest
        body = f"{first.strip()}\n{dedent(rest)}".strip("\n").rstrip()
        return _set_apart(_block(element, body, step), before, margin)
    if written.startswith("{{"):
        return inner or element.argument
    is_markup = is_mdx or element.attributes or element.children or name in _HTML or not inner
    return inner if is_markup else written


def _span(element: _Element, inner: str) -> str | None:
    """Return the Markdown for a picture, a link or styled text, and None for anything else."""
    name, attributes, title = element.name, element.attributes, element.title
    if name in _VIDEO_SITES and (video := attributes.get("id", element.argument)):
        return f"<{_VIDEO_SITES[name]}{video}>"
    if name.lower() in _EMBEDS:
        source = attributes.get("src") or attributes.get("url", "")
        source = f"https:{source}" if source.startswith("//") else source
        if source.startswith(("http://", "https://")):
            return f"[{title or source}](<{source}>) "
        return f"![{title}](<{source}>)" if source else inner
    if "src" in attributes or name in ("img", "Image"):
        description = attributes.get("alt", title).replace("[", "(").replace("]", ")")
        return f"![{description}](<{attributes.get('src', '')}>){inner}"
    if address := attributes.get("href") or attributes.get("to"):
        words = " ".join(inner.split())
        is_card = title and name != "a"
        return f"[{title}](<{address}>) {words}" if is_card else f"[{words}](<{address}>)"
    if name in ("del", "s"):
        return f"~~{inner}~~"
    if name == "code" and "`" not in inner:
        return f"`{inner}`"
    return inner if name.lower() in _SPANS else None


def _block(element: _Element, body: str, step: int) -> str:
    if element.kind:
        fence = ":" * max([2, *map(len, re.findall(":{3,}", body))]) + ":"
        return f"{fence}{element.kind} {element.title}".rstrip() + f"\n{body}\n{fence}"
    block = f"**{element.title}**\n\n{body}" if element.title else body
    if element.name == "Step":
        return f"{step}. " + indent(block, " " * len(f"{step}. ")).lstrip()
    return block


def _set_apart(block: str, before: str, margin: str) -> str:
    """Put a block on lines of its own, within the list item or quotation that it stands in."""
    opening = "\n\n" if before and not margin else ""
    return opening + f"{block}\n\n".replace("\n", f"\n{margin}")


def _from_html(html: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        table_infer_header=True,
        keep_inline_images_in=["td", "th"],
    )
    try:
        page = BeautifulSoup(html, "lxml")
        flatten_tables(page)
        return converter.convert_soup(page).strip()
    except RecursionError, ValueError:
        return html
