"""The contract of `learn/estimator.py`, for every ranker and extractor of every system, on the bundled example."""

import inspect
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import sklearn.base

from kb.errors import IrmieError
from kb.knowledge import KnowledgeBase
from kb.readers.relations import read_relations
from pipeline.job import settings as names
from pipeline.job.job import Job
from pipeline.job.learning import load_supervision
from pipeline.job.settings import EXAMPLE, Settings
from pipeline.job.shard_files import list_shards
from pipeline.label.pairing import find_candidates
from pipeline.model.systems import FACT_SYSTEMS, SEED_SYSTEMS, VERIFIED_FACT_SYSTEM
from pipeline.model.training import collect_bags

CASES = [
    *(("facts", name, "extractor") for name in ("default", "multir", "multirlex")),
    ("facts", "irmie", "ranker"),
    *(("seeds", name, "extractor") for name in SEED_SYSTEMS),
]
ALL_SYSTEMS = [*FACT_SYSTEMS.values(), *SEED_SYSTEMS.values(), VERIFIED_FACT_SYSTEM]
PARTS = {type(part): part for system in ALL_SYSTEMS for part in vars(system).values() if part}


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def case(request, tmp_path_factory):
    """An unfitted estimator, its training data, the corpus's candidates and which of them the KB has."""
    source, name, role = request.param
    system, workdir = (
        (FACT_SYSTEMS if source == "facts" else SEED_SYSTEMS)[name],
        tmp_path_factory.getbasetemp() / "fit",
    )
    seeds = {"corpus": EXAMPLE / "corpus.jsonl", "seeds": EXAMPLE / "seeds.tsv", "relation": "supplies"}
    with Job(
        Settings.with_defaults(verifier="none", workdir=workdir, system=name, **(seeds if source == "seeds" else {}))
    ) as job:
        kb, (files,) = KnowledgeBase.load(job.build("kb")), list_shards(job.build("mentions"))
        if source == "facts":
            data = load_supervision(kb, job.build("matches"), job.build("features"))
        else:
            pairs = pd.read_parquet(job.path("kb") / "seeds.parquet")
            data = collect_bags(system, kb, pairs, read_relations(""), [], [files], job.workers.map)
    candidates, known = find_candidates(files.load()), set(kb.facts.itertuples(index=False))
    truth = [[(head, relation, tail) in known for relation in kb.relations] for head, tail in candidates.entities.T]
    return getattr(system, role), data, candidates, np.array(truth)


@pytest.fixture(scope="module")
def fitted(case):
    estimator = case[0].clone()
    assert estimator.fit(case[1]) is estimator
    return estimator


def test_the_cases_cover_every_estimator_of_every_system():
    assert (tuple(FACT_SYSTEMS), tuple(SEED_SYSTEMS)) == (names.SYSTEMS, names.SEED_SYSTEMS)
    tested = [getattr((FACT_SYSTEMS if of == "facts" else SEED_SYSTEMS)[name], role) for of, name, role in CASES]
    used = [part for system in ALL_SYSTEMS for part in (system.extractor, system.ranker) if part]
    assert set(map(repr, used)) == set(map(repr, tested))


@pytest.mark.parametrize("part", PARTS.values(), ids=lambda part: type(part).__name__)
def test_the_constructor_only_stores_documented_parameters(part):
    assert vars(part) == part.get_params() == sklearn.base.clone(part).get_params()
    docs = "\n".join(inspect.getdoc(kind) or "" for kind in type(part).__mro__)
    documented = {name for names in re.findall(r"^([\w, ]+):", docs, re.MULTILINE) for name in names.split(", ")}
    assert set(part.get_params()) <= documented


def test_fitting_changes_no_parameter_and_repeats(case, fitted):
    estimator, data, candidates, _ = case
    assert fitted.get_params() == estimator.get_params()
    again = estimator.clone().fit(data).fit(data)
    assert np.array_equal(again.predict_proba(candidates), fitted.predict_proba(candidates))


def test_probabilities_are_higher_for_the_known_facts(case, fitted):
    _, _, candidates, truth = case
    probabilities = fitted.predict_proba(candidates)
    assert probabilities.shape == truth.shape
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    for column, known in zip(probabilities.T, truth.T, strict=True):
        assert column[known].mean() > column[~known].mean() + 0.1


def test_a_candidates_score_does_not_depend_on_the_others(case, fitted):
    candidates, rows = case[2], np.array([40, 3, 3, 17])
    assert fitted.predict_proba(candidates[rows]) == pytest.approx(fitted.predict_proba(candidates)[rows], abs=1e-6)


def test_no_candidates(case, fitted):
    _, _, candidates, truth = case
    assert fitted.predict_proba(candidates[:0]).shape == (0, truth.shape[1])
    assert fitted.explain(candidates[:0], np.zeros(0, int)) == []


def test_the_best_candidates_have_reasons_heaviest_first(case, fitted):
    probabilities = fitted.predict_proba(case[2])
    best = np.argsort(-probabilities.max(axis=1))[:10]
    explained = fitted.explain(case[2][best], probabilities[best].argmax(axis=1))
    assert len(explained) == len(best)
    for reasons in explained:
        weights = [weight for _, weight in reasons]
        assert weights == sorted(weights, reverse=True) != []
        assert all(isinstance(text, str) and text for text, _ in reasons)


def test_its_arrays_are_all_that_it_needs(case, fitted):
    arrays = fitted.arrays()
    assert not any(array.dtype == object for array in arrays.values())
    for copy in (fitted.clone().restore(arrays), pickle.loads(pickle.dumps(fitted))):
        assert np.array_equal(copy.predict_proba(case[2]), fitted.predict_proba(case[2]))


def test_parameters_can_be_set_by_name():
    system = FACT_SYSTEMS["default"]
    changed = system.with_parameters([("extractor.penalty", "5"), ("scorer.consistent", "False")])
    assert (changed.extractor.penalty, changed.scorer.consistent) == (5.0, False)
    assert (system.extractor.penalty, system.scorer.consistent) == (3.0, True)
    for name, value, said in [("extractor.penalti", "5", "extractor.penalty"), ("extractor.epochs", "1.5", "like 8")]:
        with pytest.raises(IrmieError, match=said):
            system.with_parameters([(name, value)])
