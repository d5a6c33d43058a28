"""Deskhand answers support tickets with a team of unlike agents."""

__version__ = "0.2.0"
