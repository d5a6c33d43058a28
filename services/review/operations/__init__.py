"""The pages for operators."""

from fastapi import APIRouter

from deskhand.desk import Desk
from deskhand.shell import Runtime


def routes(runtime: Runtime, desk: Desk) -> APIRouter:
    return APIRouter()
