"""The runs whose results a database holds. Each relation belongs to the last run that learned it.

A run's record is a dict with `digest`, `settings`, `summary`, `model`, `files` and `relations`. The table `run` has
the last run's keys, and the records of the others under `earlier`.
"""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from kb import schema
from kb.overview import run_record

RunRecord = Mapping[str, Any]


def list_runs(connection: Connection) -> list[RunRecord]:
    """Oldest first."""
    last = run_record(connection)
    if not last.pop("schema_version", None):
        return []
    if "relations" not in last:  # schema 1, which held one run
        last["relations"] = connection.execute(select(schema.relations.c.name)).scalars().all()
    return [*last.pop("earlier", []), last]


def write_runs(connection: Connection, runs: Sequence[RunRecord]) -> None:
    values = {"schema_version": schema.SCHEMA_VERSION, **runs[-1], "earlier": runs[:-1]}
    connection.execute(delete(schema.run))
    connection.execute(insert(schema.run), [{"key": key, "value": json.dumps(value)} for key, value in values.items()])


def is_from_seeds(run: RunRecord) -> bool:
    return bool(run.get("settings", {}).get("seeds"))


def relations_of(runs: Iterable[RunRecord]) -> list[str]:
    return [name for run in runs for name in run["relations"]]


def checked_statements(connection: Connection) -> dict[str, list[str]]:
    """For each relation that was learnt with a verifier. The list is empty where no statement fitted."""
    runs = [(run["relations"], run["summary"].get("statements", {})) for run in list_runs(connection)]
    return {name: statements[name] for names, statements in runs for name in names if name in statements}


def without_relations(runs: Iterable[RunRecord], relations: Collection[str]) -> list[RunRecord]:
    """The runs that have others. One that loses a relation loses its digest, so that repeating it restores that."""
    remaining = []
    for run in runs:
        own = [name for name in run["relations"] if name not in relations]
        if own:
            remaining.append(run if own == run["relations"] else {**run, "relations": own, "digest": ""})
    return remaining


def outliving(runs: Iterable[RunRecord], new: RunRecord) -> list[RunRecord]:
    """What stays of earlier runs. A workdir has one KB, so a run from facts wholly replaces the last such run."""
    others = [run for run in runs if is_from_seeds(run) or is_from_seeds(new)]
    return without_relations(others, new.get("relations", ()))


def replaced_relations(runs: Sequence[RunRecord], new: RunRecord) -> list[str]:
    """The relations that a new run removes, or takes over from the other learner."""
    same_learner = relations_of(run for run in runs if is_from_seeds(run) == is_from_seeds(new))
    learned_again = set(same_learner) & set(new.get("relations", ()))
    return sorted(set(relations_of(runs)) - set(relations_of(outliving(runs, new))) - learned_again)
