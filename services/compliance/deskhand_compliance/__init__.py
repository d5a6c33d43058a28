"""Accepts or rejects a draft, with reasons. It never edits, and reads the evidence for itself."""
