"""Apply the document model to a shard: it rescores what sentences suggest, and adds what only a document does."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.shard import Shard
from pipeline.features.assertion import describe_syntax
from pipeline.features.document import document_features
from pipeline.features.known_facts import with_known_facts
from pipeline.label.document_pairs import find_document_pairs, rows_among
from pipeline.label.fuller_dates import matched_entities
from pipeline.label.matching import FactIndex, pair_keys
from pipeline.learn.document_model import DocumentModel
from pipeline.model.model import TrainedModel

MENTIONS = ["head_mention", "tail_mention"]


def as_rows(candidates: Candidates, relation: np.ndarray, score: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(candidates.pairs, columns=MENTIONS).assign(relation=relation, score=score, by_document=np.nan)


class DocumentJudge(NamedTuple):
    documents: DocumentModel
    facts_file: Path  # the `FactIndex` of the given facts

    def rescore(self, found: pd.DataFrame, shard: Shard, model: TrainedModel) -> pd.DataFrame:
        """These rows and further ones, with the document model's log odds as `by_document`."""
        assert model.verification
        documents, facts, kind = self.documents, FactIndex.load(self.facts_file), shard.mentions.type
        allowed = documents.signatures_.max(axis=0)
        allowed[kind[found["head_mention"]], kind[found["tail_mention"]]] = True  # a name of doubtful type may have any
        pairs = find_document_pairs(shard, allowed)
        if not len(pairs):
            return found
        features, beside = with_known_facts(document_features(pairs), pairs, facts)
        log_odds = documents.log_odds(features)
        # Only the absence of a fact speaks against it.
        passed_over = beside[:, None] & ~facts.relations_of(pair_keys(*matched_entities(pairs, facts)))

        place, relation = rows_among(found[MENTIONS].to_numpy(), pairs), found["relation"].to_numpy()
        own = np.where((place >= 0) & np.isfinite(log_odds[place, relation]), log_odds[place, relation], np.nan)
        combined = documents.combine(own, found["score"].to_numpy(), passed_over[place, relation])
        # A bridge is still to be read, though the KB's documents may have none like it.
        own[Candidates(shard, found[MENTIONS].to_numpy()).is_across & (combined < found["score"])] = np.nan
        found = found.assign(by_document=own, score=np.where(np.isnan(own), found["score"], combined))

        syntax = describe_syntax(pairs)
        unasserted = syntax[["denied"]].to_numpy() | syntax[["hedged"]].to_numpy() & ~model.verification.allows_hedges()
        alone = documents.combine(log_odds, documents.unstated, passed_over)
        alone *= documents.signatures_[:, kind[pairs.head], kind[pairs.tail]].T & ~unasserted
        alone[place[place >= 0], relation[place >= 0]] = 0
        row, relation = np.nonzero(alone >= model.verification.final_check.floor)
        added = as_rows(pairs[row], relation, alone[row, relation]).assign(by_document=log_odds[row, relation])
        return pd.concat([found, added], ignore_index=True)
