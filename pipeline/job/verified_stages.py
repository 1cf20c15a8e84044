"""The stages that a verifier adds or changes. They keep the rules of `stages`. `cache` holds its answers."""

import json
from pathlib import Path

from kb.readers.sources import blaming
from pipeline.job.stages import Assignments, Decisions
from pipeline.job.workers import Workers


def choose_statements(
    out: Path,
    workers: Workers,
    cache: Path,
    kb: Path,
    mentions: Path,
    matches: Path,
    features: Path,
    verifier: str,
    parameters: Assignments,
) -> None:
    """Put each relation in words that the verifier can check."""
    from kb.knowledge import KnowledgeBase
    from pipeline.job.checks import CachedVerifier
    from pipeline.job.learning import load_supervision, load_written, save_statements
    from pipeline.job.passages import passage_reader
    from pipeline.model.systems import VERIFIED_FACT_SYSTEM
    from pipeline.verify.trials import gather_trials

    chooser = VERIFIED_FACT_SYSTEM.with_parameters(parameters).chooser
    assert chooser
    data = load_supervision(KnowledgeBase.load(kb), matches, features)
    read = passage_reader(data, mentions, workers.map, wordings=True)
    trials, judge = gather_trials(data, load_written(kb), read), CachedVerifier(verifier, cache, workers)
    save_statements([chooser.choose(trial, judge) for trial in trials], out)


def feed_back(
    out: Path,
    workers: Workers,
    cache: Path,
    kb: Path,
    mentions: Path,
    matches: Path,
    features: Path,
    statements: Path,
    verifier: str,
    parameters: Assignments,
    feedback_threshold: float | None,
) -> None:
    """Steps 2 to 4 of Xu et al., Figure 2, in rounds: rank, have the verifier read the best, and expand the KB."""
    from kb.knowledge import KnowledgeBase
    from pipeline.job.checks import CachedVerifier
    from pipeline.job.learning import load_statements, load_supervision, save_statements
    from pipeline.job.passages import passage_reader
    from pipeline.model.systems import VERIFIED_FACT_SYSTEM
    from pipeline.verify.symmetry import find_symmetric

    system, worded = VERIFIED_FACT_SYSTEM.with_parameters(parameters), load_statements(statements)
    assert system.loop
    loop = system.loop if feedback_threshold is None else system.loop.clone(threshold=feedback_threshold)
    data = load_supervision(KnowledgeBase.load(kb), matches, features)
    read = passage_reader(data, mentions, workers.map)
    judge = CachedVerifier(verifier, cache, workers)
    checked, added = loop.run(data, worded, system, read, judge)
    checked.to_parquet(out / "checked.parquet")
    added.to_parquet(out / "feedback.parquet")
    save_statements(find_symmetric(data, worded, checked, read, judge), out)
    (out / "threshold.json").write_text(json.dumps(loop.threshold), encoding="utf-8")


def train(
    out: Path,
    kb: Path,
    mentions: Path,
    matches: Path,
    features: Path,
    feedback: Path,
    verifier: str,
    parameters: Assignments,
    decisions: Decisions,
    spacy_model: str,
) -> None:
    """Steps 5 and 6: train the extractor on the expanded KB and the checked sentences. Then fit its scorer."""
    import pandas as pd

    from kb.knowledge import KnowledgeBase
    from pipeline.job.learning import load_statements, load_supervision
    from pipeline.job.shard_files import load_lexicon
    from pipeline.model.files import save_model
    from pipeline.model.systems import VERIFIED_FACT_SYSTEM
    from pipeline.model.training import train_on_facts, with_verification
    from pipeline.verify.loop import expand

    system, knowledge = VERIFIED_FACT_SYSTEM.with_parameters(parameters), KnowledgeBase.load(kb)
    worded, threshold = load_statements(feedback), json.loads((feedback / "threshold.json").read_bytes())
    checked, added = (pd.read_parquet(feedback / f"{name}.parquet") for name in ("checked", "feedback"))
    data = expand(load_supervision(knowledge, matches, features, decisions), worded, checked, added)
    model = train_on_facts(system, data, knowledge, load_lexicon(mentions), spacy_model, threshold)
    save_model(with_verification(model, system, verifier, worded), out)


def find_evidence(
    out: Path,
    workers: Workers,
    kb: Path,
    mentions: Path,
    extractor: Path,
    parameters: Assignments,
    decisions: Decisions,
) -> None:
    """Score all candidates, by their documents too if the KB can teach that. Draw the student's lessons from them."""
    from kb.graph import with_mirrors
    from kb.knowledge import KnowledgeBase
    from pipeline.job.documents import learn_document_model
    from pipeline.job.evidence import gather_evidence, save_evidence
    from pipeline.job.lessons import gather_evidence_and_lessons
    from pipeline.job.shard_files import list_shards
    from pipeline.label.matching import FactIndex
    from pipeline.learn.supervision import number_decisions
    from pipeline.model.by_documents import DocumentJudge
    from pipeline.model.files import load_model
    from pipeline.model.systems import VERIFIED_FACT_SYSTEM
    from pipeline.score.verified import VerifiedScorer

    system, knowledge = VERIFIED_FACT_SYSTEM.with_parameters(parameters), KnowledgeBase.load(kb)
    model, facts_file = load_model(extractor), out / "facts.npz"
    assert system.student
    assert system.documents
    assert isinstance(model.scorer, VerifiedScorer)
    given = FactIndex.of_kb(knowledge, model.inverses)
    decided = with_mirrors(number_decisions(decisions, knowledge), model.inverses)
    evidence, new_entities, lessons = gather_evidence_and_lessons(
        system.student, extractor, given, decided, list_shards(mentions), workers.map
    )
    lessons.to_parquet(out / "lessons.parquet")
    documents = learn_document_model(
        system.documents, evidence, given, facts_file, decided, model.scorer.signatures_, mentions, workers.map
    )
    if documents:
        evidence, new_entities = gather_evidence(mentions, extractor, workers.map, DocumentJudge(documents, facts_file))
    facts_file.unlink(missing_ok=True)
    save_evidence(evidence, new_entities, out, summary={})


def teach_student(
    out: Path, workers: Workers, cache: Path, kb: Path, extractor: Path, evidence: Path, parameters: Assignments
) -> None:
    """Give the model a student, if the corpus has enough sentences to teach one."""
    from dataclasses import replace

    import pandas as pd

    from kb.knowledge import KnowledgeBase
    from pipeline.job.checks import CachedVerifier
    from pipeline.job.evidence import load_evidence
    from pipeline.label.fuller_dates import states_given_fact
    from pipeline.label.matching import FactIndex
    from pipeline.model.confirmation import sentences_to_check
    from pipeline.model.files import load_model, save_model
    from pipeline.model.systems import VERIFIED_FACT_SYSTEM
    from pipeline.verify.implications import label_ceilings
    from pipeline.verify.statements import check_relations

    student, model = VERIFIED_FACT_SYSTEM.with_parameters(parameters).student, load_model(extractor)
    assert student
    assert model.verification
    lessons = pd.read_parquet(evidence / "lessons.parquet")
    if len(lessons) >= student.min_lessons:
        judge = CachedVerifier(model.verification.verifier, cache, workers)
        given, statements = FactIndex.of_kb(KnowledgeBase.load(kb), model.inverses), model.verification.statements
        found, _ = load_evidence(evidence)
        to_check = sentences_to_check(found, states_given_fact(found, given), model.verification)
        lessons = student.worth_reading(lessons, len(to_check))
        answers = check_relations(judge, lessons, lessons["relation"].to_numpy(), statements)
        lessons["ceiling"] = label_ceilings(lessons, answers.log_odds, statements, given, judge)
        taught = student.clone().fit(lessons, answers, len(model.relations))
        model = replace(model, verification=model.verification._replace(student=taught))
    save_model(model, out)


def train_on_seeds(
    out: Path,
    workers: Workers,
    cache: Path,
    kb: Path,
    mentions: Path,
    verifier: str,
    parameters: Assignments,
    decisions: Decisions,
    spacy_model: str,
    seeds: str,
) -> None:
    """Learn from the seeds' bags, and choose the statement that best fits their sentences."""
    import pandas as pd

    from kb.knowledge import KnowledgeBase
    from pipeline.job.checks import CachedVerifier
    from pipeline.job.learning import load_written
    from pipeline.job.shard_files import list_shards, load_lexicon
    from pipeline.model import training
    from pipeline.model.files import save_model
    from pipeline.model.systems import VERIFIED_SEED_SYSTEM
    from pipeline.verify.seed_trial import seed_trial

    system, knowledge = VERIFIED_SEED_SYSTEM.with_parameters(parameters), KnowledgeBase.load(kb)
    assert system.chooser
    pairs, (name,) = pd.read_parquet(kb / "seeds.parquet"), knowledge.relations
    written = pd.read_parquet(kb / "written.parquet")
    with blaming(seeds):
        bags = training.collect_bags(system, knowledge, pairs, written, decisions, list_shards(mentions), workers.map)
    model = training.train_on_seeds(system, bags, knowledge, pairs, load_lexicon(mentions), spacy_model)
    trial = seed_trial(bags, name, load_written(kb).get(name, []), symmetric=bool(model.relations["inverse"].any()))
    statements = system.chooser.choose(trial, CachedVerifier(verifier, cache, workers))
    save_model(training.with_verification(model, system, verifier, [statements]), out)


def confirm(
    out: Path, workers: Workers, cache: Path, kb: Path, text: Path, model: Path, evidence: Path, max_checks: int | None
) -> None:
    """Have the verifier check the best sentences of each new fact."""
    from kb.knowledge import KnowledgeBase
    from pipeline.job.checks import CachedVerifier
    from pipeline.job.evidence import load_evidence, save_evidence
    from pipeline.label.matching import FactIndex
    from pipeline.model.confirmation import confirm_evidence
    from pipeline.model.files import load_model
    from pipeline.text.shards import read_manifest
    from pipeline.verify.final_check import RUN_CHECKS, check_limit

    trained, (found, new_entities) = load_model(model), load_evidence(evidence)
    assert trained.verification
    given = FactIndex.of_kb(KnowledgeBase.load(kb), trained.inverses)
    judge = CachedVerifier(trained.verification.verifier, cache, workers)
    limit = check_limit(max_checks, RUN_CHECKS, sum(shard.characters for shard in read_manifest(text)))
    found, unchecked = confirm_evidence(found, given, trained.verification, judge, limit)
    save_evidence(found, new_entities, out, {"unchecked": unchecked, "check_limit": limit})
