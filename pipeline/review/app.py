"""The web application: routes, changes and errors."""

from __future__ import annotations

import io
import tempfile
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from flask import Flask, Response, abort, request, send_file
from werkzeug.exceptions import HTTPException
from werkzeug.utils import secure_filename

from kb.errors import IrmieError
from kb.found import count_verdicts
from kb.review import Decision, decide, import_decisions, undo, write_decisions
from kb.store import connect
from kb.undecided import count_unfound_decisions
from pipeline.report.markup import environment
from pipeline.review.guard import guard
from pipeline.review.pages import Pages

_PAGES = {"/": "queue", **{f"/{name}": name for name in ("sample", "estimate", "facts", "entity", "fact")}}
_UPLOAD_BYTES = 256 << 20


def create_app(database: Path) -> Flask:
    app, templates = Flask(__name__), environment("pipeline.review")
    app.config["MAX_CONTENT_LENGTH"] = _UPLOAD_BYTES
    templates.globals.update(token=guard(app), request=request, link=_link, workdir=database.resolve().parent.name)
    with connect(database) as connection:
        pages = Pages(connection)

    def show(name: str) -> str:
        with connect(database) as connection:
            context = getattr(pages, name)(connection) | {"page": name, "verdicts": count_verdicts(connection)}
        return templates.get_template(f"{name}.html").render(context)

    for path, name in _PAGES.items():
        app.add_url_rule(path, name, partial(show, name))

    @app.get("/style.css")
    def style() -> Response:
        sheets = (templates.get_template(name).render() for name in ("shared.css", "review.css"))
        return Response("\n".join(sheets), mimetype="text/css")

    @app.post("/decide")
    def change() -> Counter[str]:
        """The body is a Decision, whole, since a run may have replaced the fact since the page was read."""
        decision = _read_decision(request.get_json())
        if decision.verdict:
            decide(database, [decision])
        else:
            undo(database, *decision[:3])
        with connect(database) as connection:
            return count_verdicts(connection)

    @app.get("/decisions.csv")
    def download() -> Response:
        write_decisions(database, file := io.BytesIO())
        file.seek(0)
        return send_file(file, "text/csv", as_attachment=True, download_name="decisions.csv")

    @app.post("/import")
    def upload() -> str:
        file = request.files["file"]
        with tempfile.TemporaryDirectory() as folder:
            file.save(path := Path(folder, secure_filename(f"upload-{(file.filename or '')[-100:]}")))
            try:
                return describe_import(database, import_decisions(database, str(path)))
            except IrmieError as error:
                raise IrmieError(error.cause, error.remedy, file.filename, error.line) from None

    @app.errorhandler(IrmieError)
    @app.errorhandler(HTTPException)
    def explain(error: Exception) -> Response:
        text, code = (error.description, error.code) if isinstance(error, HTTPException) else (str(error), 400)
        if request.method == "GET" and code == 404:
            return Response(templates.get_template("missing.html").render(page="", verdicts=None, text=text), code)
        return Response(text, code, mimetype="text/plain")

    return app


def _link(path: str = "", **values: object) -> str:
    """The address of a page or, with no `path`, of this one with some values changed."""
    values = values if path else {**request.args.to_dict(), **values}
    return f"{path or request.path}?{urlencode({name: value for name, value in values.items() if value is not None})}"


def _read_decision(body: object) -> Decision:
    try:
        if isinstance(body, dict) and "".join(body.values()).encode():
            return Decision(**body)
    except (TypeError, UnicodeError):
        pass
    abort(400, "This is not a decision. Send head_id, relation, tail_id and verdict as text.")


def describe_import(database: Path, decisions: Sequence[Decision]) -> str:
    with connect(database) as connection:
        unknown = count_unfound_decisions(connection)
    note = f" Decisions on facts that the last run does not have, kept all the same: {unknown:,}." if unknown else ""
    return f"Decisions imported: {len(decisions):,}.{note}"
