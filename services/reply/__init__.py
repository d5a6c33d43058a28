"""Writes a cited draft from the winning evidence. It quotes, and invents nothing."""
