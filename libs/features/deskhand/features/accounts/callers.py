"""Who is asking, and what they may do."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Annotated

from pydantic import AfterValidator, Field

_NAME = re.compile(r"\w[\w.@+-]{0,63}")


class Scope(StrEnum):
    """What a caller may do. `admin` includes the others."""

    SUBMIT = auto()
    """Speak for customers, and see of a ticket what its customer may."""
    REVIEW = auto()
    """See all of every ticket, and decide on it."""
    DOCUMENTS = auto()
    """Read and change articles, past tickets, cases and orders."""
    ADMIN = auto()


class UserRole(StrEnum):
    ADMIN = auto()
    REVIEWER = auto()

    @property
    def scopes(self) -> frozenset[Scope]:
        return frozenset({Scope.ADMIN if self is UserRole.ADMIN else Scope.REVIEW})


@dataclass(frozen=True)
class Caller:
    """A signed-in user or an API key, with its scopes."""

    name: str
    """A user's name, or `key:` and a key's. No user's name has a colon."""
    scopes: frozenset[Scope]

    def may(self, scope: Scope) -> bool:
        return scope in self.scopes or Scope.ADMIN in self.scopes


def normalize_name(typed: str) -> str | None:
    """Return the name in one case and width, or None if no account can have it."""
    name = unicodedata.normalize("NFKC", typed).strip().lower()
    return name if _NAME.fullmatch(name) else None


def _checked(typed: str) -> str:
    if name := normalize_name(typed):
        return name
    raise ValueError("use up to 64 letters, digits and _, and after the first also . @ + -")


AccountName = Annotated[str, Field(min_length=1, max_length=64), AfterValidator(_checked)]
