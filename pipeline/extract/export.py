"""Export a workdir's facts, or its sentences with the labels that the expanded KB gives them."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from kb.export import export, write_opennre
from kb.store import DATABASE, connect, read_finished_run
from pipeline.extract.model import Model
from pipeline.job.job import explained
from pipeline.job.workdir import is_finished, lock
from pipeline.label.candidates import Shard, ShardFiles
from pipeline.label.matching import pair_keys
from pipeline.link.identity import entities_of, look_up, new_entities
from pipeline.link.keys import find
from pipeline.text.shards import read_documents, read_manifest

NA_FOR_EACH_POS = 3
_TRIPLE = "SELECT head_id, relation, tail_id FROM"
_POSITIVE = f"""{_TRIPLE} expanded_kb
    UNION SELECT tail_id, inverse, head_id FROM expanded_kb JOIN relations ON name = relation WHERE inverse NOT NULL"""
_NOT_NA = f"{_TRIPLE} expanded_kb UNION ALL {_TRIPLE} new_facts UNION ALL {_TRIPLE} verdicts"


def export_workdir(workdir: Path, out: Path, what: str, format: str = "") -> int:
    """Write the `new` or `all` facts, or the labelled `sentences`. Returns the number of rows."""
    workdir = workdir.expanduser()
    if what in ("new", "all"):
        return export(workdir / DATABASE, out, cast(Literal["new", "all"], what), format)
    if what != "sentences":
        raise IrmieError(f"cannot export {what!r}", "Choose from new, all, sentences.", "--what")
    if (format or out.suffix).lower().lstrip(".") not in ("jsonl", "txt"):
        raise IrmieError("sentences are written as JSON Lines", "Name a .jsonl file, or give --format jsonl.", out)
    read_finished_run(workdir / DATABASE)
    count = 0

    def counted() -> Iterator[dict[str, Any]]:
        nonlocal count
        for row in _labelled_sentences(workdir):
            count += 1
            yield row

    with explained(workdir), lock(workdir):
        write_opennre(counted(), out)
    return count


def _labelled_sentences(workdir: Path) -> Iterator[dict[str, Any]]:
    files = read_finished_run(workdir / DATABASE)["files"]
    text, mentions, folder = (workdir / files["stages"][stage] for stage in ("text", "mentions", "model"))
    if not (is_finished(text) and is_finished(mentions)):
        raise IrmieError("the run's annotated text has been deleted", "Run the training again.", workdir)
    model = Model(folder)
    entities = model.table("entities")
    with connect(workdir / DATABASE) as connection:
        positive, not_na = (
            pd.DataFrame(connection.exec_driver_sql(q).all(), dtype="str") for q in (_POSITIVE, _NOT_NA)
        )
    relations = positive.set_axis(_keys(positive, entities))["relation"].sort_values().sort_index(kind="stable")
    turned = not_na.rename(columns={"head_id": "tail_id", "tail_id": "head_id"})
    related = np.sort(np.append(_keys(not_na, entities), _keys(turned, entities)))

    for text_shard, tokens in zip(read_manifest(text), files["tokens"], strict=True):
        name = f"{text_shard.name}.parquet"
        shard = Shard.load(ShardFiles(text / name, workdir / tokens, mentions / name), model.types)
        yield from _rows(shard, text / name, entities, *_label(shard, relations, related))


def _keys(facts: pd.DataFrame, entities: pd.DataFrame) -> np.ndarray:
    return pair_keys(*(entities_of(facts[side], entities["id"]) for side in ("head_id", "tail_id")))


def _label(shard: Shard, relations: pd.Series, related: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Mention pairs, each once for every relation of its entities, and a sample of the unrelated ones as NA."""
    pairs = shard.candidates()
    pairs = pairs[shard.mentions.identified[pairs].all(axis=1)]
    keys = pair_keys(*shard.mentions.entity[pairs.T])
    first, end = (relations.index.searchsorted(keys, side) for side in ("left", "right"))
    labelled = [(row, name) for row in np.flatnonzero(first < end) for name in relations.iloc[first[row] : end[row]]]
    unrelated = np.random.default_rng(0).permutation(np.flatnonzero(find(related, keys) < 0))
    labelled = sorted(labelled + [(row, "NA") for row in unrelated[: NA_FOR_EACH_POS * len(labelled)]])
    return pairs[[row for row, _ in labelled]], [name for _, name in labelled]


def _rows(
    shard: Shard, text: Path, entities: pd.DataFrame, pairs: np.ndarray, labels: list[str]
) -> Iterator[dict[str, Any]]:
    documents, mentions = read_documents(text), shard.mentions
    new = new_entities(mentions, pairs.ravel(), shard.types)
    ids = look_up(mentions.entity[pairs.ravel()], entities, new)["id"].to_numpy().reshape(-1, 2)
    spans = zip(*shard.sentence_span(shard.sentence[pairs[:, 0]]), strict=True)
    for pair, pair_ids, relation, (document, start, end) in zip(pairs, ids, labels, spans, strict=True):
        row: dict[str, Any] = {"text": documents[document].text[start:end]}
        for side, mention, id_ in zip("ht", pair, pair_ids, strict=True):
            first, last = int(mentions.start_char[mention] - start), int(mentions.end_char[mention] - start)
            row[side] = {"id": id_, "name": row["text"][first:last], "pos": [first, last]}
        yield row | {"relation": relation}
