"""Settings under `compliance`."""

from typing import Annotated

from pydantic import Field

from deskhand.contracts.base import Contract
from deskhand.contracts.facts import Language
from deskhand.contracts.text import Label


class ComplianceSettings(Contract):
    """Your own rules for drafts."""

    forbidden_phrases: tuple[Label, ...] = ()
    """Phrases that no draft may have, even in a quotation. Case and spacing do not matter."""
    required_phrases: dict[Language, tuple[Label, ...]] = Field(default_factory=dict)
    """Phrases that every draft must have, by language. The built-in writer adds them at the
    end."""
    allowed_phrases: tuple[Label, ...] = ()
    """Exact text that needs no evidence, such as a signature."""
    max_length: Annotated[int, Field(ge=1, le=300_000)] = 12_000
    """The most characters in a draft."""
    paraphrases: bool = True
    """If false, a draft may only quote whole sentences and be polite."""
    own_words: Annotated[float, Field(ge=0, le=1)] = 0
    """The share of a statement's words that need not come from the evidence. Figures, links and
    promises always must."""
