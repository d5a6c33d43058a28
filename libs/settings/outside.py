"""Where events and replies are sent."""

from deskhand.contracts.model import Contract


class WebhookSettings(Contract):
    pass


class HelpdeskSettings(Contract):
    pass
