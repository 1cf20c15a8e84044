"""Export a workdir's facts, or its sentences with the labels that the expanded KB gives them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from kb.export import export, write_opennre
from kb.overview import training_labels
from kb.readers.sources import is_sql, redact
from kb.runs import RunRecord
from kb.store import DATABASE, connect, read_finished_runs
from pipeline.data.arrays import find
from pipeline.data.candidates import Candidates
from pipeline.data.documents import Document
from pipeline.data.shard import Shard
from pipeline.extract.models import StoredModel
from pipeline.job.shard_files import list_shards
from pipeline.job.workdir import explained, is_finished, locked
from pipeline.label.matching import pair_keys
from pipeline.label.pairing import find_candidates
from pipeline.link.identity import entities_of, look_up, new_entities
from pipeline.model.files import load_model
from pipeline.text.shards import read_documents

NA_FOR_EACH_POS = 3


def export_workdir(workdir: Path, out: Path | str, what: str, format: str = "") -> int:
    """Write the `new` or `all` facts, or the labelled `sentences`. Returns the number of rows."""
    workdir = workdir.expanduser()
    if what in ("new", "all"):
        return export(workdir / DATABASE, out, cast(Literal["new", "all"], what), format)
    if what != "sentences":
        raise IrmieError(f"cannot export {what!r}", "Choose from new, all, sentences.", "--what")
    if is_sql(str(out)) or (format or Path(out).suffix).lower().lstrip(".") not in ("jsonl", "txt"):
        remedy = "Name a .jsonl file, or give --format jsonl."
        raise IrmieError("sentences are written as JSON Lines", remedy, redact(str(out)))
    read_finished_runs(database := workdir / DATABASE)  # refuses, before a lock is made in what may be no workdir
    with explained(workdir), locked(workdir):
        rows = (row for run in read_finished_runs(database) for row in _labelled_sentences(workdir, run))
        return write_opennre(rows, out, database)


def _labelled_sentences(workdir: Path, run: RunRecord) -> Iterator[dict[str, Any]]:
    """Those of one run's corpus, for its relations."""
    folders = {name: workdir / run["files"]["stages"][name] for name in ("text", "tokens", "mentions")}
    if not all(map(is_finished, folders.values())):
        cause = "the run's annotated text has been deleted or damaged, or an earlier irmie wrote it"
        raise IrmieError(cause, "Run the training again.", workdir)
    model = StoredModel.of(workdir, run)
    entities = load_model(model.folder).entities
    with connect(workdir / DATABASE) as connection:
        positive, not_na = training_labels(connection)
    positive = model.own_rows(positive)
    relations = positive.set_axis(_keys(positive, entities))["relation"].sort_values().sort_index(kind="stable")
    turned = not_na.rename(columns={"head_id": "tail_id", "tail_id": "head_id"})
    related = np.sort(np.append(_keys(not_na, entities), _keys(turned, entities)))
    for files in list_shards(folders["mentions"]):
        yield from _rows(*_label(files.load(), relations, related), read_documents(files.text), entities)


def _keys(facts: pd.DataFrame, entities: pd.DataFrame) -> np.ndarray:
    return pair_keys(*(entities_of(facts[side], entities["id"]) for side in ("head_id", "tail_id")))


def _label(shard: Shard, relations: pd.Series, related: np.ndarray) -> tuple[Candidates, list[str]]:
    """Candidates, each once for every relation of its entities, and a sample of the unrelated ones as NA."""
    candidates = find_candidates(shard)
    candidates = candidates[candidates.identified]
    keys = pair_keys(*candidates.entities)
    first, end = (relations.index.searchsorted(keys, side) for side in ("left", "right"))
    labelled = [(row, name) for row in np.flatnonzero(first < end) for name in relations.iloc[first[row] : end[row]]]
    unrelated = np.random.default_rng(0).permutation(np.flatnonzero(find(related, keys) < 0))
    labelled = sorted(labelled + [(row, "NA") for row in unrelated[: NA_FOR_EACH_POS * len(labelled)]])
    return candidates[np.array([row for row, _ in labelled], int)], [name for _, name in labelled]


def _rows(
    candidates: Candidates, labels: list[str], documents: list[Document], entities: pd.DataFrame
) -> Iterator[dict[str, Any]]:
    new = new_entities(candidates.shard.mentions, candidates.pairs.ravel(), candidates.shard.types)
    head_ids, tail_ids = (look_up(side, entities, new)["id"] for side in candidates.entities)
    for candidate, head_id, tail_id, relation in zip(candidates, head_ids, tail_ids, labels, strict=True):
        text, (start, end) = documents[candidate.document].text, candidate.evidence
        row: dict[str, Any] = {"text": text[start:end]}
        for side, id_, (first, last) in (("h", head_id, candidate.head), ("t", tail_id, candidate.tail)):
            row[side] = {"id": id_, "name": text[first:last], "pos": [first - start, last - start]}
        yield row | {"relation": relation}
