"""Never write over a file or table that a command in the workdir has read.

Each command notes its inputs in the workdir. An output inside a corpus folder is noted too, with its fingerprint, so
that the same command can replace it for as long as nobody else has changed it.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from kb.errors import IrmieError
from kb.readers.fingerprint import fingerprint
from kb.readers.sources import is_sql, list_files, redact
from kb.store import DATABASE, read_runs

_NOTES = ".irmie-files"  # a JSON line for each. Hidden, and so no part of a corpus
_SETTINGS = ("facts", "entities", "seeds", "relations", "corpus")
_OWN_NAMES = ("cache", "models", _NOTES, DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm")


def note_inputs(workdir: Path, sources: Iterable[str]) -> None:
    """Sources are files, folders or database tables."""
    places = [redact(source) if is_sql(source) else str(_real(source)) for source in sources if source]
    _note(workdir, "input", places)


def note_output(workdir: Path, out: Path) -> None:
    if any(_real(out).is_relative_to(path) for path in _input_paths(workdir)):
        _note(workdir, "output", [fingerprint(str(out))])


def refuse_to_overwrite(target: Path, workdir: Path | None) -> None:
    """`target` is a real path, with no links in it."""
    if target.is_file():
        with target.open("rb") as file:
            if file.read(15) == b"SQLite format 3":
                raise IrmieError("this would overwrite a database", "Name another file.", target)
    elif target.exists():
        raise IrmieError("this is not an ordinary file", "Name a file to write.", target)
    if workdir and (what := _describe_taken(target, workdir)):
        raise IrmieError(f"this would overwrite {what}", "Name another file.", target)


def _describe_taken(target: Path, workdir: Path) -> str:
    if any(target.is_relative_to(_real(workdir / name)) for name in _OWN_NAMES):
        return "the workdir's own files"
    for path in _input_paths(workdir) if target.exists() else ():
        if path.samefile(target):
            return "an input"
        if path.is_dir() and _holds(path, target) and fingerprint(str(target)) not in _noted(workdir, "output"):
            return f"a file of the input {path}"
    return ""


def refuse_input_table(table: str, workdir: Path) -> None:
    """`table` is a database's URL, `#` and a name."""
    if redact(table) in _inputs(workdir):
        raise IrmieError("this would overwrite an input", "Name another table.", redact(table))


def _holds(folder: Path, file: Path) -> bool:
    """A folder may hold a link to a file that lies elsewhere."""
    with suppress(IrmieError):  # no run could read such a folder
        return file.is_relative_to(folder) or any(path.samefile(file) for _, path in list_files(folder))
    return False


def _inputs(workdir: Path) -> set[str]:
    """A run's settings have its inputs as they were typed. They serve for a workdir that was moved, or has no notes."""
    typed = (run.get("settings", {}).get(name) for run in read_runs(workdir / DATABASE) for name in _SETTINGS)
    return _noted(workdir, "input") | set(filter(None, typed))


def _input_paths(workdir: Path) -> Iterator[Path]:
    """Those that still exist. A relative one was most likely typed here, or beside the workdir."""
    sources = [Path(source).expanduser() for source in _inputs(workdir) if not is_sql(source)]
    paths = {_real(folder / source) for folder in (Path(), _real(workdir).parent) for source in sources}
    return filter(os.path.exists, sorted(paths))


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


def _note(workdir: Path, kind: str, values: Iterable[str]) -> None:
    # Each line begins with its line break, so that one which a kill cut short does not spoil the next.
    if lines := [f"\n{json.dumps([kind, value])}" for value in sorted(set(values) - _noted(workdir, kind))]:
        with (workdir / _NOTES).open("a", encoding="ascii") as file:
            file.write("".join(lines))


def _noted(workdir: Path, kind: str) -> set[str]:
    notes = []
    for line in (workdir / _NOTES).read_bytes().splitlines() if (workdir / _NOTES).is_file() else []:
        with suppress(ValueError):
            notes.append(json.loads(line))
    return {value for noted_kind, value in notes if noted_kind == kind}
