"""Whole runs, with the real models, on text that has values, lists and terms."""

import random
from datetime import date, timedelta
from itertools import product

import pandas as pd
import pytest

import irmie
from pipeline.job.settings import EXAMPLE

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
