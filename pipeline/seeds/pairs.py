"""The seed pairs: as a knowledge base, and as integers together with the review verdicts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from kb.knowledge import KnowledgeBase
from kb.letters import letters_of
from kb.readers.build import build_knowledge
from kb.readers.entities import resolve, tidy_entities
from pipeline.link.identity import NEW, entities_of
from pipeline.link.keys import name_keys

SIDES = ["head", "tail"]


def to_knowledge(
    seeds: pd.DataFrame, relation: str, source: str, listed: pd.DataFrame | None = None
) -> tuple[KnowledgeBase, pd.DataFrame]:
    """From `read_seeds`: a KB of the positive seeds with the entities of all, and `head`, `tail` (ids), `positive`.

    A seed's first spelling may be the id, the name or an alias of a `listed` entity.
    """
    spellings = [*seeds["head"], *seeds["tail"]]
    names = pd.Series(_identify(spellings, source), dtype="str")
    table, aliases = tidy_entities(pd.DataFrame() if listed is None else listed)
    ids = resolve(names, table, aliases, line=lambda _: None).fillna(names).tolist() if len(table) else names.tolist()
    pairs = pd.DataFrame({"head": ids[: len(seeds)], "tail": ids[len(seeds) :], "positive": seeds["positive"]})
    pairs = pairs.drop_duplicates().sort_values(["positive", *SIDES], ascending=[False, True, True], ignore_index=True)
    for wrong, cause, remedy in (
        (pairs["head"] == pairs["tail"], "names one entity twice", "Give two different names."),
        (pairs.duplicated(SIDES), "is both positive and negative", "Delete one of its rows."),
    ):
        for head, tail in pairs.loc[wrong, SIDES].head(1).map(dict(zip(ids, names, strict=True)).get).to_numpy():
            raise IrmieError(f"the pair {head!r}, {tail!r} {cause}", remedy, source)
    if not pairs["positive"].any():
        raise IrmieError("it holds no positive seed", "Give a few pairs that have the relation, labelled +.", source)
    entities = pd.DataFrame({"id": ids, "name": names, "aliases": ["|".join(written) for written in spellings]})
    entities.loc[entities["id"].isin(table["id"]), "name"] = ""  # the table's name stands
    entities = pd.concat([table, aliases.rename(columns={"alias": "aliases"}), entities], ignore_index=True)
    return build_knowledge(pairs.loc[pairs["positive"], SIDES].assign(relation=relation), entities), pairs


def _identify(spellings: list[list[str]], source: str) -> list[str]:
    """A cell's entity is named by its first spelling, unless that is a further spelling of just one other entity."""
    keys = [letters_of(names).to_pylist() for names in spellings]
    names: dict[str, str] = {}
    owners: dict[str, set[str]] = {}
    for written, (first, *others) in sorted(zip(spellings, keys, strict=True)):
        if not first:
            raise IrmieError(f"the name {written[0]!r} has no letter or digit", "Write it as the text does.", source)
        names.setdefault(first, written[0])
        for other in set(others) - {first}:
            owners.setdefault(other, set()).add(first)
    sole_owner = {key: min(of) for key, of in owners.items() if len(of) == 1}
    # Where two names each list the other, the one that sorts first wins.
    fuller = {key: owner for key, owner in sole_owner.items() if owner not in owners or owner < key}
    return [names[fuller.get(first, first)] for first, *_ in keys]


def is_symmetric(pairs: pd.DataFrame) -> bool:
    """The user says so by giving a positive seed in both orders."""
    positive = set(pairs.loc[pairs["positive"], SIDES].itertuples(index=False))
    return any((tail, head) in positive for head, tail in positive)


def number_seeds(pairs: pd.DataFrame, kb: KnowledgeBase, decisions: Sequence[Sequence[str]]) -> pd.DataFrame:
    """Columns: `head` and `tail` (entities), `head_id`, `tail_id`, `positive`, `reviewed`. Verdicts overrule seeds."""
    verdicts = [(head, tail, verdict == "accept") for head, name, tail, verdict in decisions if name in kb.relations]
    rows = [(*row, False) for row in pairs.itertuples(index=False)] + [(*row, True) for row in sorted(verdicts)]
    table = pd.DataFrame(rows, columns=["head_id", "tail_id", "positive", "reviewed"])
    if is_symmetric(pairs):
        turned = table.rename(columns={"head_id": "tail_id", "tail_id": "head_id"})
        table = pd.concat([table, turned]).sort_index(kind="stable").reset_index(drop=True)
    table = table.assign(**{side: entities_of(table[f"{side}_id"], kb.entities["id"]) for side in SIDES})
    return table.drop_duplicates(SIDES, keep="last").reset_index(drop=True)


def list_spellings(seeds: pd.DataFrame, kb: KnowledgeBase) -> np.ndarray:
    """Rows of (key, entity, whether it is written with a capital), sorted by key."""
    entities, ids = seeds[SIDES].to_numpy().ravel(), seeds[["head_id", "tail_id"]].to_numpy().ravel()
    found = [(entity, name) for entity, name in zip(entities, ids, strict=True) if entity < 0 and name.startswith(NEW)]
    named = [
        *enumerate(kb.entities["name"]),
        *kb.aliases[["entity", "alias"]].itertuples(index=False),
        *((entity, name.removeprefix(NEW).title()) for entity, name in found),
    ]
    of_seeds = set(entities.tolist())
    owners, names = zip(*(one for one in named if one[0] in of_seeds), strict=True)
    table = np.column_stack([name_keys(names)[0].view(np.int64), owners, [name != name.lower() for name in names]])
    return np.unique(table[table[:, 0] != 0], axis=0)
