"""How long personal data is kept."""

from deskhand.contracts.model import Contract


class RetentionSettings(Contract):
    pass
