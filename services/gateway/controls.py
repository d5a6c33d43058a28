"""The calls that steer a running system: switches and rollouts."""

from fastapi import APIRouter

from deskhand.shell import Runtime


def control_routes(runtime: Runtime) -> APIRouter:
    return APIRouter()
