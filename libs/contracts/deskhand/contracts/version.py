"""The version of Deskhand."""

__version__ = "0.2.0"
