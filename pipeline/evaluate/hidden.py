"""Judge a run by the facts that were hidden from it."""

from collections import Counter

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from kb.graph import is_hidden
from kb.knowledge import KnowledgeBase
from pipeline.data.shard import ShardFiles
from pipeline.evaluate.metrics import Judgement, Outcome
from pipeline.job.evidence import load_evidence
from pipeline.job.job import Job
from pipeline.job.shard_files import list_shards
from pipeline.label.fuller_dates import kb_pairs, with_given_tails
from pipeline.label.matching import FactIndex, pair_keys
from pipeline.label.pairing import find_candidates
from pipeline.model.files import load_model
from pipeline.model.results import collect_results

NumberedFact = tuple[int, int, int]


class HiddenFacts:
    """The hidden facts of a job. They and the corpus's pairs are the same for all systems."""

    def __init__(self, job: Job) -> None:
        self.kb = KnowledgeBase.load(job.build("kb"))
        self.all = self.kb.hidden
        shards = list_shards(job.build("mentions"))
        pairs = np.concatenate(list(job.workers.map(_pairs, [(shard,) for shard in shards], "Pairing")))
        self.reachable = self.all[np.isin(_unordered(self.all["head"], self.all["tail"]), pairs)]
        if self.reachable.empty:
            cause = f"no sentence names both entities of any of the {len(self.all):,} hidden facts"
            raise IrmieError(cause, "Give more text, a larger --hidden-share or a --gold file.")

    def judge(self, job: Job) -> Outcome:
        """Facts are hidden by pair, so only what is found for those pairs is right or wrong by the whole KB."""
        evidence, new = load_evidence(job.build("extractions"))
        model, names = load_model(job.path("model")), self.kb.relations
        evidence = with_given_tails(evidence, FactIndex.of(self.all, len(names)))
        results = collect_results(evidence, new, self.kb, model, job.settings.accept_score)
        facts = results.facts[(results.facts[["head", "tail"]] >= 0).all(axis=1)]
        facts = facts[is_hidden(facts["head"].to_numpy(), facts["tail"].to_numpy(), job.settings.hidden_share)]
        wanted = set(_canonical(self.reachable, results.inverse))
        ranked: dict[NumberedFact, Judgement] = {}
        accepted: dict[NumberedFact, Judgement] = {}
        for fact, score, taken in zip(
            _canonical(facts, results.inverse), facts["score"], facts["accepted"], strict=True
        ):
            for judgements in (ranked, accepted) if taken else (ranked,):
                judgements.setdefault(fact, Judgement(fact, names[fact[0]], score, fact in wanted))
        return Outcome([*ranked.values()], [*accepted.values()], Counter(names[fact[0]] for fact in wanted))


def _canonical(facts: pd.DataFrame, inverse: list[int]) -> list[NumberedFact]:
    """(relation, head, tail), written the same way for a fact as for its mirror or inverse."""
    rows = facts[["relation", "head", "tail"]].to_numpy().tolist()
    return [min((r, h, t), (inverse[r], t, h)) if inverse[r] >= 0 else (r, h, t) for r, h, t in rows]


def _unordered(head: np.ndarray, tail: np.ndarray) -> np.ndarray:
    return pair_keys(np.minimum(head, tail), np.maximum(head, tail))


def _pairs(files: ShardFiles) -> np.ndarray:
    """The keys of the KB's entities that share a sentence, whatever their types."""
    return np.unique(_unordered(*kb_pairs(find_candidates(files.load()))))
