"""The web application: routes, files and errors."""

import io
import tempfile
from collections.abc import Callable
from functools import partial
from inspect import getmembers, ismethod
from pathlib import Path
from urllib.parse import urlencode

from flask import Flask, Response, request
from sqlalchemy import Connection
from werkzeug.exceptions import HTTPException
from werkzeug.utils import secure_filename

from kb.errors import IrmieError
from kb.found import count_verdicts
from kb.overview import list_relations
from kb.review import import_table, write_decisions
from kb.store import connect
from pipeline.report.file import write_report
from pipeline.report.markup import environment
from pipeline.review.changes import Changes
from pipeline.review.edit_changes import EditChanges
from pipeline.review.edit_pages import EditPages
from pipeline.review.entities import Context
from pipeline.review.guard import guard
from pipeline.review.pages import Pages
from pipeline.review.per_run import PerRun, run_name

_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self'; frame-ancestors 'none'"
_UPLOAD_BYTES = 256 << 20


def create_app(database: Path) -> Flask:
    app, templates, per_run = Flask(__name__), environment("pipeline.review"), PerRun()
    app.config["MAX_CONTENT_LENGTH"] = _UPLOAD_BYTES
    templates.globals.update(token=guard(app), request=request, link=_link, workdir=database.resolve().parent.name)
    with connect(database) as connection:
        pages = Pages(connection, per_run)

    def render(name: str, connection: Connection, **values: object) -> str:
        relations = sorted(relation.name for relation in per_run.get(list_relations, connection))
        return templates.get_template(f"{name}.html").render(values, run=run_name(connection), relations=relations)

    def show(page: Callable[[Connection], Context]) -> str:
        with connect(database) as connection:
            name, verdicts = page.__name__, count_verdicts(connection)
            return render(name, connection, page=name, verdicts=verdicts, **page(connection))

    for name, page in (_methods(pages) | _methods(EditPages(per_run))).items():
        app.add_url_rule("/" if name == "queue" else f"/{name}", name, partial(show, page))
    for name, change in (
        _methods(Changes(database, per_run, render)) | _methods(EditChanges(database, render))
    ).items():
        app.post(f"/{name.replace('_', '-')}")(change)

    @app.get("/style.css")
    def style() -> Response:
        sheets = (templates.get_template(name).render() for name in ("shared.css", "review.css"))
        return Response("\n".join(sheets), mimetype="text/css")

    @app.get("/report")
    def report() -> Response:
        return Response(write_report(database.parent).read_bytes(), headers={"Content-Security-Policy": _REPORT_POLICY})

    @app.get("/decisions.csv")
    def download() -> Response:
        write_decisions(database, file := io.BytesIO())
        headers = {"Content-Disposition": "attachment; filename=decisions.csv"}
        return Response(file.getvalue(), headers=headers, mimetype="text/csv")

    @app.post("/import")
    def upload() -> Response:
        file = request.files["file"]
        with tempfile.TemporaryDirectory() as folder:
            file.save(path := Path(folder, secure_filename(f"upload-{(file.filename or '')[-100:]}")))
            try:
                return Response(import_table(database, path).describe(), mimetype="text/plain")
            except IrmieError as error:
                raise IrmieError(error.cause, error.remedy, file.filename, error.line) from None

    @app.errorhandler(IrmieError)
    @app.errorhandler(HTTPException)
    def explain(error: Exception) -> Response:
        text, code = (error.description, error.code) if isinstance(error, HTTPException) else (str(error), 400)
        if request.method == "GET" and code == 404:
            page = templates.get_template("missing.html").render(page="", run="", verdicts=None, text=text)
            return Response(page, code)
        return Response(text, code, mimetype="text/plain")

    return app


def _methods(group: object) -> dict[str, Callable]:
    """The public ones, each of which serves an address."""
    return {name: method for name, method in getmembers(group, ismethod) if not name.startswith("_")}


def _link(path: str = "", **values: object) -> str:
    """The address of a page or, with no `path`, of this one with some values changed."""
    values = values if path else {**request.args.to_dict(), **values}
    query = urlencode({name: value for name, value in values.items() if value is not None})
    return f"{path or request.path}?{query}".removesuffix("?")
