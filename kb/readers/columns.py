"""The columns of each kind of table, and how they are found in a user's header."""

import datetime
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from kb.errors import IrmieError

Row = tuple[int, Sequence[Any]]  # a line number and its cells
Record = tuple[int, dict[str, Any]]  # a line number and its values, by our column names

HEADER_ROWS = 50  # how far down a header may lie, under titles and notes

# The usual names of each column, best first, with no case or punctuation.
_NAMES = {
    "head": "head subject subj headname subjectname headentity entity1 e1 arg1 h s source from headid subjectid",
    "tail": "tail object obj tailname objectname tailentity entity2 e2 arg2 t o target to tailid objectid",
    "relation": "relation predicate pred rel property prop relationship relationname relationtype relationid r p",
    "head_id": "headid subjectid",
    "tail_id": "tailid objectid",
    "id": "id entityid docid documentid identifier qid pmid uri iri entity",
    "name": "name label entityname preferredname entity title",
    "type": "type entitytype category class",
    "aliases": "aliases alias synonyms synonym altlabel altlabels othernames",
    "label": "label sign positive",
    "verdict": "verdict decision judgement judgment correct",
    "text": "text content contents body sentence abstract article",
    "title": "title",
    "date": "date published publicationdate pubdate",
    "statement": "statement template sentence hypothesis",
    "head_type": "headtype subjecttype domain",
    "tail_type": "tailtype objecttype range",
}


def header_key(name: object) -> str:
    return re.sub(r"[\W_]+", "", str(name).casefold())


def is_query_header(names: Iterable[str]) -> bool:
    """A Wikidata query names its variables freely, but `x` comes with `xLabel`."""
    return any(re.search("[a-z0-9](?<!Alt)(?<!alt)Label$", name) for name in names)


class TableShapeError(IrmieError):
    """The table is not of the kind that was asked for."""


@dataclass(frozen=True)
class Columns:
    """What a table must and may hold. `chosen` maps our column names to the user's."""

    required: tuple[str, ...]
    optional: tuple[str, ...]
    chosen: Mapping[str, str] = field(default_factory=dict)

    def choose(self, chosen: Mapping[str, str]) -> Columns:
        if unknown := sorted(set(chosen) - set(_NAMES)):
            raise IrmieError(f"the columns setting maps {unknown[0]!r}", f"It can map: {', '.join(_NAMES)}.")
        return replace(self, chosen=chosen)

    def find(self, header: Sequence[Any]) -> dict[str, int]:
        """The position of each column that the header has."""
        keys = [header_key(name) for name in header]
        found: dict[str, int] = {}
        wanted = (*self.required, *self.optional)
        options = self._sparql_options(header) + [(ours, name) for ours in wanted for name in self._names(ours)]
        if "target" not in keys:  # alone, `source` is where a fact came from
            options = [option for option in options if option[1] != "source" or option[0] in self.chosen]
        for ours, name in options:
            if ours in wanted and ours not in found and name in keys and keys.index(name) not in found.values():
                found[ours] = keys.index(name)
        return found

    def _names(self, ours: str) -> list[str]:
        """A mapping is shared by all of a run's tables, so a table may still use our own name."""
        return [header_key(self.chosen[ours]), header_key(ours)] if ours in self.chosen else _NAMES[ours].split()

    def _sparql_options(self, header: Sequence[Any]) -> list[tuple[str, str]]:
        names = [str(name).strip() for name in header]
        if not is_query_header(names):
            return []
        variables = list(dict.fromkeys(header_key(re.sub("(AltLabel|Label|Description)$", "", name)) for name in names))
        if "name" in self.required:
            item = variables[0]
            options = [("name", f"{item}label"), ("id", item), ("aliases", f"{item}altlabel"), ("type", "typelabel")]
            return [option for option in options if option[0] not in self.chosen]
        roles = {
            role: variable
            for role in ("head", "relation", "tail")
            for variable in variables
            if {variable, f"{variable}label"} & set(self._names(role))
        }
        unnamed = [role for role in ("head", "tail") if role not in roles]
        unused = [variable for variable in variables if variable not in roles.values()]
        if len(unnamed) == len(unused) and not self.chosen.keys() & unnamed:
            roles.update(zip(unnamed, unused, strict=True))
        options = [(role, f"{variable}label") for role, variable in roles.items()]
        return [*options, *roles.items(), *((f"{role}_id", variable) for role, variable in roles.items())]

    def fits(self, header: Sequence[Any]) -> bool:
        return set(self.required) <= set(self.find(header))

    def locate(self, header: Sequence[Any], source: object, line: int | None) -> dict[str, int]:
        """Like `find`, but refuse a header that lacks a column or has it twice."""
        found, keys = self.find(header), [header_key(name) for name in header]
        if missing := [ours for ours in self.required if ours not in found]:
            shown = ", ".join(repr(cell_text(name)[:40]) for name in header[:12])
            cause = f"there is no {self.chosen.get(missing[0], missing[0])!r} column among {shown or 'none'}"
            remedy = f"Name the columns {', '.join(self.required)} in a header row, or map them with --columns."
            raise TableShapeError(cause, remedy, source, line)
        for position in found.values():
            if keys.count(keys[position]) > 1:
                raise IrmieError(f"two columns are named {header[position]!r}", "Rename one.", source, line)
        return found


FACTS = Columns(("head", "tail"), ("relation", "head_id", "tail_id"))
TRIPLES = Columns(("head", "tail", "relation"), ("head_id", "tail_id"))
ENTITIES = Columns(("name",), ("id", "type", "aliases"))
SEEDS = Columns(("head", "tail"), ("label",))
RELATIONS = Columns(("relation", "statement"), ("head_type", "tail_type"))
CORPUS = Columns(("text",), ("id", "title", "date"))


def cell_text(value: Any) -> str:
    """A cell as its author saw it."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, list | tuple):
        return "|".join(map(cell_text, value))
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else number_text(str(value))
    if isinstance(value, datetime.datetime):
        return (value.date() if value.time() == datetime.time() else value).isoformat()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def number_text(number: str) -> str:
    """With no plus sign and no exponent: 1.5E3 is 1500."""
    return format(Decimal(number), "f")


def is_blank(cells: Iterable[Any]) -> bool:
    return not any(cell_text(cell).strip() for cell in cells)


def likely_header(rows: Sequence[Row]) -> Row:
    """Where no known names show it: the first row that is over half full. Titles and notes fill a cell or two."""
    filled = [[at for at, cell in enumerate(cells) if cell_text(cell).strip()] for _, cells in rows]
    fullest = max(filled, key=len)
    for row, used in zip(rows, filled, strict=True):
        if 2 * len(used) > len(fullest) and (len(used) > 2 or used[-1] == fullest[-1]):
            return row
    return rows[0]


def under_header(rows: Iterator[Row], columns: Columns, source: object) -> Iterator[Record]:
    """Find the header among the first rows, and name the cells of the rows below it."""
    filled = (row for row in rows if not is_blank(row[1]))
    first = list(islice(filled, HEADER_ROWS))
    if not first:
        raise TableShapeError("the table is empty", f"Give it the columns {', '.join(columns.required)}.", source)
    header_line, header = next((row for row in first if columns.fits(row[1])), None) or likely_header(first)
    found = columns.locate(header, source, header_line)
    for line, cells in chain(first, filled):
        if line > header_line and cells != header:  # files joined end to end repeat it
            yield line, {ours: cells[at] if at < len(cells) else None for ours, at in found.items()}
