"""A knowledge base in memory: the paper's E, R and Δ as integer columns."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class KnowledgeBase:
    """Entities and distinct facts, both sorted, so that the order of the input rows changes nothing.

    entities: `id`, `name`, `type` ("" if unknown).
    aliases:  `entity` (a row of `entities`), `alias`.
    facts:    `head`, `tail` (rows of `entities`), `relation` (categorical, with sorted categories).
    hidden:   facts that an evaluation holds back, with `relation` as a number. They show only which tails are values.
    """

    entities: pd.DataFrame
    aliases: pd.DataFrame
    facts: pd.DataFrame
    hidden: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["head", "relation", "tail"], dtype=int))

    @property
    def relations(self) -> list[str]:
        return list(self.facts["relation"].cat.categories)

    def merged(self, becomes: np.ndarray) -> KnowledgeBase:
        """With each entity replaced by the row that it `becomes`, which takes its name as an alias."""
        stays = becomes == np.arange(len(becomes))
        row = (np.cumsum(stays) - 1)[becomes].astype(np.int32)
        lost_names = pd.DataFrame({"entity": row[~stays], "alias": self.entities["name"][~stays]})
        aliases = pd.concat([self.aliases.assign(entity=row[self.aliases["entity"]]), lost_names]).drop_duplicates()
        facts = self.facts.assign(head=row[self.facts["head"]], tail=row[self.facts["tail"]]).drop_duplicates()
        return KnowledgeBase(
            self.entities[stays].reset_index(drop=True),
            aliases.sort_values(["entity", "alias"], ignore_index=True),
            facts.sort_values(["head", "relation", "tail"], ignore_index=True),
        )

    def extended(self, entities: pd.DataFrame, aliases: pd.DataFrame) -> KnowledgeBase:
        """With those of these entities whose ids it lacks, and with these aliases, each an `id` and an `alias`."""
        listed = pd.concat([self.entities, entities]).astype("str").drop_duplicates("id")
        listed = listed.sort_values("id", ignore_index=True)
        ids = pd.Index(listed["id"])
        row = ids.get_indexer(self.entities["id"]).astype(np.int32)
        added = pd.DataFrame({"entity": ids.get_indexer(aliases["id"]), "alias": aliases["alias"].astype("str")})
        aliases = pd.concat([self.aliases.assign(entity=row[self.aliases["entity"]]), added]).drop_duplicates()
        facts = self.facts.assign(head=row[self.facts["head"]], tail=row[self.facts["tail"]])
        return KnowledgeBase(listed, aliases.sort_values(["entity", "alias"], ignore_index=True), facts)

    def save(self, folder: Path) -> None:
        for name, table in vars(self).items():
            table.to_parquet(folder / f"{name}.parquet", index=False)
        # Parquet would forget a relation that has no facts.
        (folder / "relations.json").write_text(json.dumps(self.relations), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> KnowledgeBase:
        entities, aliases, facts, hidden = (
            pd.read_parquet(folder / f"{name}.parquet") for name in ("entities", "aliases", "facts", "hidden")
        )
        relations = json.loads((folder / "relations.json").read_bytes())
        facts["relation"] = pd.Categorical(facts["relation"]).set_categories(relations)
        return cls(entities, aliases, facts, hidden)
