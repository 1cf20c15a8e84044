"""Draw the sentences that the student learns from, in the pass over the shards that gathers the evidence."""

from pathlib import Path

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.shard import MapShards, ShardFiles
from pipeline.job.evidence import join_evidence
from pipeline.label.fuller_dates import states_given_fact, tail_readings
from pipeline.label.matching import FactIndex
from pipeline.learn.supervision import TRIPLE
from pipeline.model.evidence import extract_evidence
from pipeline.model.extraction import score_candidates
from pipeline.model.files import load_model
from pipeline.model.model import TrainedModel
from pipeline.score.verified import VerifiedScorer
from pipeline.text.shards import read_documents, read_manifest
from pipeline.verify.final_check import CHECKS_A_FACT
from pipeline.verify.implications import likeliest_rivals
from pipeline.verify.passages import PASSAGE_COLUMNS, cut_passages
from pipeline.verify.student import Student


def gather_evidence_and_lessons(
    student: Student,
    model: Path,
    facts: FactIndex,
    decisions: pd.DataFrame,
    shards: list[ShardFiles],
    map_shards: MapShards,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The two tables of `gather_evidence`, and the lessons.

    Shards and sentences are drawn by a hash of their text. So after a small change, a run draws nearly the same
    lessons, and has their checks already.
    """
    digests = [shard.digest for shard in read_manifest(shards[0].text.parent)]
    sampled = set(np.argsort(digests)[: student.shards].tolist())
    decided = FactIndex.of(decisions, len(facts.pairs))
    calls = [(shard, model, decided, number in sampled) for number, shard in enumerate(shards)]
    evidence, likely = zip(*map_shards(_read_shard, calls, "Extracting"), strict=True)
    return *join_evidence(evidence), _draw(student, pd.concat(likely, ignore_index=True), facts, decisions)


def _draw(student: Student, found: pd.DataFrame, facts: FactIndex, decisions: pd.DataFrame) -> pd.DataFrame:
    """What `Student.fit` takes, with PASSAGE_COLUMNS: the best sentences of decided facts, then a sample of others.

    The relations take turns, so the sample may be cut short anywhere.
    """
    found = found.sort_values("score", ascending=False, kind="stable").drop_duplicates(["relation", *PASSAGE_COLUMNS])
    verdicts = decisions.groupby(TRIPLE)["accepted"].min().astype(float).rename("verdict")  # a rejection wins
    found = found.join(verdicts, on=TRIPLE).assign(given=states_given_fact(found, facts))

    reviewed = found[found["verdict"].notna()].groupby(TRIPLE).head(CHECKS_A_FACT)
    others = found[found["verdict"].isna()]
    others = others.iloc[pd.util.hash_pandas_object(others[["relation", *PASSAGE_COLUMNS]], index=False).argsort()]
    covered = np.zeros(len(others), bool)
    for relation, rows in others.groupby("relation").indices.items():
        covered[rows] = facts.is_head(relation, others["head"].to_numpy()[rows])
    # Covered heads and others take turns, as long as there are both.
    turn = others.groupby([others["relation"], covered]).cumcount()
    others = others.iloc[np.argsort(turn.to_numpy(), kind="stable")]
    quota = min(student.lessons // len(facts.pairs), student.lessons_a_relation)
    return pd.concat([reviewed, others.groupby("relation").head(quota)], ignore_index=True)


def _read_shard(
    files: ShardFiles, folder: Path, decided: FactIndex, sampled: bool
) -> tuple[tuple[pd.DataFrame, pd.DataFrame], pd.DataFrame]:
    """The evidence, and the likely mentions. Of a shard outside the sample, only those of decided facts."""
    model, documents = load_model(folder), read_documents(files.text)
    candidates, scores = score_candidates(files.load(), model)
    likely = _likely_mentions(candidates, scores, model)
    likely = likely[decided.hold(likely) | sampled]
    passages = cut_passages(candidates[likely.index.to_numpy()], documents)
    return extract_evidence(candidates, scores, documents, model), likely.reset_index(drop=True).join(passages)


def _likely_mentions(candidates: Candidates, scores: np.ndarray, model: TrainedModel) -> pd.DataFrame:
    """Those that a final check might read, by their rows among the candidates.

    Review decisions move all scores of a relation. The floor moves with them, so that the lessons stay.
    """
    assert model.verification
    assert isinstance(model.scorer, VerifiedScorer)
    floors = model.scorer.after_review(model.verification.final_check.floor)
    row, relation = np.nonzero((scores >= floors) & (model.verification.alternatives() > 0))
    head, tails = candidates[row].entities[0], tail_readings(candidates[row])
    likely = pd.DataFrame({"head": head, "relation": relation, **tails, "score": scores[row, relation]}, row)
    return likely.assign(rival=likeliest_rivals(scores[row], relation))
