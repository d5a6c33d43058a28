"""Renders the console's pages. All text is escaped, and only our own script files may run."""

from functools import cache
from urllib.parse import quote, unquote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from deskhand.contracts.version import __version__
from deskhand.features.accounts import Scope, Session
from deskhand_review.web.template_filters import filters
from deskhand_review.web.translation import LANGUAGES, Translator, choose_language

ROOT = "/console"
LANGUAGE_COOKIE = "deskhand_language"
THEME_COOKIE = "deskhand_theme"
NOTICE_COOKIE = "deskhand_notice"
LIVE_HEADER = "Deskhand-Live"
"""Sent by the script that keeps a page up to date."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@cache
def _templates(language: str) -> Environment:
    translator = Translator(language)
    templates = Environment(
        loader=PackageLoader("deskhand_review"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= filters(translator)
    templates.globals |= {
        "_": translator.gettext,
        "ngettext": translator.ngettext,
        "language": language,
        "languages": LANGUAGES,
        "static": lambda name: f"{ROOT}/static/{name}?v={__version__}",
    }
    return templates


class Page:
    """Builds the response to one request, in its reader's language."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.session: Session | None = None
        chosen, accepted = (
            request.cookies.get(LANGUAGE_COOKIE),
            request.headers.get("Accept-Language"),
        )
        self.language = choose_language(chosen, accepted or "")
        self.translator = translator = Translator(self.language)
        self.gettext, self.ngettext = translator.gettext, translator.ngettext
        self.is_live_update = LIVE_HEADER in request.headers

    @property
    def name(self) -> str:
        """Return the name of the signed-in user, or an empty string."""
        return self.session.name if self.session else ""

    @property
    def is_admin(self) -> bool:
        return bool(self.session and self.session.may(Scope.ADMIN))

    @property
    def address(self) -> str:
        return self.request.client.host if self.request.client else ""

    def render(self, template: str, /, *, status: int = 200, **values: object) -> Response:
        """Render a template, named without its suffix.

        The values `error` and `notice` are shown above the page.
        """
        cookies = self.request.cookies
        notice = None if self.is_live_update else cookies.get(NOTICE_COOKIE)
        frame = {
            "page": self,
            "theme": cookies.get(THEME_COOKIE, ""),
            "error": None,
            "notice": notice and unquote(notice),
        }
        html = _templates(self.language).get_template(f"{template}.html").render(frame | values)
        response = HTMLResponse(html, status, _HEADERS)
        if notice:
            response.delete_cookie(NOTICE_COOKIE, path=ROOT)
        return response

    def redirect(self, path: str, *, notice: str | None = None) -> Response:
        """Redirect to `path`, which shows `notice` once."""
        response = RedirectResponse(path, status_code=303)
        if notice:
            self.set_cookie(response, NOTICE_COOKIE, quote(notice[:300]), seconds=30)
        return response

    def set_cookie(
        self, response: Response, name: str, value: str, *, seconds: int | None = None
    ) -> None:
        secure = self.request.url.scheme == "https"
        response.set_cookie(name, value, seconds, path=ROOT, httponly=True, secure=secure)

    def link(self, path: str | None = None, /, **changes: object) -> str:
        """Return this page's URL, or `path`, with its query changed.

        None or "" drops a parameter.
        """
        query = {**self.request.query_params, **changes}
        kept = urlencode({name: value for name, value in query.items() if value not in (None, "")})
        return (path or quote(self.request.url.path)) + (f"?{kept}" if kept else "")
