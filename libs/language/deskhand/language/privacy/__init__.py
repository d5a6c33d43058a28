"""Finds and removes personal details."""
