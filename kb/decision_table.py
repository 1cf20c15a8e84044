"""Read a user's table of decisions: find the fact that each row means, and name the rows that cannot be right."""

from difflib import get_close_matches
from itertools import product
from typing import NamedTuple

from sqlalchemy import Connection

from kb.decisions import Decision
from kb.edit_table import from_row
from kb.edits import EDIT_KINDS, STATEMENT, Edit
from kb.errors import IrmieError
from kb.found import Triple, load_facts
from kb.names import look_up_entities
from kb.overview import list_relations
from kb.readers.columns import Columns
from kb.readers.entities import tidy
from kb.readers.sources import redact
from kb.readers.tables import read_table

_WORDS = {
    **dict.fromkeys(("accept", "accepted", "yes", "y", "true", "correct", "1", "+"), "accept"),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "wrong", "0", "-"), "reject"),
}
_REQUIRED = ("head", "relation", "tail")
_ENDS = ("head", "tail")
_MISSPELT = 0.85  # difflib's ratio: about one wrong letter in seven
_NAMED_ROWS = 10

Cells = dict[str, str]  # the filled cells of a row


class DecisionTable(NamedTuple):
    decisions: list[Decision]
    edits: list[Edit]
    notes: list[str]  # on the rows that were passed over, or whose facts the run does not have

    def describe(self) -> str:
        edits = [f"Merges, partings and statements imported: {len(self.edits):,}."] if self.edits else []
        return "\n".join([f"Decisions imported: {len(self.decisions):,}.", *edits, *self.notes])


def read_decision_table(connection: Connection, source: str) -> DecisionTable:
    rows = _read_rows(source)
    inverses = {relation.name: relation.inverse for relation in list_relations(connection)}
    names = [row[end] for row in rows.values() for end in _ENDS if "verdict" in row and f"{end}_id" not in row]
    entities = look_up_entities(connection, names)
    decisions: dict[int, Decision] = {}
    edits: dict[int, Edit | None] = {}
    for line, row in rows.items():
        try:
            if (kind := row.get("verdict", "").lower()) in EDIT_KINDS:
                if kind == STATEMENT:
                    _check_relation(row, list(inverses))
                edits[line] = from_row(connection, row, entities)
            elif verdict := _verdict(row):
                _check_relation(row, list(inverses))
                head_id, _, tail_id = _fact(connection, row, entities)
                cells = {"origin": "import", **row, "head_id": head_id, "tail_id": tail_id, "verdict": verdict}
                decisions[line] = Decision(**cells)
        except IrmieError as error:
            raise IrmieError(error.cause, error.remedy, redact(source), line) from None
    _refuse_contradictions(decisions, inverses, redact(source))
    _refuse_rival_edits(edits, redact(source))
    facts = load_facts(connection, (decision[:3] for decision in decisions.values()), sentences=0)
    unfound = [line for line, fact in zip(decisions, facts, strict=True) if not fact.status]
    notes = [
        _note("Rows with no verdict, passed over", [line for line, row in rows.items() if "verdict" not in row], rows),
        _note("Already merged or parted, passed over", [line for line, edit in edits.items() if not edit], rows),
        _note("Decisions on facts that the last run does not have, kept all the same", unfound, rows),
    ]
    return DecisionTable(list(decisions.values()), list(filter(None, edits.values())), list(filter(None, notes)))


def _read_rows(source: str) -> dict[int, Cells]:
    optional = tuple(name for name in Decision._fields if name not in _REQUIRED)
    exact = {name: name for name in optional if name not in ("head_id", "tail_id", "verdict")}
    table = read_table(source, Columns(_REQUIRED, optional, exact))
    if "verdict" not in table:
        raise IrmieError("there is no 'verdict' column", "Add one, with accept or reject.", redact(source))
    names = [name for name in (*_REQUIRED, "head_id", "tail_id", "verdict") if name in table]
    table = table.assign(**{name: tidy(table[name]) for name in names})
    if not table.index.is_unique:  # JSON on one line
        table.index = range(1, len(table) + 1)
    return {line: {name: cell for name, cell in row.items() if cell} for line, row in table.to_dict("index").items()}


def _verdict(row: Cells) -> str:
    """Nothing for a row that was left open."""
    if word := row.get("verdict"):
        if word.lower() not in _WORDS:
            raise IrmieError(f"{word!r} is not a verdict", "Use accept or reject.")
        return _WORDS[word.lower()]
    for column, cell in row.items():
        if cell.lower().startswith(("accept", "reject")) and cell.lower() in _WORDS:
            raise IrmieError(f"the row is short: its verdict is in the column {column!r}", "Add the missing cell.")
    return ""


def _check_relation(row: Cells, relations: list[str]) -> None:
    """A row of an export has a time, and may be of a relation that an earlier run had."""
    if row["relation"] not in relations and "decided_at" not in row:
        closest = get_close_matches(row["relation"], relations, n=5, cutoff=0)
        raise IrmieError(f"the run has no relation {row['relation']!r}", f"The closest are {', '.join(closest)}.")


def _fact(connection: Connection, row: Cells, entities: dict[str, set[str]]) -> Triple:
    """Among namesakes, the pair that the run has the fact for. A name that no entity has serves as its own id."""
    ids = {end: {row[f"{end}_id"]} if f"{end}_id" in row else entities[row[end]] for end in _ENDS}
    for end, other in (_ENDS, _ENDS[::-1]):
        if not ids[end]:
            _refuse_misspelling(connection, row, end, ids[other])
    heads, tails = (sorted(ids[end]) or [row[end]] for end in _ENDS)
    facts = list(product(heads, [row["relation"]], tails))
    if len(facts) > 1:
        facts = [fact[:3] for fact in load_facts(connection, facts, sentences=0) if fact.status] or facts
    for end, place in (("head", 0), ("tail", 2)):
        if len(namesakes := sorted({fact[place] for fact in facts})) > 1:
            cause = f"{row[end]!r} is the name of several entities: {', '.join(namesakes[:_NAMED_ROWS])}"
            raise IrmieError(cause, "Give the id of the one that you mean.")
    return facts[0]


def _refuse_misspelling(connection: Connection, row: Cells, end: str, others: set[str]) -> None:
    """An unknown name is taken for a slip if the run has the same fact with nearly that name."""
    query = " UNION ".join(
        f"""SELECT e.name FROM {table} f CROSS JOIN entities e ON e.id = f.{own}_id
            WHERE f.{other}_id = :other AND +f.relation = :relation"""
        for table in ("found_facts", "given_facts")
        for own, other in (_ENDS, _ENDS[::-1])
    )
    for other in sorted(others):
        names = connection.exec_driver_sql(query, {"other": other, "relation": row["relation"]}).scalars()
        spellings = {name.lower(): name for name in names}
        if close := get_close_matches(row[end].lower(), spellings, n=1, cutoff=_MISSPELT):
            cause = f"no entity is called {row[end]!r}, but one is called {spellings[close[0]]!r}"
            raise IrmieError(cause, f"Correct the name or, if it is another entity, give it an id in {end}_id.")


def _refuse_contradictions(decisions: dict[int, Decision], inverses: dict[str, str | None], source: str) -> None:
    lines: dict[tuple[str, str | None, str], int] = {}
    for line, decision in decisions.items():
        forms: list[tuple[str, str | None, str]] = [decision[:3]]
        if not decision.decided_at:  # an export may date from before the relation had an inverse
            forms.append((decision.tail_id, inverses.get(decision.relation), decision.head_id))
        for earlier in (lines[form] for form in forms if form in lines):
            if decisions[earlier].verdict != decision.verdict:
                cause = f"the row {decision.verdict}s the fact that line {earlier} {decisions[earlier].verdict}s"
                raise IrmieError(cause, "Delete one of them.", source, line)
        lines[decision[:3]] = line


def _refuse_rival_edits(edits: dict[int, Edit | None], source: str) -> None:
    first: dict[tuple[str, str], tuple[int, str]] = {}
    for line, edit in edits.items():
        if edit:
            earlier, target = first.setdefault((edit.kind, edit.subject), (line, edit.target))
            if target != edit.target:
                cause = f"line {earlier} has another {edit.kind} for {edit.subject_name or edit.subject!r}"
                raise IrmieError(cause, "Delete one of them. Alternative statements share a cell.", source, line)


def _note(title: str, lines: list[int], rows: dict[int, Cells]) -> str:
    named = [f"line {line} ({' '.join(rows[line][name] for name in _REQUIRED)})" for line in lines[:_NAMED_ROWS]]
    rest = f" and {len(lines) - len(named):,} more" if len(lines) > len(named) else ""
    return f"{title}: {', '.join(named)}{rest}." if lines else ""
