"""Hybrid lexical and dense search over a collection that keeps changing."""
