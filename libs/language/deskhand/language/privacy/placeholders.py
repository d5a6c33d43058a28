"""Placeholders that stand where another customer's detail was taken out of a text."""

import re
from enum import Enum

PLACEHOLDER = re.compile(r"\[\[ ?(?:fill in|请填写)(?:[^\[\]\n]{0,60}\]\]?)?", re.IGNORECASE)
"""Matches a placeholder, also one that is half deleted."""


class PlaceholderKind(Enum):
    """What was taken out, in English and in Chinese."""

    NAME = "name", "名称"
    LINK = "link", "链接"
    CONTACT = "contact", "联系方式"
    NUMBER = "number or code", "号码或代码"
    DETAILS = "details for this customer", "这位客户的信息"

    def placeholder(self, language: str) -> str:
        english, chinese = self.value
        return f"[[请填写：{chinese}]]" if language == "zh" else f"[[fill in: {english}]]"


def has_placeholder(text: str) -> bool:
    """Return whether a person has yet to fill in or delete a placeholder. Never send such text."""
    return PLACEHOLDER.search(text) is not None
