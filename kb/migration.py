"""Give a database today's tables and views. One of an earlier release gets them when it is first written to."""

from sqlalchemy import Connection, MetaData, Table

from kb import schema
from kb.decisions import keep_accepted_sentences
from kb.verdict_index import create_triggers, rebuild_verdict_index
from kb.views import VIEWS


def create_schema(connection: Connection) -> None:
    schema.metadata.create_all(connection)
    users_triggers = "SELECT sql FROM sqlite_master WHERE type = 'trigger' AND lower(tbl_name) = ?"
    for name, query in VIEWS.items():
        triggers = connection.exec_driver_sql(users_triggers, (name,)).scalars().all()  # they go with their view
        for statement in (f"DROP VIEW IF EXISTS {name}", f"CREATE VIEW {name} AS {query}", *triggers):
            connection.exec_driver_sql(statement)
    create_triggers(connection)
    keep_accepted_sentences(connection)  # an earlier release did not, and its sentences may be about to go
    connection.exec_driver_sql(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    connection.exec_driver_sql(f"PRAGMA user_version = {schema.SCHEMA_VERSION}")


def bring_up_to_date(connection: Connection, write: bool) -> None:
    """A reader gets temporary tables in place of the missing ones, so that looking at a database never changes it."""
    if not (missing := _missing_tables(connection)):
        return
    if write:
        create_schema(connection)
    else:
        for table in missing:
            table.to_metadata(MetaData(), schema="temp").create(connection)
    rebuild_verdict_index(connection)


def _missing_tables(connection: Connection) -> list[Table]:
    names = set(connection.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'table'").scalars())
    return [table for table in schema.REVIEW if table.name not in names]
