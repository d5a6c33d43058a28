"""Accepts or rejects a draft, with reasons. It never edits, and shares no code with the writer."""
