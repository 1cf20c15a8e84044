"""The last stage, which every workflow shares. It keeps the rules of `stages`."""

import json
from itertools import chain
from pathlib import Path
from typing import Any

from pipeline.job.workers import Workers


def store(
    out: Path,
    record: dict[str, Any],
    workers: Workers,
    kb: Path,
    text: Path,
    tokens: Path,
    mentions: Path,
    model: Path,
    extractions: Path,
    accept_score: float | None,
) -> None:
    """Gather the evidence into facts. Here `out` is kb.sqlite, and `record` is what its table `run` is to hold."""
    import pandas as pd

    from kb.knowledge import KnowledgeBase
    from kb.runs import is_from_seeds
    from kb.store import write_results
    from pipeline.job.evidence import load_evidence
    from pipeline.job.shard_files import list_shards
    from pipeline.model.contexts import sentence_contexts
    from pipeline.model.files import load_model
    from pipeline.model.results import collect_results
    from pipeline.model.tables import database_tables
    from pipeline.report.unmatched import unmatched_tables
    from pipeline.text.shards import read_documents, read_manifest, read_skipped

    knowledge, trained = KnowledgeBase.load(kb), load_model(model)
    results = collect_results(*load_evidence(extractions), knowledge, trained, accept_score)
    skipped = pd.DataFrame(read_skipped(kb, text, tokens, mentions), columns=["source", "cause"])
    summary = {"documents": sum(shard.documents for shard in read_manifest(text)), **trained.summary}
    summary |= json.loads((extractions / "summary.json").read_bytes()) | {"held": results.held}
    documents = (read_documents(text / shard.file) for shard in read_manifest(text))
    contexts = (("contexts", rows) for rows in sentence_contexts(results.sentences, documents))
    # Seeds are matched in a way of their own, and the summary's notes list each.
    unmatched = () if is_from_seeds(record) else unmatched_tables(knowledge, list_shards(mentions), workers.map)
    tables = chain(database_tables(results, knowledge, trained), contexts, unmatched, [("skipped", skipped)])
    write_results(out, record | {"summary": summary, "relations": knowledge.relations}, tables)
