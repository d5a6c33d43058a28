"""Writes a cited draft from the winning evidence, with a language model or by quoting it."""
