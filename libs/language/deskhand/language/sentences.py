"""Cuts text into sentences, in English and Chinese."""

import re

_MARKER = re.compile(
    r"^[ \t>#*+•;:-]*(?:(?:step )?\d{1,2}(?:[.):] |[、）]|\.(?!\d))|第.步[：，])?", re.I | re.M
)
_END = re.compile(
    r"\n|(?<=[。！？])|(?<=[.!?:：]) ?(?<!\d[.:])\d{1,2}\. |(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s"
    r"|(?<=[.!?][\"”)])\s"
)


def sentences(text: str) -> list[str]:
    """Split text at sentence ends and line breaks, without bullets and the numbers of steps."""
    return [sentence for part in _END.split(_MARKER.sub("", text)) if (sentence := part.strip())]
