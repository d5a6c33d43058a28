"""Deskhand answers support tickets with a team of unlike agents."""

__version__ = "0.1.0"
