"""Runs cases, or recorded tickets, through the real services in a sandbox."""
