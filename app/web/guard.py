"""What happens to every request: its site, the URL prefix, and the protective headers."""

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .site import HOSTED, Hosted

_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src 'self' blob:; "
    b"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = (
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
)
"""A route that sets one of these itself keeps its own."""


def with_slash(prefix: str, scope: Scope) -> ASGIApp:
    """Pages link by relative paths, so a study's address needs its final slash."""
    return RedirectResponse(f"{prefix}/?{scope['query_string'].decode('latin-1')}".rstrip("?"))


class Guard:
    def __init__(self, app: ASGIApp, hosted: Hosted) -> None:
        self._app, self._hosted, self._prefix = app, hosted, hosted.site.prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = {name for name, _ in message["headers"]}
                message["headers"] = [*message["headers"], *(h for h in _HEADERS if h[0] not in own)]
            await send(message)

        app, scope[HOSTED] = self._app, self._hosted
        if self._prefix and scope["path"] == self._prefix:
            app = with_slash(self._prefix, scope)
        elif scope["path"].startswith(f"{self._prefix}/"):  # Some proxies strip the prefix, some not.
            scope["path"] = scope["path"].removeprefix(self._prefix)
        await app(scope, receive, protected)
