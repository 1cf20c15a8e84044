"""Open kb.sqlite, and replace a run's results in it in one transaction.

The file is changed in place and never swapped, so open readers, the user's own tables and the review
decisions are untouched, and a crash leaves the last complete run.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, NullPool, create_engine, delete
from sqlalchemy.exc import DBAPIError

from kb import schema
from kb.decisions import keep_accepted_sentences
from kb.edits import Edit, list_edits
from kb.errors import IrmieError
from kb.merge import KeptRows, keep_only, renumber_facts
from kb.merge_log import roll_back
from kb.merged_entities import follow_merges
from kb.migration import bring_up_to_date, create_schema
from kb.runs import RunRecord, list_runs, outliving, relations_of, replaced_relations, without_relations, write_runs
from kb.views import VIEWS

if TYPE_CHECKING:
    import pandas as pd


DATABASE = "kb.sqlite"
_BATCH, _ROWS_A_STATEMENT = 100_000, 64
_BUSY_SECONDS = 60


@contextmanager
def _transaction(path: Path, write: bool) -> Iterator[Connection]:
    engine = create_engine(
        "sqlite://",
        creator=lambda: sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None),
        poolclass=NullPool,
    )
    try:
        with engine.begin() as connection:
            if write:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                connection.exec_driver_sql("PRAGMA cache_size = -131072")
                connection.exec_driver_sql("PRAGMA threads = 2")  # to sort an index's keys
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
    except DBAPIError as error:
        remedy = "Check that it is irmie's database, that the disk has room and that no program is writing to it."
        raise IrmieError(str(error.orig), remedy, path) from error


def _has_results(connection: Connection, path: Path) -> bool:
    """Tell a database that irmie wrote from one it can move into, and refuse any other."""
    if connection.exec_driver_sql("PRAGMA application_id").scalar() != schema.APPLICATION_ID:
        names = set(connection.exec_driver_sql("SELECT lower(name) FROM sqlite_master").scalars())
        if clashes := sorted(names & {*schema.metadata.tables, *VIEWS}):
            cause = f"irmie did not write this database, and would overwrite its table {clashes[0]}"
            raise IrmieError(cause, "Choose another --workdir.", path)
        return False
    version = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
    if version > schema.SCHEMA_VERSION:
        raise IrmieError(f"its schema version, {version}, is newer than this irmie's", "Upgrade irmie.", path)
    return True


@contextmanager
def connect(path: Path | str, write: bool = False) -> Iterator[Connection]:
    """One transaction on the database of a finished run."""
    path = Path(path).expanduser()
    if path.is_file():
        with _transaction(path, write) as connection:
            if _has_results(connection, path):
                bring_up_to_date(connection, write)
                yield connection
                return
    raise IrmieError("no run has finished here", "Run FullIRMIE or LearnFromSeeds with this --workdir first.", path)


def _read[T](path: Path, read: Callable[[Connection], T], otherwise: T) -> T:
    if not path.is_file():
        return otherwise
    with _transaction(path, write=False) as connection:
        return read(connection) if _has_results(connection, path) else otherwise


def read_runs(path: Path) -> list[RunRecord]:
    """The records of the runs whose results the database holds, oldest first. None if no run has finished."""
    return _read(path, list_runs, [])


def read_finished_runs(path: Path) -> list[RunRecord]:
    """The same, or an error that says what to run first."""
    with connect(path) as connection:
        return list_runs(connection)


def read_decisions(path: Path) -> list[tuple[str, str, str, str]]:
    """(head_id, relation, tail_id, verdict) for each review decision, under the last run's ids, in order."""
    query = "SELECT DISTINCT head_id, relation, tail_id, verdict FROM verdicts WHERE NOT mirrored"
    return _read(path, lambda connection: sorted(row[:] for row in connection.exec_driver_sql(query)), [])


def read_edits(path: Path) -> list[Edit]:
    """The curator's merges, partings and statements, in order and without their times."""

    def read(connection: Connection) -> list[Edit]:
        bring_up_to_date(connection, write=False)
        return [edit._replace(decided_at="") for edit in list_edits(connection)]

    return _read(path, read, [])


def write_results(path: Path, run: RunRecord, tables: Iterable[tuple[str, pd.DataFrame]]) -> None:
    """Store a run in place of those that it replaces (see `kb.runs`). A table may come in several parts."""
    with _transaction(path, write=True) as connection:
        earlier = list_runs(connection) if _has_results(connection, path) else []
        kept = outliving(earlier, run)
        create_schema(connection)
        roll_back(connection)
        with _unindexed(connection):
            if kept:
                _insert_beside(connection, kept, run, tables)
            else:
                for table in schema.RESULTS:
                    connection.execute(delete(table))
                for name, rows in tables:
                    _insert(connection, name, rows)
        write_runs(connection, [*kept, {**run, "replaced": replaced_relations(earlier, run)}])
        follow_merges(connection, after_run=True)
        keep_accepted_sentences(connection)


def _insert_beside(
    connection: Connection, kept: list[RunRecord], run: RunRecord, tables: Iterable[tuple[str, pd.DataFrame]]
) -> None:
    keep_only(connection, kept)
    connection.execute(delete(schema.skipped))
    kept_rows = KeptRows(connection, run)
    for name, rows in tables:
        _insert(connection, name, kept_rows.make_room(name, rows))
    renumber_facts(connection)


def drop_relation(path: Path, relation: str) -> None:
    """Remove a relation's results. The decisions on its facts stay."""
    with connect(path, write=True) as connection:
        runs = list_runs(connection)
        if relation not in (names := relations_of(runs)):
            raise IrmieError(f"it has no relation {relation!r}", f"Choose from {', '.join(sorted(names))}.", path)
        if not (kept := without_relations(runs, [relation])):
            raise IrmieError(f"{relation!r} is its only relation", "Learn another first, or delete the workdir.", path)
        roll_back(connection)
        with _unindexed(connection):
            keep_only(connection, kept)
            renumber_facts(connection)
        if runs[-1]["relations"] == [relation]:  # the table lists what the last run skipped
            connection.execute(delete(schema.skipped))
        write_runs(connection, kept)
        follow_merges(connection)


@contextmanager
def _unindexed(connection: Connection) -> Iterator[None]:
    """Building an index once, from sorted keys, is several times faster than keeping it up row by row."""
    indexes = sorted((index for table in schema.RESULTS for index in table.indexes), key=lambda index: str(index.name))
    for index in indexes:
        index.drop(connection, checkfirst=True)
    yield
    for index in indexes:
        index.create(connection)


def _insert(connection: Connection, name: str, rows: pd.DataFrame) -> None:
    columns = [column for column in schema.metadata.tables[name].columns.keys() if column in rows]  # noqa: SIM118
    for start in range(0, len(rows), _BATCH):
        cells = _cells(rows.iloc[start : start + _BATCH][columns])
        rest = len(cells) % (_ROWS_A_STATEMENT * len(columns))
        _insert_groups(connection, name, columns, cells[: len(cells) - rest], _ROWS_A_STATEMENT)
        _insert_groups(connection, name, columns, cells[len(cells) - rest :], 1)


def _cells(rows: pd.DataFrame) -> list[object]:
    """The values, row after row. sqlite3 looks for an adapter for each bool, so they are given as integers."""
    cells: list[object] = [None] * rows.size
    for place, (_, column) in enumerate(rows.items()):
        cells[place :: rows.shape[1]] = (column.astype(int) if column.dtype == bool else column).to_numpy().tolist()
    return cells


def _insert_groups(connection: Connection, name: str, columns: list[str], cells: list[object], size: int) -> None:
    """Insert `size` rows with each statement. Starting a statement takes longer than storing a row."""
    width, row = size * len(columns), f"({', '.join('?' * len(columns))})"
    statement = f"INSERT INTO {name} ({', '.join(columns)}) VALUES {', '.join([row] * size)}"
    if groups := [tuple(cells[start : start + width]) for start in range(0, len(cells), width)]:
        connection.exec_driver_sql(statement, groups)
