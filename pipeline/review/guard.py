"""Keep other sites that are open in the same browser from reading or changing anything."""

import secrets

from flask import Flask, Response, abort, request

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guard(app: Flask) -> str:
    """Check every request. Returns the token that a change must bring in its X-Token header."""
    token = secrets.token_urlsafe()
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]  # not a name that someone pointed at this machine

    @app.before_request
    def check() -> None:
        header, own = request.headers.get, f"http://{request.host}"
        reads = request.method in ("GET", "HEAD")
        foreign = header("Origin", own) != own or header("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        followed_link = reads and header("Sec-Fetch-Dest") == "document" and header("Sec-Fetch-User") == "?1"
        if foreign and not followed_link:
            abort(403, "Another site made this request. Type the address into the browser instead.")
        if not reads and not secrets.compare_digest(header("X-Token", "").encode(), token.encode()):
            abort(403, "This page is from before the server was restarted. Reload it.")

    @app.after_request
    def restrict(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return token
