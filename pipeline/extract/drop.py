"""Take a relation out of a workdir."""

from pathlib import Path

from kb.store import DATABASE, drop_relation, read_finished_runs
from pipeline.job.workdir import explained, locked, prune
from pipeline.report.file import write_report


def drop(workdir: Path | str, relation: str) -> None:
    """Its facts go, and so does a model that has no other relation. The review decisions stay."""
    workdir = Path(workdir).expanduser().resolve()
    read_finished_runs(workdir / DATABASE)  # refuses, before a lock is made in what may be no workdir
    with locked(workdir), explained(workdir):
        drop_relation(workdir / DATABASE, relation)
        write_report(workdir)
        prune(workdir)
