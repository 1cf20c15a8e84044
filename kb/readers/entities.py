"""Tidy a table of entities, and find the entity that a fact's cell means."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kb.errors import IrmieError

_SPACE = r"[\s\pZ\x00\x{200b}\x{feff}]"


def tidy(cells: pd.Series) -> pd.Series:
    """No space at either end, and single plain spaces inside."""
    cells = cells.astype("str").fillna("")
    untidy = cells.str.contains("^ | $|  |[^ -~]")
    if not untidy.any():
        return cells
    return cells.mask(untidy, cells.where(untidy, "").str.replace(f"{_SPACE}+", " ", regex=True).str.strip())


def tidy_columns(table: pd.DataFrame, *names: str) -> pd.DataFrame:
    """These columns, with empty cells for any that the table lacks."""
    return pd.DataFrame({name: tidy(cells) for name, cells in table.reindex(columns=names, fill_value="").items()})


def fold(cells: pd.Series) -> pd.Series:
    return cells.str.normalize("NFKC").str.casefold()


def tidy_entities(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row (`id`, `name`, `type`) for each entity, and one (`id`, `alias`) for each alias."""
    table = tidy_columns(table, "id", "name", "type", "aliases")
    table["id"] = table["id"].mask(table["id"] == "", table["name"])
    aliases = table.loc[table["aliases"] != "", ["id", "aliases"]]
    aliases = aliases.assign(alias=aliases["aliases"].str.split("|")).explode("alias")
    aliases = pd.DataFrame({"id": aliases["id"], "alias": tidy(aliases["alias"])})
    entities = table[["id", "name", "type"]]
    if not entities["id"].is_unique:
        entities = _merge_repeats(entities)
    entities = entities.assign(name=entities["name"].mask(entities["name"] == "", entities["id"]))
    return entities.reset_index(drop=True), aliases[aliases["alias"] != ""].drop_duplicates().reset_index(drop=True)


def _merge_repeats(entities: pd.DataFrame) -> pd.DataFrame:
    names = entities[entities["name"] != ""].drop_duplicates(["id", "name"])
    if len(clashes := names[names["id"].duplicated()]):
        id_ = clashes["id"].iloc[0]
        first, second = names.loc[names["id"] == id_, "name"].iloc[:2]
        remedy = "Give each entity its own id, and put other spellings in aliases, joined by |."
        raise IrmieError(f"the id {id_!r} is both {first!r} and {second!r}", remedy, line=line_of(clashes.index, 0))
    filled = entities.mask(entities == "").sort_values("type")
    return filled.groupby("id", as_index=False).first().fillna("")


def line_of(index: pd.Index, position: int) -> int | None:
    return int(index[position]) if index.name == "line" else None


def resolve(
    cells: pd.Series, entities: pd.DataFrame, aliases: pd.DataFrame, line: Callable[[int], int | None]
) -> pd.Series:
    """The id that each cell means, or NaN. Ids come before names and aliases, and exact matches before others.

    `line` gives the line of the cell at a position, for the error about a name that several entities share.
    """
    ids = cells.where(positions(cells, entities["id"]) >= 0)
    spellings = [(entities, "name"), (aliases, "alias")]
    for spell, options in ((tidy, spellings), (fold, [(entities, "id"), *spellings])):
        for table, column in options:
            if not ids.hasnans:
                return ids
            wanted = spell(cells[ids.isna()])
            matches = pd.DataFrame({"key": spell(table[column]), "id": table["id"]})
            matches = matches[positions(matches["key"], wanted) >= 0].drop_duplicates()
            if len(shared := matches.loc[matches["key"].duplicated(), "key"]):
                at = (wanted == shared.iloc[0]).idxmax()
                owners = ", ".join(sorted(matches.loc[matches["key"] == shared.iloc[0], "id"])[:5])
                cause = f"the name {cells[at]!r} fits several entities ({owners})"
                raise IrmieError(cause, "Use the id of the one you mean.", line=line(at))
            ids = ids.fillna(wanted.map(matches.set_index("key")["id"]).astype("str"))
    return ids


def positions(cells: pd.Series, among: pd.Series) -> np.ndarray:
    """Where each cell first occurs in `among`, or -1. Unlike pandas, Arrow makes no Python strings for this."""
    found = pc.index_in(pa.array(cells, pa.large_string()), pa.array(among, pa.large_string()))
    return np.asarray(found.fill_null(-1))
