"""Draw the sentences that the student learns from."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from pipeline.data.shard import MapShards, ShardFiles
from pipeline.label.fuller_dates import tail_readings, with_given_tails
from pipeline.label.matching import FactIndex
from pipeline.learn.supervision import TRIPLE
from pipeline.model.extraction import score_candidates
from pipeline.model.files import load_model
from pipeline.text.shards import read_documents, read_manifest
from pipeline.verify.final_check import CHECKS_A_FACT
from pipeline.verify.passages import PASSAGE_COLUMNS, cut_passages
from pipeline.verify.student import Student


def draw_lessons(
    student: Student,
    model: Path,
    facts: FactIndex,
    decisions: pd.DataFrame,
    shards: list[ShardFiles],
    map_shards: MapShards,
) -> pd.DataFrame:
    """What `Student.fit` takes, with PASSAGE_COLUMNS: the best sentences of decided facts, and a sample of others.

    Shards and sentences are drawn by a hash of their text. So after a small change, a run draws nearly the same ones,
    and has their checks already.
    """
    digests = [shard.digest for shard in read_manifest(shards[0].text.parent)]
    sampled = set(np.argsort(digests)[: student.shards].tolist())
    decided = FactIndex.of(decisions, len(facts.pairs))
    wanted = range(len(shards)) if len(decisions) else sorted(sampled)
    calls = [(shards[number], model, decided, number in sampled) for number in wanted]
    found = pd.concat(map_shards(_likely_mentions, calls, "Lessons"), ignore_index=True)
    found = found.sort_values("score", ascending=False, kind="stable").drop_duplicates(["relation", *PASSAGE_COLUMNS])
    verdicts = decisions.groupby(TRIPLE)["accepted"].min().astype(float).rename("verdict")  # a rejection wins
    found = found.join(verdicts, on=TRIPLE).assign(given=facts.hold(with_given_tails(found, facts)))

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


def _likely_mentions(files: ShardFiles, folder: Path, decided: FactIndex, sampled: bool) -> pd.DataFrame:
    """Those that a final check might read. Of a shard outside the sample, only those of decided facts."""
    model = load_model(folder)
    assert model.verification
    candidates, scores = score_candidates(files.load(), model)
    row, relation = np.nonzero(
        (scores >= model.verification.final_check.floor) & (model.verification.alternatives() > 0)
    )
    head, tails = candidates[row].entities[0], tail_readings(candidates[row])
    found = pd.DataFrame({"head": head, "relation": relation, **tails, "score": scores[row, relation]})
    kept = decided.hold(found) | sampled
    return found[kept].reset_index(drop=True).join(cut_passages(candidates[row[kept]], read_documents(files.text)))
