"""Generates the manual's reference pages from the code. Run it with `make reference`."""
