"""Write facts to the user's database: in one transaction, and never over a table that irmie did not make."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
import xxhash

from kb.errors import IrmieError
from kb.export_tables import COLUMNS, batches
from kb.readers.sources import redact
from kb.readers.sql import database_errors, is_query, split_source

_TYPES: dict[type, sa.types.TypeEngine] = {str: sa.UnicodeText(), float: sa.Double(), int: sa.Integer()}


def write_table(facts: Iterable[dict[str, Any]], out: str) -> None:
    """`out` is a SQLAlchemy URL, `#` and the table. Only its rows are replaced, so views and grants on it stay."""
    url, wanted = split_source(out)
    if is_query(wanted):
        raise IrmieError("a query cannot be written to", "Name a table after the #.", redact(out))
    table = _describe(wanted)
    with database_errors(url, out), sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        if connection.dialect.name == "sqlite":  # its driver begins no transaction for CREATE TABLE
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        if sa.inspect(connection).has_table(table.name, table.schema):
            _refuse_unless_ours(sa.inspect(connection), table, redact(out))
            connection.execute(table.delete())
        else:
            table.create(connection)
        for batch in batches(facts):
            connection.execute(table.insert(), [{name: _storable(row[name]) for name in row} for row in batch])


def _describe(qualified_name: str) -> sa.Table:
    schema, _, name = qualified_name.rpartition(".")
    columns = (sa.Column(column, _TYPES[kind]) for column, kind in COLUMNS.items())
    mark = sa.CheckConstraint("mentions >= 0", name=_mark(name))
    return sa.Table(name, sa.MetaData(), *columns, mark, schema=schema or None)


def _mark(table: str) -> str:
    """The constraint by which irmie knows its table. It holds the name, so a renamed one or a copy is the user's."""
    return f"made_by_irmie_{xxhash.xxh32_hexdigest(table.encode())}"


def _refuse_unless_ours(inspector: sa.Inspector, table: sa.Table, out: str) -> None:
    checks = inspector.get_check_constraints(table.name, table.schema)
    if _mark(table.name) not in {check["name"] for check in checks}:
        raise IrmieError("this would overwrite a table that irmie did not make", "Name another table.", out)
    columns = [column["name"] for column in inspector.get_columns(table.name, table.schema)]
    if added := [name for name in columns if name not in COLUMNS]:
        raise IrmieError(f"this would overwrite your column {added[0]!r}", "Name another table.", out)


def _storable(value: object) -> object:
    """PostgreSQL's text cannot hold the character 0."""
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value
