"""Facts from a wide sheet, which has a row for each entity and a column for each relation."""

import re
from collections.abc import Mapping

import pandas as pd

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.columns import TableShapeError, header_key
from kb.readers.entities import line_of, tidy
from kb.readers.lists import first_unsplit_list, split_lists
from kb.readers.queries import split_alt_labels
from kb.readers.sources import Report, blaming, redact
from kb.readers.tables import read_table, sheet_names
from kb.readers.triples import VALUE
from kb.readers.wide_layout import (
    NUMERIC,
    PREFIX,
    REFERENCE,
    EveryColumn,
    Things,
    entity_columns,
    head_column,
    is_long_or_headless,
    numbered_columns,
)

_ROW_NUMBER = re.compile(r"|id|no|nr|key|ref|row|index|indexlevel0|unnamed\d+")
_REMARKS = re.compile(r"(note|comment|remark|description|summary|text|source|url|link)s?")
_TOTAL = r"(?i)((grand |sub-?)?totals?|sum|average):?"
_NO_VALUE = r"(?i)[-–—?]*|n/a|n\.a\.|null|unknown|undisclosed|tb[ad]|.*/\.well-known/genid/.*"
_NO_NAME = r"(?i)yes|no|y|n|true|false|(https?://|www\.)\S+|\S+@\S+\.\w+"


def read_wide(source: str, columns: Mapping[str, str], report: Report) -> tuple[pd.DataFrame, pd.DataFrame] | None:
    """The facts, and the entities that have ids, types or aliases. None if no sheet is clearly a wide one."""
    if columns.keys() & {"relation", "tail"}:
        return None
    parts, passed_over = [], []
    for sheet in sheet_names(source) or [""]:
        try:
            table = read_table(source, EveryColumn((), (), columns), sheet)
            table = pd.DataFrame({name.removeprefix(PREFIX): cells for name, cells in table.items()})
            with blaming(source):
                parts.append(_unpivot(table, columns, report))
        except TableShapeError as error:
            passed_over.append(IrmieError(f"the sheet {sheet!r} was left out: {error.cause}", "", redact(source)))
    if not parts:
        return None
    for fault in passed_over:
        report(fault)
    facts, entities = zip(*parts, strict=True)
    return pd.concat(facts), pd.concat(entities, ignore_index=True).fillna("")


def _unpivot(table: pd.DataFrame, columns: Mapping[str, str], report: Report) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = table.rename(columns=lambda name: name.lstrip("?"))
    as_typed, table = table, table.apply(tidy)
    things = entity_columns(table, columns)
    head = head_column(table, things, columns)
    described = {column for parts in things.values() for column in parts.values()}
    others = [name for name in table if name != head and (name in things or name not in described)]
    if "head" not in columns and is_long_or_headless(table, others):
        raise TableShapeError("it may have a row for each fact, or no header")

    table = _without_total(table, head)
    heads_are_numbers = table[head].str.isdecimal().all()

    def cells_of(name: str) -> pd.Series:
        ids = table[things[name].get("id", name)] if name in things else table[name]
        return ids.mask(ids == "", table[name])

    relations = {name: name.removesuffix("Label") if name in things else name for name in others}
    for relation, group in numbered_columns(table, [name for name in others if name not in things]).items():
        relations |= dict.fromkeys(group, relation)
        cause = f"the columns {', '.join(group)} were read as one relation"
        report(IrmieError(cause, "If they mean different things, give them different words."))

    heads, facts, unused = cells_of(head), [], []
    for name in others:
        cells = cells_of(name) if name in things else split_lists(as_typed.loc[table.index, name], name)
        tails = _tails(cells, are_ids=name in things)
        if _ROW_NUMBER.fullmatch(header_key(name)) or (cells_of(name) == "").all():
            continue
        if _REMARKS.fullmatch(header_key(name)) or tails.empty:
            unused.append(name)
            continue
        if name not in things and (example := first_unsplit_list(cells)):
            cause = f"in the column {name!r}, a cell such as {example!r} was read as one name"
            report(IrmieError(cause, "If it lists several, put a semicolon and a space between them."))
        # A price of 7 is not the entity whose id is 7, unless the sheet gives entities by number.
        is_value = tails.str.fullmatch(NUMERIC) & (not heads_are_numbers and not REFERENCE.fullmatch(name))
        kinds = is_value.map({True: VALUE, False: ""})
        ends = {"head": heads[tails.index], "relation": relations[name], "tail": tails}
        facts.append(pd.DataFrame({**ends, "kind": kinds}))
    if not facts:
        raise TableShapeError("it has no column of names or values")
    rows = pd.concat(facts)
    if (headless := rows["head"] == "").any():
        line = line_of(rows.index, int(headless.argmax()))
        raise IrmieError(f"the row has no {head or 'name'}", "Fill in the cell, or delete the row.", line=line)
    if unused:
        report(IrmieError(f"these columns hold no names or values, and gave no facts: {', '.join(unused)}"))
    return rows, _entities(table, things)


def _without_total(table: pd.DataFrame, head: str) -> pd.DataFrame:
    is_named_so = table[head].str.fullmatch(_TOTAL)
    sums = table[is_named_so].drop(columns=head)
    only_numbers = sums.map(lambda cell: not cell or bool(re.fullmatch(NUMERIC, cell))).all(axis=1)
    return table.drop(index=sums.index[only_numbers])


def _tails(cells: pd.Series, are_ids: bool) -> pd.Series:
    """A cell may list several. Placeholders and prose are none, nor is a column of flags or addresses."""
    tails = cells.str.replace("; ", "|").str.split("|").explode().astype("str").str.strip()
    tails = tails[~tails.str.fullmatch(_NO_VALUE) & (tails.str.len() <= limits.PROSE_CHARACTERS)]
    is_item = are_ids or tails.str.contains("/entity/|/resource/").all()
    return tails[:0] if not is_item and tails.str.fullmatch(_NO_NAME).all() else tails


def _entities(table: pd.DataFrame, things: Things) -> pd.DataFrame:
    listed = [pd.DataFrame(columns=["id", "name"], dtype="str")]
    for parts in things.values():
        if len(parts) > 1:
            own = pd.DataFrame({ours: table[column] for ours, column in parts.items()}).drop_duplicates()
            listed.append(split_alt_labels(own[own["name"] != ""]))
    return pd.concat(listed, ignore_index=True)
