"""Change a run's results so that the change can be rolled back. The table `merge_log` has each step's rows."""

import json
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection

from kb import schema

Cells = dict[str, Any]  # a row, by column


def take_rows(connection: Connection, table: str, condition: str, **lists: Iterable[object]) -> list[Cells]:
    """Delete and return the rows that meet the condition. It gets each of `lists` as a parameter in JSON."""
    values = {name: json.dumps(list(items)) for name, items in lists.items()}
    columns = ", ".join(column.name for column in schema.metadata.tables[table].columns)
    rows = [
        row._asdict() for row in connection.exec_driver_sql(f"SELECT {columns} FROM {table} WHERE {condition}", values)
    ]
    connection.exec_driver_sql(f"DELETE FROM {table} WHERE {condition}", values)
    _log(connection, table, rows, added=False)
    return rows


def add_rows(connection: Connection, table: str, rows: Iterable[Cells]) -> None:
    """Insert those whose key is not taken."""
    added = [row for row in rows if connection.exec_driver_sql(_insertion(table), row).rowcount]
    _log(connection, table, added, added=True)


def roll_back(connection: Connection) -> None:
    """Leave the results as the last run stored them."""
    steps = connection.exec_driver_sql("SELECT table_name, added, cells FROM merge_log ORDER BY step DESC").all()
    for table, added, cells in steps:
        connection.exec_driver_sql(_deletion(table) if added else _insertion(table), json.loads(cells))
    connection.exec_driver_sql("DELETE FROM merge_log")


def _insertion(table: str) -> str:
    columns = schema.metadata.tables[table].columns.keys()
    return f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES (:{', :'.join(columns)})"


def _deletion(table: str) -> str:
    key = schema.metadata.tables[table].primary_key.columns.keys()
    return f"DELETE FROM {table} WHERE ({', '.join(key)}) = (:{', :'.join(key)})"


def _log(connection: Connection, table: str, rows: list[Cells], added: bool) -> None:
    if rows:
        insertion = "INSERT INTO merge_log (table_name, added, cells) VALUES (?, ?, ?)"
        connection.exec_driver_sql(insertion, (table, added, json.dumps(rows)))
