"""Suggests a plan for a ticket that no configured plan covers. It needs a language model."""
