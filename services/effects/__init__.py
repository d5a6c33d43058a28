"""The only service that changes anything outside Deskhand. It has no model, and reads no text."""
