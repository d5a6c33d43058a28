"""The calls that helpdesks make, and the log of what was sent out."""

from fastapi import APIRouter

from deskhand.desk import Desk
from deskhand.shell import Runtime


def hook_routes(runtime: Runtime, desk: Desk) -> APIRouter:
    """These take a signature in place of an API key."""
    return APIRouter()


def delivery_routes(runtime: Runtime) -> APIRouter:
    return APIRouter()
