"""Finds the help article that answers a ticket, and the part of it that matters."""
