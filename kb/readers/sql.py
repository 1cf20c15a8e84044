"""Rows from a database. A source is a SQLAlchemy URL, `#`, and a table or a query."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from sqlalchemy import URL, Executable, NullPool, create_engine, literal_column, make_url, select, table, text
from sqlalchemy.exc import SQLAlchemyError

from kb.errors import IrmieError
from kb.readers.columns import Columns, Record, under_header
from kb.readers.sources import existing, redact

# The password may hold a # of its own.
_SOURCE = re.compile(r"([^:]+://(?:[^:/#]*:[^@]*@)?[^#]*)#(.+)", re.DOTALL)
_COMMENT = r"--[^\r\n]*+|/\*.*?\*/"
_QUERY = re.compile(rf"(?>[\s(]|{_COMMENT})*+(select|with|values|table)([\s(*]|--|/\*)", re.IGNORECASE | re.DOTALL)
_READ_ONLY = {"postgresql": "SET TRANSACTION READ ONLY", "sqlite": "PRAGMA query_only = ON"}
_BATCH = 10_000


def sql_records(source: str, columns: Columns) -> Iterator[Record]:
    """The rows under our column names, numbered from 1."""
    rows = sql_rows(source)
    header = next(rows)
    columns.locate(header, redact(source), None)
    return under_header(enumerate(chain([header], rows)), columns, redact(source))


def sql_rows(source: str) -> Iterator[tuple[Any, ...]]:
    """The column names, then each row."""
    url, statement = _parse(source)
    with database_errors(url, source), create_engine(url, poolclass=NullPool).connect() as connection:
        if guard := _READ_ONLY.get(connection.dialect.name):
            connection.exec_driver_sql(guard)
        result = connection.execution_options(yield_per=_BATCH).execute(statement)
        yield tuple(result.keys())
        yield from map(tuple, result)


@contextmanager
def database_errors(url: URL, source: str) -> Iterator[None]:
    """Give the database's failures the form of the user's, with no password."""
    try:
        yield
    except ImportError as error:
        remedy = 'Install it. For PostgreSQL, run pip install ".[postgres]" in your clone of irmie.'
        raise IrmieError(f"the database driver {error.name} is missing", remedy, redact(source)) from None
    except (SQLAlchemyError, ValueError, TypeError) as error:
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
        if url.password:
            cause = cause.replace(url.password, "***")
        # The driver's exception may hold the password, so it is not chained.
        raise IrmieError(cause, "Check the URL, and the table or query after its #.", redact(source)) from None


def _parse(source: str) -> tuple[URL, Executable]:
    url, wanted = split_source(source)
    if url.get_backend_name() == "sqlite" and "uri" not in url.query:
        existing(url.database or "")  # SQLite would create it
    if is_query(wanted):
        return url, text(wanted.rstrip(";").replace(":", r"\:"))
    schema, _, name = wanted.rpartition(".")
    return url, select(literal_column("*")).select_from(table(name, schema=schema or None))


def split_source(source: str) -> tuple[URL, str]:
    """The database, and the table or query after the #."""
    remedy = "Write it as postgresql://user:password@host/database#table, with any @ in the password as %40."
    if source.lower().startswith(("http:", "https:", "ftp:", "s3:", "file:")):
        raise IrmieError("irmie reads files and databases, not addresses", "Give a local path.", redact(source))
    if not (parts := _SOURCE.fullmatch(source)):
        raise IrmieError("the database URL names no table or query", remedy, redact(source))
    try:
        url = make_url(re.sub("^postgres://", "postgresql://", parts[1]))
    except SQLAlchemyError, ValueError:
        url = None
    wanted = parts[2].strip()
    # An @ past the first means that part of the password was taken for the host, and would show in errors.
    if url is None or (url.password and "@" in f"{url.host}{url.database}{'' if is_query(wanted) else wanted}"):
        raise IrmieError("this is not a database URL", remedy, redact(source))
    if url.drivername == "postgresql":
        url = url.set(drivername="postgresql+psycopg")
    return url, wanted


def is_query(text: str) -> bool:
    return bool(_QUERY.match(text))
