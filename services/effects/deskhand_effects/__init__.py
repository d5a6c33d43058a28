"""The only service that changes anything outside Deskhand.

It performs actions in the shop, and sends to webhooks and helpdesks. It has no model.
"""
