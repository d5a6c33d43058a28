"""The operator's own rules for drafts."""

from deskhand.contracts.model import Contract


class ComplianceSettings(Contract):
    forbidden_phrases: tuple[str, ...] = ()
