"""Keep the table `verdict_index` equal to the view `verdicts`, which cannot be searched without reading it whole.

Triggers follow each decision, even one that the user changes in SQL. Whatever changes the results rebuilds the table.
"""

from sqlalchemy import Connection

KEY = "decided_head, decided_relation, decided_tail"  # of a decision
_COLUMNS = f"{KEY}, head_id, relation, tail_id, mirrored, verdict, origin, decided_at"
_FILL = f"""INSERT INTO verdict_index ({_COLUMNS}, fact_id)
    SELECT {_COLUMNS}, id FROM verdicts LEFT JOIN found_facts USING (head_id, relation, tail_id)"""
_KEY_IN = {"decisions": ("head_id", "relation", "tail_id"), "carried": tuple(KEY.split(", "))}
_ROWS_OF = {"insert": ["new"], "delete": ["old"], "update": ["old", "new"]}


def rebuild_verdict_index(connection: Connection) -> None:
    connection.exec_driver_sql("DELETE FROM verdict_index")
    connection.exec_driver_sql(_FILL)


def create_triggers(connection: Connection) -> None:
    for table, columns in _KEY_IN.items():
        for event, rows in _ROWS_OF.items():
            name = f"verdict_index_{event}_{table}"
            steps = " ".join(_refresh([f"{row}.{column}" for column in columns]) for row in rows)
            connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS {name}")
            connection.exec_driver_sql(f"CREATE TRIGGER {name} AFTER {event} ON {table} BEGIN {steps} END")


def _refresh(key: list[str]) -> str:
    """SQL that writes one decision's rows again."""
    own = f"({KEY}) = ({', '.join(key)})"
    return f"DELETE FROM verdict_index WHERE {own}; {_FILL} WHERE {own};"
