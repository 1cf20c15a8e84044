"""Keep a workdir's report up to date, without ever overwriting a file that irmie did not write."""

import os
from itertools import count
from pathlib import Path

from sqlalchemy import Connection

from kb.atomic import atomically
from kb.errors import IrmieError
from kb.overview import state_digest
from kb.readers.fingerprint import fingerprint
from kb.store import DATABASE, connect
from pipeline.code_digest import code_digest, digest

EVALUATION = "evaluation"  # the workdir's folder for what `Evaluate` writes
_MARK = "<!doctype html><!-- irmie report "


def report_path(workdir: Path) -> Path:
    """report.html or, if the user has a file of that name, the first of report-2.html, report-3.html… that is free."""
    paths = (workdir / f"report{f'-{number}' if number > 1 else ''}.html" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path) or _first_line(path).startswith(_MARK))


def _first_line(path: Path) -> str:
    if not path.is_file() or not os.access(path, os.R_OK):
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.readline(200)


def is_report_current(workdir: Path) -> bool:
    """Whether the report shows this run, these decisions and this evaluation."""
    with connect(workdir / DATABASE) as connection:
        return _first_line(report_path(workdir)) == _stamp(connection, _read_evaluation(workdir))


def write_report(workdir: Path) -> Path:
    """Write the report unless it is current, and return its path."""
    try:
        path, evaluation = report_path(workdir), _read_evaluation(workdir)
        with connect(workdir / DATABASE) as connection:
            if _first_line(path) != (stamp := _stamp(connection, evaluation)):
                with atomically(path) as scratch:
                    scratch.write_text(stamp + _render(connection, evaluation), encoding="utf-8", errors="replace")
    except OSError as error:
        remedy = "Check that the workdir is writable and that the disk has room."
        raise IrmieError(f"the report cannot be written: {error.strerror or error}", remedy, workdir) from error
    return path


def _read_evaluation(workdir: Path) -> bytes:
    path = workdir / EVALUATION / "evaluation.json"
    return path.read_bytes() if path.is_file() else b""


def _stamp(connection: Connection, evaluation: bytes) -> str:
    """The report's first line, with a digest of all that it shows and of the code that shows it."""
    design = code_digest(_render.__code__), fingerprint(str(Path(__file__).with_name("templates")))
    return f"{_MARK}{digest(state_digest(connection), evaluation, design)} -->\n"


def _render(connection: Connection, evaluation: bytes) -> str:
    from pipeline.report.page import render  # a run with nothing to do need not load Jinja

    return render(connection, evaluation)
