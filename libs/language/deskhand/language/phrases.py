"""Builds the patterns that look for phrases in a customer's message."""

import re

from deskhand.language.terms import fold

START = r"(?:^|(?<=[.!,;:。] )|(?<=[.!,;:。]))"
"""Matches where a clause begins."""
END = r"(?= ?(?:[.!?,;。~]|$))"
"""Matches where a clause ends."""


def any_of(*choices: str) -> re.Pattern[str]:
    """Compile a pattern for `normalised` text."""
    return re.compile("|".join(choices), re.ASCII | re.MULTILINE)


def normalised(text: str) -> str:
    """Fold case and width, and drop blank lines and repeated spaces."""
    lines = fold(text).replace("’", "'").replace("\ufeff", "").splitlines()
    return "\n".join(" ".join(parts) for line in lines if (parts := line.split()))
