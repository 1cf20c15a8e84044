"""A run's results, laid out as the tables of kb.sqlite."""

from collections.abc import Iterator

import pandas as pd

from kb.knowledge import KnowledgeBase
from pipeline.model.model import TrainedModel
from pipeline.model.results import Results

_PATTERNS = 10
_FACTS_A_BATCH = 500_000


def database_tables(results: Results, kb: KnowledgeBase, model: TrainedModel) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows of each table, some of them in several parts."""
    ids = kb.entities["id"].array
    inferred_types = model.lexicon.types[model.lexicon.entity_type]
    types = kb.entities["type"].where(kb.entities["type"] != "", inferred_types)
    yield "entities", kb.entities.assign(given=True, type=types)
    fed_back = [model.feedback[[f"{side}_id", side]].set_axis(["id", "name"], axis=1) for side in ("head", "tail")]
    others = pd.concat([results.new_entities[["id", "name", "type"]], *fed_back]).drop_duplicates("id")
    is_given = pd.Index(ids).get_indexer(others["id"]) >= 0  # `isin` would loop over the ids in Python
    yield "entities", others[~is_given].sort_values("id").assign(given=False)
    aliases = [kb.aliases.assign(entity_id=ids[kb.aliases["entity"]]), _found_aliases(results.new_entities)]
    yield "aliases", pd.concat(aliases).drop_duplicates(["entity_id", "alias"])
    for start in range(0, len(kb.facts), _FACTS_A_BATCH):
        batch = kb.facts.iloc[start : start + _FACTS_A_BATCH]
        yield "given_facts", batch.assign(head_id=ids[batch["head"]], tail_id=ids[batch["tail"]])
    facts = results.facts.assign(relation=results.relations["name"].array[results.facts["relation"].to_numpy()])
    yield "relations", results.relations
    yield "feedback_facts", model.feedback
    yield "patterns", _patterns(facts)
    yield "found_facts", facts
    yield "sentences", results.sentences
    yield "mentions", results.mentions


def _found_aliases(entities: pd.DataFrame) -> pd.DataFrame:
    """The other spellings under which the text names these entities, one to a row."""
    joined = entities.reindex(columns=["id", "aliases"]).dropna().astype("str")
    rows = pd.DataFrame({"entity_id": joined["id"], "alias": joined["aliases"].str.split("|")}).explode("alias")
    return rows[rows["alias"] != ""].astype("str")


def _patterns(facts: pd.DataFrame) -> pd.DataFrame:
    """The features that were most often the chief reason for a fact. The weight is the sum of those facts' scores."""
    weights = facts[facts["accepted"]].groupby(["relation", "pattern"])["score"].sum()
    weights = weights.sort_values(ascending=False, kind="stable")
    return weights.groupby("relation").head(_PATTERNS).rename("weight").reset_index()
