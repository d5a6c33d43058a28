"""Writes what follows from each change to a ticket, in the same transaction."""
