"""Brightwire, a model-written electronics shop with an IT desk, in English and Chinese."""

from pathlib import Path

FOLDER = Path(__file__).parent
