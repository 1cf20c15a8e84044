"""Keep a workdir's report up to date, without ever overwriting a file that irmie did not write."""

from __future__ import annotations

import os
from itertools import count
from pathlib import Path

import xxhash

from kb.errors import IrmieError
from kb.store import DATABASE, connect
from pipeline.job.workdir import EVALUATION, atomically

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


def write_report(workdir: Path) -> Path:
    """Write the report, unless it already shows this run, these decisions and this evaluation. Returns its path."""
    try:
        path, evaluated = report_path(workdir), workdir / EVALUATION / "evaluation.json"
        evaluation = evaluated.read_bytes() if evaluated.is_file() else b""
        with connect(workdir / DATABASE) as connection:
            shown = [connection.exec_driver_sql(f"SELECT * FROM {table}").all() for table in ("run", "verdicts")]
            stamp = xxhash.xxh3_128_hexdigest(repr([row[:] for rows in shown for row in rows]).encode() + evaluation)
            if _first_line(path) != (first := f"{_MARK}{stamp} -->\n"):
                from pipeline.report.page import render

                with atomically(path) as scratch:
                    scratch.write_text(first + render(connection, evaluation), encoding="utf-8", errors="replace")
    except OSError as error:
        remedy = "Check that the workdir is writable and that the disk has room."
        raise IrmieError(f"the report cannot be written: {error.strerror or error}", remedy, workdir) from error
    return path
