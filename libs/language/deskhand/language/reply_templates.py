"""The words around a quotation, in each language that replies are written in."""

import re
from typing import NamedTuple

from deskhand.contracts.enums import Source
from deskhand.contracts.facts import Candidate

_QUOTED = re.compile(r"^>.*\n?", re.MULTILINE)
_GREETING = re.compile(
    r"(?:hi|hello|hey|dear)\b[^,!.\n]{0,30}[,!.\n]|[^，\n]{0,10}[您你]好[，：！]", re.I
)
_SIGN_OFF = re.compile(
    r"\n(?:(?:\w+ )?regards|thanks|thank you|cheers|sincerely|此致|祝好)\W*\n", re.I
)


class ReplyTemplate(NamedTuple):
    language: str
    greeting: str
    thanks: str
    from_article: str
    from_history: str
    link: str
    closing: str

    def around(self, quotation: str, evidence: Candidate, statement: str | None) -> str:
        """Return a reply around a quotation. A past ticket's title is private, and not named."""
        lead = self.from_history
        if evidence.source is Source.ARTICLE:
            lead = self.from_article.format(title=evidence.title)
        opening = f"{statement}\n\n{lead}" if statement else lead
        return self.of(opening, quotation, evidence.url)

    def of(self, opening: str | None, body: str | None, url: str | None) -> str:
        thanks = f"{self.thanks}{opening}" if opening else self.thanks.strip()
        link = url and self.link.format(url=url)
        return "\n\n".join(filter(None, (self.greeting, thanks, body, link, self.closing)))


TEMPLATES = {
    letter.language: letter
    for letter in (
        ReplyTemplate(
            language="en",
            greeting="Hello,",
            thanks="Thank you for writing. ",
            from_article="This is from our help article “{title}”:",
            from_history="This is what helped in a similar case:",
            link="Full article: {url}",
            closing="If you need more help, just reply to this message.",
        ),
        ReplyTemplate(
            language="zh",
            greeting="您好：",
            thanks="感谢您的来信。",
            from_article="以下内容来自我们的帮助文章《{title}》：",
            from_history="类似的问题曾通过以下方法解决：",
            link="完整文章：{url}",
            closing="如仍需帮助，请直接回复本消息。",
        ),
    )
}


def impersonal(resolution: str) -> str:
    """Return a reply to someone else without its quotations, greeting and signature."""
    text = _SIGN_OFF.split(_QUOTED.sub("", resolution).strip() + "\n")[0]
    for letter in TEMPLATES.values():  # a reviewer may have edited one of our drafts
        for phrase in (letter.thanks.strip(), letter.from_history, letter.closing):
            text = text.replace(phrase, "")
    greeting = _GREETING.match(text)
    return text[greeting.end() if greeting else 0 :].strip() or resolution
