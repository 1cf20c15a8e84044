"""Settle which entity is meant by a tail that is written out, as text or as a value, and not given by its id."""

import pandas as pd

from kb.errors import IrmieError
from kb.letters import letters_of
from kb.readers import limits
from kb.readers.entities import positions, tidy, tidy_entities
from kb.readers.sources import Report
from kb.readers.triples import TEXT, VALUE


def link_literals(facts: pd.DataFrame, entities: pd.DataFrame, report: Report) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The facts with an id for each tail whose `kind` is TEXT or VALUE, and the entities with the new ones.

    Text that spells an entity's name means that entity: a second one of the same name would take its mentions.
    """
    is_prose = (facts["kind"] == TEXT) & (facts["tail"].str.len() > limits.PROSE_CHARACTERS)
    facts = facts.assign(tail=tidy(facts["tail"]))[~is_prose].reset_index(drop=True)
    if not facts["kind"].isin((TEXT, VALUE)).any():
        return facts, entities
    listed, aliases = tidy_entities(entities)
    owners = _owners(facts, listed, aliases)
    own_names = owners.loc[owners["id"] == owners["head"], "fact"]
    owners = owners[~owners["fact"].isin(own_names)]
    owners = owners[owners["rank"] == owners.groupby("fact")["rank"].transform("min")].drop_duplicates(["fact", "id"])
    shared = owners["fact"].duplicated(keep=False)
    for name in owners.loc[shared, "tail"].unique():
        report(IrmieError(f"facts with the text {name!r} were left out: it fits several entities", "Use an IRI."))

    is_new = facts["kind"].isin((TEXT, VALUE)) & ~facts.index.isin(owners["fact"]) & ~facts.index.isin(own_names)
    names = facts.loc[is_new, "tail"]
    ids = names.mask(positions(names, listed["id"]) >= 0, names + " (value)")  # the number 7 is not the entity 7
    facts.loc[is_new, "tail"] = ids
    facts.loc[owners["fact"][~shared], "tail"] = owners["id"][~shared].to_numpy()
    new = pd.DataFrame({"id": ids, "name": names}).drop_duplicates()
    return facts.drop(index=[*own_names, *owners["fact"][shared]]), pd.concat([entities, new], ignore_index=True)


def _owners(facts: pd.DataFrame, entities: pd.DataFrame, aliases: pd.DataFrame) -> pd.DataFrame:
    """A row for each `fact` with a text, and each entity (`id`) that is spelled so. The lowest `rank` is meant.

    An entity that the head has another fact with comes first, and then a name comes before an alias.
    """
    texts = facts.loc[facts["kind"] == TEXT, ["head", "tail"]].reset_index(names="fact")
    spellings = pd.concat([entities.assign(rank=0), aliases.rename(columns={"alias": "name"}).assign(rank=1)])
    texts["key"], spellings["key"] = _keys(texts["tail"]), _keys(spellings["name"])
    owners = texts.merge(spellings.loc[spellings["key"] != "", ["key", "id", "rank"]], on="key")
    links = pd.MultiIndex.from_frame(facts.loc[facts["head"].isin(owners["head"]), ["head", "tail"]])
    return owners.assign(rank=owners["rank"] + 2 * ~pd.MultiIndex.from_frame(owners[["head", "id"]]).isin(links))


def _keys(names: pd.Series) -> pd.api.extensions.ExtensionArray:
    return pd.array(letters_of(names.tolist()), dtype="str")
