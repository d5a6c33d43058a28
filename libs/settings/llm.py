"""The language models that agents may use."""

from deskhand.contracts.model import Contract


class LlmSettings(Contract):
    base_url: str | None = None
