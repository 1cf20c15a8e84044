"""The stages. Each reads its inputs, calls the method's functions and writes the result into the folder `out`.

A parameter with the name of an earlier stage is that stage's folder. The others are settings (see `graph`).

A stage imports what it uses in its own body. Those imports are its version, so a change to other code does not make it
run again. And a run with nothing to do loads none of them.
"""

import json
from pathlib import Path

from kb.edits import PART, Edit, of_kind
from kb.errors import IrmieError
from kb.readers.sources import blaming
from pipeline.annotate.spacy_pipeline import SpacyPipeline
from pipeline.job.workers import Workers

Assignments = list[tuple[str, str]]
Decisions = list[tuple[str, str, str, str]]


def load_facts(
    out: Path,
    facts: str,
    entities: str,
    relations: str,
    columns: Assignments,
    relation: str,
    hidden_share: float,
    language: str,
    edits: list[Edit],
) -> None:
    from kb.edited_inputs import with_entity_edits, with_statement_edits
    from kb.graph import hide
    from kb.readers.load import check_relation_count, read_knowledge
    from kb.readers.relations import read_relations, with_relations
    from pipeline.link.kb_spellings import merge_kb_spellings

    if not facts and not relations:
        raise IrmieError(
            "no facts were given", "Name a table with head, relation and tail, or give --relations.", "--facts"
        )
    faults: list[IrmieError] = []
    kb = read_knowledge(
        facts,
        entities,
        columns=dict(columns),
        relation=relation,
        language=language,
        report=faults.append,
    )
    _record_left_out(faults, out)
    with blaming(facts):
        kb = merge_kb_spellings(kb, parted=[edit.subject_name for edit in of_kind(edits, PART)])
    kb, _ = with_entity_edits(kb, edits)
    kb, written = with_relations(kb, read_relations(relations, dict(columns)))
    check_relation_count(kb, facts or relations)
    hide(kb, hidden_share).save(out)
    with_statement_edits(written, kb.relations, edits).to_parquet(out / "written.parquet")


def load_seeds(
    out: Path,
    seeds: str,
    entities: str,
    relations: str,
    columns: Assignments,
    relation: str,
    language: str,
    edits: list[Edit],
) -> None:
    from kb.edited_inputs import merged_seeds, with_entity_edits, with_statement_edits
    from kb.readers.load import read_entities, read_seeds
    from kb.readers.relations import read_relations, statements_for
    from kb.readers.sources import redact
    from pipeline.seeds.pairs import to_knowledge

    faults: list[IrmieError] = []
    listed = read_entities(entities, dict(columns), language, faults.append) if entities else None
    _record_left_out(faults, out)
    with blaming(seeds):
        kb, pairs = to_knowledge(read_seeds(seeds, dict(columns)), relation, redact(seeds), listed)
    kb, becomes = with_entity_edits(kb, edits)
    kb.save(out)
    merged_seeds(pairs, becomes).to_parquet(out / "seeds.parquet")
    with blaming(relations):
        written = statements_for(kb.relations[0], read_relations(relations, dict(columns)))
    with_statement_edits(written, kb.relations, edits).to_parquet(out / "written.parquet")


def _record_left_out(faults: list[IrmieError], out: Path) -> None:
    from pipeline.data.documents import Skipped
    from pipeline.text.shards import write_skipped

    places = [Path(fault.source).name + ("" if fault.line is None else f":{fault.line}") for fault in faults]
    causes = [str(IrmieError(fault.cause, fault.remedy)) for fault in faults]
    write_skipped(list(map(Skipped, places, causes, strict=True)), out)


def read_text(out: Path, not_corpus: list[Path], corpus: str, columns: Assignments) -> None:
    from kb.readers.sources import redact
    from pipeline.console import progress
    from pipeline.text.corpus import read_corpus
    from pipeline.text.shards import write_shards

    documents = read_corpus(corpus, dict(columns), exclude=not_corpus)
    write_shards(progress("Reading", iterable=documents, unit=" documents"), out, redact(corpus))


def annotate(out: Path, workers: Workers, text: Path, spacy_pipeline: SpacyPipeline, corpus: str) -> None:
    from pipeline.job.annotation import annotate_corpus

    with blaming(corpus):
        annotate_corpus(text, spacy_pipeline, workers.map, out)


def link(
    out: Path, workers: Workers, code_version: object, kb: Path, text: Path, tokens: Path, uses_verifier: bool
) -> None:
    """A run without a verifier uses no pretrained model but spaCy's, so it finds no new terms."""
    import pandas as pd

    from kb.knowledge import KnowledgeBase
    from kb.readers.fingerprint import fingerprint
    from pipeline.job.linking import link_corpus, survey_corpus
    from pipeline.job.reuse import reuse_or_make
    from pipeline.job.shard_files import LEXICON

    if uses_verifier:  # each worker will hold that model too
        workers.forget_spacy()
    written = pd.read_parquet(kb / "written.parquet")
    survey_corpus(KnowledgeBase.load(kb), written, text, tokens, uses_verifier, workers.map, out).save(out / LEXICON)
    read = code_version, text.name, tokens.name, fingerprint(str(out / LEXICON))
    reuse_or_make(out, read, lambda: link_corpus(text, tokens, workers.map, out))


def match(
    out: Path, workers: Workers, kb: Path, mentions: Path, signatures: Assignments, facts: str, uses_verifier: bool
) -> None:
    """Step 1 of Xu et al., Figure 2: match the facts with sentences, giving POS, NEG and RAW."""
    import pandas as pd

    from kb.knowledge import KnowledgeBase
    from pipeline.job.shard_files import list_shards
    from pipeline.label.sampling import match_facts

    knowledge, written = KnowledgeBase.load(kb), pd.read_parquet(kb / "written.parquet")
    with blaming(facts):
        match_facts(
            knowledge,
            written,
            list_shards(mentions),
            workers.map,
            out / "facts.npz",
            signatures,
            widen=uses_verifier,
        ).save(out)


def featurise(out: Path, workers: Workers, code_version: object, mentions: Path, matches: Path, system: str) -> None:
    import pandas as pd

    from kb.readers.fingerprint import fingerprint
    from pipeline.job.learning import save_features
    from pipeline.job.reuse import content_version, reuse_or_make
    from pipeline.model.systems import FACT_SYSTEMS

    feature_sets, candidates = FACT_SYSTEMS[system].feature_sets, matches / "candidates.parquet"
    read = code_version, feature_sets, content_version(mentions), fingerprint(str(candidates))
    reuse_or_make(
        out, read, lambda: save_features(feature_sets, mentions, pd.read_parquet(candidates), workers.map, out)
    )


def rank_passages(out: Path, kb: Path, matches: Path, features: Path, system: str, parameters: Assignments) -> None:
    """Steps 2 and 3: learn the ranker, and score the sentences of RAW."""
    from kb.knowledge import KnowledgeBase
    from pipeline.job.learning import load_supervision
    from pipeline.model.systems import FACT_SYSTEMS

    chosen = FACT_SYSTEMS[system].with_parameters(parameters)
    if chosen.feedback:
        chosen.rank(load_supervision(KnowledgeBase.load(kb), matches, features)).to_parquet(out / "ranking.parquet")


def feed_back(
    out: Path,
    kb: Path,
    matches: Path,
    features: Path,
    ranking: Path,
    system: str,
    parameters: Assignments,
    feedback_threshold: float | str | None,
) -> None:
    """Step 4: the pairs whose sentences rank best join the KB."""
    import pandas as pd

    from kb.knowledge import KnowledgeBase
    from pipeline.job.learning import load_supervision
    from pipeline.model.systems import FACT_SYSTEMS

    chosen = FACT_SYSTEMS[system].with_parameters(parameters)
    data = load_supervision(KnowledgeBase.load(kb), matches, features)
    added, threshold = data.feedback, 1.0
    if chosen.feedback:
        if isinstance(feedback_threshold, str):
            from pipeline.model.tuning import tune_threshold

            feedback_threshold = tune_threshold(chosen, data)
        threshold = chosen.feedback.threshold if feedback_threshold is None else float(feedback_threshold)
        ranked = pd.read_parquet(ranking / "ranking.parquet")
        added = chosen.feedback.clone(threshold=threshold).select(data.training, ranked)
    added.to_parquet(out / "feedback.parquet")
    (out / "threshold.json").write_text(json.dumps(threshold), encoding="utf-8")


def train(
    out: Path,
    kb: Path,
    mentions: Path,
    matches: Path,
    features: Path,
    feedback: Path,
    system: str,
    parameters: Assignments,
    decisions: Decisions,
    spacy_model: str,
) -> None:
    """Steps 5 and 6: match the expanded KB with the sentences, and train the extractor on them. Then fit its scorer."""
    import pandas as pd

    from kb.knowledge import KnowledgeBase
    from pipeline.job.learning import load_supervision
    from pipeline.job.shard_files import load_lexicon
    from pipeline.model import training
    from pipeline.model.files import save_model
    from pipeline.model.systems import FACT_SYSTEMS

    chosen, knowledge = FACT_SYSTEMS[system].with_parameters(parameters), KnowledgeBase.load(kb)
    data = load_supervision(knowledge, matches, features, decisions)
    data = data.with_feedback(pd.read_parquet(feedback / "feedback.parquet"))
    threshold = json.loads((feedback / "threshold.json").read_bytes())
    save_model(training.train_on_facts(chosen, data, knowledge, load_lexicon(mentions), spacy_model, threshold), out)


def train_on_seeds(
    out: Path,
    workers: Workers,
    kb: Path,
    mentions: Path,
    system: str,
    parameters: Assignments,
    decisions: Decisions,
    spacy_model: str,
    seeds: str,
) -> None:
    """Bunescu and Mooney: gather each seed's sentences into a bag, and learn from the bags."""
    import pandas as pd

    from kb.knowledge import KnowledgeBase
    from pipeline.job.shard_files import list_shards, load_lexicon
    from pipeline.model import training
    from pipeline.model.files import save_model
    from pipeline.model.systems import SEED_SYSTEMS

    chosen, knowledge = SEED_SYSTEMS[system].with_parameters(parameters), KnowledgeBase.load(kb)
    pairs, written = pd.read_parquet(kb / "seeds.parquet"), pd.read_parquet(kb / "written.parquet")
    with blaming(seeds):
        bags = training.collect_bags(chosen, knowledge, pairs, written, decisions, list_shards(mentions), workers.map)
    save_model(training.train_on_seeds(chosen, bags, knowledge, pairs, load_lexicon(mentions), spacy_model), out)


def extract(out: Path, workers: Workers, mentions: Path, model: Path) -> None:
    from pipeline.job.evidence import gather_evidence, save_evidence

    save_evidence(*gather_evidence(mentions, model, workers.map), out, summary={})
