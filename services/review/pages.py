"""Renders the console's pages. All text is escaped, and no script may run."""

from datetime import UTC, datetime

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _age(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, size in (("d", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= size:
            return f"{seconds // size:.0f} {unit} ago"
    return "just now"


_TEMPLATES = Environment(
    loader=PackageLoader("deskhand.services.review"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["age"] = _age
_TEMPLATES.filters["words"] = lambda code: str(code).replace("_", " ").capitalize()
_TEMPLATES.filters["percent"] = lambda share: f"{share:.0%}"


def page(name: str, *, status: int = 200, **values: object) -> HTMLResponse:
    defaults = {"form_token": None, "error": None}
    html = _TEMPLATES.get_template(f"{name}.html").render(defaults | values)
    return HTMLResponse(html, status, _HEADERS)
