"""Whole runs, with the real models, on text that has values, lists and terms."""

import random
from datetime import date, timedelta
from itertools import product, starmap

import numpy as np
import pandas as pd
import pytest

import irmie
from pipeline.job.evidence import gather_evidence
from pipeline.job.settings import EXAMPLE
from pipeline.label.matching import FactIndex
from pipeline.learn.document_model import DocumentModel
from pipeline.learn.supervision import no_facts
from pipeline.model.by_documents import DocumentJudge
from pipeline.model.files import load_model

FIRMS = [
    f"{a} {b} Inc"
    for a, b in product(
        ("Tarn", "Quill", "Orbit", "Harbex", "Corvane"), ("Mills", "Foods", "Tools", "Glass", "Paper", "Boats")
    )
]
DRUGS = """aspirin ibuprofen morphine codeine warfarin heparin insulin digoxin lithium cocaine caffeine nicotine
ketamine diazepam penicillin tamoxifen cisplatin verapamil naloxone clonidine lidocaine haloperidol fluoxetine
captopril methadone propofol tacrolimus atropine nifedipine amiodarone""".split()  # noqa: SIM905


def table(rows):
    return pd.DataFrame(rows, columns=["head", "relation", "tail"])


def pairs(facts):
    return set(zip(facts["head"], facts["tail"], strict=True))


def test_new_dates_are_found_and_written_in_iso_form():
    days = {firm: date(1950, 1, 9) + timedelta(397 * number) for number, firm in enumerate(FIRMS)}
    texts = [
        f"{firm} opened on {day:%B} {day.day}, {day.year}. {firm} opened in {day.year}. "
        f"{firm} closed on 3 May {day.year + 9}."
        for firm, day in days.items()
    ]
    given = [(firm, "opened_on", f"{day}T00:00:00Z") for firm, day in list(days.items())[:20]]
    result = irmie.expand(table(given), texts, verifier="none")
    assert "Matched 20 of 20 facts" in result.summary
    assert pairs(result.new_facts) == {(firm, str(day)) for firm, day in list(days.items())[20:]}


@pytest.mark.parametrize("form", ["%Y", "%Y-%m"])
def test_given_years_and_months_learn_from_full_dates(form):
    days = {firm: date(1950, 1, 9) + timedelta(397 * number) for number, firm in enumerate(FIRMS)}
    days[FIRMS[-1]] = days[FIRMS[0]]  # another firm's given year does not make this date vaguer
    texts = [
        f"{firm} opened on {day:%B} {day.day}, {day.year}. {firm} closed on 3 May {day.year + 9}."
        for firm, day in days.items()
    ]
    given = [(firm, "Opened", day.strftime(form)) for firm, day in list(days.items())[:20]]
    result = irmie.expand(table(given), texts, verifier="none")
    assert "Matched 20 of 20 facts" in result.summary
    assert "matched no sentence" not in result.summary
    assert pairs(result.new_facts) == {(firm, str(day)) for firm, day in list(days.items())[20:]}
    assert pairs(table(given)) <= pairs(result.evidence)


@pytest.fixture(scope="module")
def example():
    texts = pd.read_json(EXAMPLE / "corpus.jsonl", lines=True)["text"].tolist()
    texts += [
        "Tarn Mills Inc supplies these firms:\n- Quill Foods Inc\n- Orbit Glass Inc",
        "Clara Winslade runs Tarn Boats Inc.",
        "Harbex Tools Inc avoids these firms:\n- Orbit Paper Inc\n- Quill Boats Inc",
    ]
    entities = pd.read_csv(EXAMPLE / "entities.tsv", sep="\t")
    namesakes = pd.DataFrame({"id": ["one", "other"], "name": "Clara Winslade", "type": "PERSON"})
    return irmie.expand(EXAMPLE / "facts.tsv", texts, pd.concat([entities, namesakes]))


def test_a_list_under_a_lead_in_gives_facts_with_all_their_sentences(example):
    listed = example.new_facts[example.new_facts["sentence"].str.contains("these firms")]
    assert pairs(listed) == {("Tarn Mills Inc", "Quill Foods Inc"), ("Tarn Mills Inc", "Orbit Glass Inc")}
    assert all(row.head in row.sentence and row.tail in row.sentence for row in listed.itertuples())
    found = example.model.extract("Tarn Mills Inc supplies these firms:\n- Quill Foods Inc")
    assert pairs(found) == {("Tarn Mills Inc", "Quill Foods Inc")}


def test_a_fact_about_one_of_two_namesakes_is_held_and_counted(example):
    assert not example.new_facts["head"].str.contains("Winslade").any()
    assert "1 likely fact is held" in example.summary


@pytest.mark.parametrize("typed_by", ["entities", "relations", "nothing"])
def test_new_names_of_the_user_s_own_type_are_found(typed_by):
    fillers = "garden window bridge engine winter ladder market violin forest letter harbour carpet".split()  # noqa: SIM905
    shuffle = random.Random(0)
    texts = [f"{firm} makes {drug} for hospitals." for firm, drug in zip(FIRMS, DRUGS, strict=False)]
    texts += [f"The {shuffle.choice(fillers)} near {firm} has a {shuffle.choice(fillers)}." for firm in FIRMS]
    texts += [f"The nurse gave a dose of {drug} to the patient." for drug in DRUGS]
    given = table([(firm, "makes", drug) for firm, drug in zip(FIRMS, DRUGS[:10], strict=False)])
    options = {
        "entities": pd.DataFrame({"name": DRUGS[:10], "type": "drug"}),
        "relations": pd.DataFrame({"relation": ["makes"], "statement": "{head} makes {tail}.", "tail_type": "drug"}),
    }
    found = pairs(irmie.expand(given, texts, **{key: options[key] for key in options.keys() & {typed_by}}).new_facts)
    missing = set(zip(FIRMS[10:], DRUGS[10:], strict=False))
    assert found <= missing
    assert len(found) >= 0.4 * len(missing)


def firms_and_homes():
    """Texts and their facts, half of which no sentence states."""
    shuffle = random.Random(0)
    cities = "Paris Berlin Madrid Boston Chicago Dublin Vienna Tokyo Sydney Toronto Lisbon Oslo".split()  # noqa: SIM905
    stems = [start + end for start in ("Bar", "Cor", "Del", "Fen", "Hal") for end in ("ton", "wick", "ley", "by")]
    trades = "Mills Foods Tools Glass Paper Boats Steel Wines Books Shoes Paints Motors Farms Mines".split()  # noqa: SIM905
    homes = {f"{stem} {trade} Inc": shuffle.sample(cities, 2) for stem, trade in product(stems, trades)}
    wordings = "{} is based in {}. Trucks go to {}.", "{} grew fast. The head office stands in {}. Trucks go to {}."
    texts = [wordings[number % 2].format(firm, *places) for number, (firm, places) in enumerate(homes.items())]
    return texts, [(firm, "based_in", places[0]) for firm, places in homes.items()]


@pytest.fixture(scope="module")
def covered(tmp_path_factory):
    """A run whose KB has most of the facts. Its workdir, result and missing facts."""
    (texts, facts), workdir = firms_and_homes(), tmp_path_factory.mktemp("covered")
    return workdir, irmie.expand(table(facts[30:]), texts, workdir=workdir), pairs(table(facts[:30]))


def test_a_kb_that_covers_the_corpus_teaches_what_documents_imply(covered):
    _, result, missing = covered
    assert pairs(result.new_facts) == missing
    assert result.new_facts["reason"].str.contains("the whole document").all()


def test_documents_that_name_many_things_in_passing_are_judged_by_their_sentences(tmp_path):
    texts, facts = firms_and_homes()
    firms = [firm for firm, _, _ in facts[:30]]
    asides = [" ".join(f"{firm} was quiet." for firm in random.Random(text).sample(firms, 12)) for text in texts]
    asides = [f"{aside} It rained in Rome, Cairo, Lima, Athens, Prague, Seoul, Kyoto and Milan." for aside in asides]
    result = irmie.expand(table(facts[30:]), list(map("{} {}".format, texts, asides, strict=True)), workdir=tmp_path)
    assert pairs(result.new_facts) >= pairs(table(facts[:30:2]))
    assert not result.new_facts["reason"].str.contains("the whole document").any()


def test_the_document_judges_a_sentence_s_pair_whatever_its_likeliest_types(covered, tmp_path):
    (mentions,), (folder,) = covered[0].glob("cache/mentions-*"), covered[0].glob("models/model-*")
    model, judge = load_model(folder), DocumentModel()
    judge.hashes_, judge.weights_, judge.biases_ = np.zeros(1, np.uint32), np.zeros((1, 1)), np.array([2.0])
    judge.signatures_, judge.coverage_ = np.zeros_like(model.scorer.signatures_), np.array(0.5)
    FactIndex.of(no_facts(), 1).save(tmp_path / "facts.npz")
    judge = DocumentJudge(judge, tmp_path / "facts.npz")
    evidence, _ = gather_evidence(mentions, folder, lambda work, calls, _: starmap(work, calls), judge)
    assert len(evidence) >= 140
    assert (evidence["by_document"] == 2).all()
