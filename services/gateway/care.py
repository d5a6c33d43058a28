"""Erases a customer on request, and old tickets as they expire."""

from collections.abc import Sequence

from fastapi import APIRouter

from deskhand.shell import Runtime
from deskhand.shell.service import Loop


class Caretaker:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def routes(self) -> APIRouter:
        return APIRouter()

    def loops(self) -> Sequence[Loop]:
        return []
