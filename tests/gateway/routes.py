"""Every route of an app, so that tests cover new ones without being told."""

import re

from fastapi.routing import iter_route_contexts

SOME_ID = "0" * 32


def calls(app):
    """Methods and paths. A mounted app has the method `*`."""
    found = {
        (method, route.path)
        for route in iter_route_contexts(app.routes)
        for method in route.methods or "*"
    }
    return sorted(call for call in found if call[0] != "HEAD")


def filled(path, value=SOME_ID):
    return re.sub("{.+?}", value, path)
