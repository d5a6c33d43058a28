"""The review console."""

from deskhand.contracts.model import Contract


class ConsoleSettings(Contract):
    pass
