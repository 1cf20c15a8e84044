"""Gather scored mentions into facts."""

import numpy as np
import pandas as pd

from pipeline.learn.supervision import TRIPLE
from pipeline.link.keys import name_keys
from pipeline.score.calibration import best_threshold

LEAST_THRESHOLD = 0.1
_LIKELY = 0.5
_REACHED = 0.4  # the share of a corpus's facts that are found at any score


def mirror_symmetric(mentions: pd.DataFrame, inverse: list[int]) -> pd.DataFrame:
    """Turn each mention of a symmetric relation so that its ids are in order, and it is listed once."""
    symmetric = np.array(inverse) == np.arange(len(inverse))
    turned = symmetric[mentions["relation"]] & (mentions["head_id"] > mentions["tail_id"]).to_numpy()
    other = {"head": "tail", "tail": "head"}
    names = {name: other[name[:4]] + name[4:] for name in mentions.columns if name[:4] in other}
    return pd.concat([mentions[~turned], mentions[turned].rename(columns=names)]).sort_index()


def gather(mentions: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The facts, best first, each as its best mention with the fact's score; and the mentions, with `fact_id`.

    Sentences about one pair err together, so the k-th best counts as 1/k² of an independent witness:
    score = 1 − Π (1 − p_k)^(1/k²). Repeats of one sentence count once.
    """
    mentions = mentions.sort_values("score", ascending=False, kind="stable").drop_duplicates([*TRIPLE, "sentence_id"])
    fact = mentions.groupby(TRIPLE, sort=False).ngroup().to_numpy()
    witnesses = pd.DataFrame({"fact": fact, "text": mentions["wording"].to_numpy()})
    distinct = ~witnesses.duplicated().to_numpy()
    rank = witnesses[distinct].groupby("fact").cumcount().to_numpy() + 1
    log_doubt = np.log1p(-np.minimum(mentions["score"].to_numpy(float)[distinct], 1 - 1e-9)) / rank**2
    best = mentions.drop_duplicates(TRIPLE)
    score = np.maximum(-np.expm1(np.bincount(fact[distinct], log_doubt, len(best))), best["score"].to_numpy(float))
    return best_first(best.assign(score=score, id=np.arange(len(best))), mentions.assign(fact_id=fact))


def best_first(facts: pd.DataFrame, mentions: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The facts with ids that run from best to worst, and the mentions of these facts alone."""
    facts = facts.sort_values("score", ascending=False, kind="stable")
    mentions = mentions.assign(fact_id=pd.Index(facts["id"]).get_indexer(mentions["fact_id"]) + 1)
    mentions = mentions[mentions["fact_id"] > 0].sort_values(["fact_id", "sentence_id"])
    return facts.assign(id=np.arange(1, len(facts) + 1)), mentions


def fact_thresholds(new: pd.DataFrame, thresholds: np.ndarray, precision: np.ndarray | float) -> np.ndarray:
    """Each relation's threshold, raised until the facts that pass have this mean score. `new` is sorted best first."""
    groups = new.groupby("relation")["score"]
    wanted = np.broadcast_to(precision, len(thresholds))[new["relation"]]
    running_mean_too_low = groups.cumsum() < wanted * (groups.cumcount() + 1)
    first_out = new[running_mean_too_low].drop_duplicates("relation")
    raised = np.bincount(first_out["relation"], np.ceil(first_out["score"] * 100) / 100, len(thresholds))
    return np.maximum(thresholds, np.minimum(raised, precision))


def document_threshold(scores: np.ndarray) -> float:
    """The score with the best expected F1, for new facts that whole documents have had a say in."""
    best = best_threshold(scores, _REACHED) if len(scores) else LEAST_THRESHOLD
    return float(np.clip(np.floor(best * 100) / 100, LEAST_THRESHOLD, _LIKELY))  # down, or the last fact is lost


def number_sentences(mentions: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `sentences` table, and the mentions with `sentence_id` and `wording` (a key of its text) in its place."""
    number = (
        mentions.groupby(["document", "sentence_start", mentions["sentence"].str.len()], sort=False).ngroup().to_numpy()
    )
    rows = mentions.iloc[np.unique(number, return_index=True)[1]]
    table = rows[["document", "sentence_start", "sentence"]].set_axis(["document", "start", "text"], axis=1)
    numbered = mentions.drop(columns=["document", "sentence"])
    wording = name_keys(table["text"])[0][number]
    return table.assign(id=np.arange(1, len(table) + 1)), numbered.assign(sentence_id=number + 1, wording=wording)
