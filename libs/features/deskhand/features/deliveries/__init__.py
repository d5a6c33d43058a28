"""The outbox of events and replies for webhooks and helpdesks, and its log."""
