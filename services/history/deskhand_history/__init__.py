"""Knows past tickets: which are like this one, how they ended, and who wrote them."""
