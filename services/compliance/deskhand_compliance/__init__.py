"""The compliance service: accepts or rejects a draft, with reasons.

It never edits, and reads the evidence for itself.
"""
