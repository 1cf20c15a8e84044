"""What a finished run tells the user, read back from its database."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from kb.found import count_new
from kb.store import connect, read_run
from pipeline.report import report_path

_TOP_FACTS = 10
_TOO_LITTLE = (
    "A relation with too little evidence gives no facts. Add facts that the text states (twenty is a start), other\n"
    "spellings of their names, or more text. For a few pairs that are each in many sentences, try LearnFromSeeds."
)
_SHOWN_SKIPS = 5
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def table(header: Sequence[str], rows: Sequence[Sequence[object]], digits: int = 2) -> str:
    """Aligned columns: numbers to the right, text to the left."""

    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:.{digits}f}"
        return _CONTROL.sub(" ", "" if value is None else str(value))

    cells = [list(header), *([cell(value) for value in row] for row in rows)]
    columns = range(len(header))
    widths = [max(len(row[column]) for row in cells) for column in columns]
    right = [any(isinstance(row[column], int | float) for row in rows) for column in columns]
    lines = ("  ".join((row[c].rjust if right[c] else row[c].ljust)(widths[c]) for c in columns) for row in cells)
    return "\n".join(f"  {line}".rstrip() for line in lines)


def describe_skipped(skipped: Sequence[Sequence[str]]) -> str:
    shown = table(["document", "cause"], skipped[:_SHOWN_SKIPS])
    return f"Skipped or read in part: {len(skipped):,}\n{shown}"


def summarise(database: Path) -> str:
    summary = read_run(database)["summary"]
    with connect(database) as connection:
        query = connection.exec_driver_sql
        new = count_new(connection)
        relations = query("SELECT name, given, matched, pos, neg, raw, feedback, supported FROM relations").all()
        top = query(f"SELECT score, head, relation, tail FROM new_facts LIMIT {_TOP_FACTS}").all()
        skipped = query("SELECT source, cause FROM skipped").all()
    rows = [(*row[:-1], new.get(row.name, 0), "" if row.supported else "too little evidence") for row in relations]
    given, matched, added = (sum(row[column] or 0 for row in relations) for column in (1, 2, 6))
    parts = [
        f"Matched {matched:,} of {given:,} facts, "
        f"in {summary['matched_documents']:,} of {summary['documents']:,} documents.",
        table(["relation", "given", "matched", "POS", "NEG", "RAW", "fed back", "new", ""], rows),
        *summary.get("notes", []),
        f"Feedback added {added:,} facts for training. New facts: {sum(new.values()):,}.",
    ]
    if not all(row.supported for row in relations):
        parts.append(_TOO_LITTLE)
    if top:
        parts.append(table(["score", "head", "relation", "tail"], top))
    if skipped:
        parts.append(describe_skipped(skipped) + "\n  The table `skipped` lists them all.")
    return "\n\n".join([*parts, f"Database: {database}\nReport:   {report_path(database.parent)}"])
