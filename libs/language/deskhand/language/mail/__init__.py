"""Finds what a mail asks, among its history, signature and footer."""
