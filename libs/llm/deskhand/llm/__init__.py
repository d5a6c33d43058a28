"""Asks language models for answers that fit a schema. Start with `Llm`."""

from deskhand.llm.client import Llm
from deskhand.llm.failures import NoAnswer, OverBudget
from deskhand.llm.prompt import Prompt

__all__ = ["Llm", "NoAnswer", "OverBudget", "Prompt"]
