"""Whole runs on a small invented corpus."""

import json
from dataclasses import replace

import numpy as np
import pytest

from kb.errors import IrmieError
from kb.review import accept, reject
from pipeline.extract.apply import extract
from pipeline.job.job import Job
from pipeline.job.settings import SEED_SYSTEMS, Settings
from pipeline.model.files import load_model
from pipeline.report.summary import summarise
from pipeline.seeds.examples import word_keys

POSITIVE = [("Siemens", "Nokia"), ("Boeing", "Honeywell"), ("Toyota", "Panasonic"), ("Intel", "Motorola")]
STATED = ["{} sued {} over a patent.", "Last year {} sued {}, and Reuters covered the trial.", "{} is suing {} again."]
UNRELATED = ["{} and {} both opened offices in Berlin.", "{} praised {} at a conference.", "{} hired staff from {}."]
CORPUS = [
    *(form.format(*pair) for pair in POSITIVE for form in STATED),
    *(form.format(*pair) for pair, form in zip(POSITIVE, [*UNRELATED, "{} outsold {}."], strict=True)),
    *(form.format(*pair) for pair in [("Sony", "Philips"), ("Pfizer", "Bayer")] for form in UNRELATED),
    "Oracle sued Google over a patent.",
    "Samsung was sued by Microsoft.",
    "Siemens AG sued Nokia Corp. over a patent.",
    "Sony sued Philips over a patent.",
    "Sony Corp. sued Philips Electronics over a patent.",
    "Philips sued Sony over a patent.",
    "The Boeing Honeywell Research Trust has a patent.",
    "Toyota holds a patent.",
    "Toyota builds cars.",
]
SEEDS = [*((*pair, "+") for pair in POSITIVE), ("Sony", "Philips", "-"), ("Pfizer", "Bayer", "-")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds")
    (folder / "corpus.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in CORPUS))
    return folder


@pytest.fixture
def learn(folder, tmp_path):
    def learn(seeds=SEEDS, workdir=folder / "work", **changes):
        (tmp_path / "seeds.tsv").write_text("\n".join(map("\t".join, [("head", "tail", "label"), *seeds])))
        inputs = {"corpus": str(folder / "corpus.jsonl"), "seeds": str(tmp_path / "seeds.tsv"), "relation": "sued"}
        with Job(Settings(**inputs | changes, workdir=str(workdir), processes=1, verifier="none")) as job:
            job.run()
        return job

    return learn


def new_facts(query, job):
    return set(query(job.workdir, "SELECT head, tail FROM new_facts"))


@pytest.mark.parametrize("system", SEED_SYSTEMS)
def test_each_system_finds_new_pairs_and_never_a_seed(learn, query, system):
    job = learn([*SEEDS[:4], SEEDS[5]], system=system)
    assert set(query(job.workdir, "SELECT head, tail FROM expanded_kb")) == set(POSITIVE)
    assert ("Oracle", "Google") in new_facts(query, job)
    assert ("Sony Corp.", "Philips") in new_facts(query, job)
    assert not [head for head, tail in new_facts(query, job) if "Siemens" in head and "Nokia" in tail]

    found = query(learn(system=system).workdir, "SELECT lower(head_id || tail_id) FROM found_facts")
    assert found
    assert not [pair for (pair,) in found if "sony" in pair and "philips" in pair]


def test_positive_seeds_alone_teach_the_direction_and_the_passive(learn, query):
    found = new_facts(query, learn(SEEDS[:4]))
    assert {("Oracle", "Google"), ("Microsoft", "Samsung")} <= found
    assert not {("Google", "Oracle"), ("Samsung", "Microsoft"), ("Pfizer", "Bayer")} & found


def test_the_summary_gives_bags_warnings_and_patterns(learn):
    text = " ".join(summarise(learn([*SEEDS, ("Acme", "Nokia", "+")]).database).split())
    assert "Matched 4 of 5 facts" in text
    assert "+ Boeing Honeywell 5 + Intel Motorola 4 + Siemens Nokia 5" in text  # inside longer names too
    assert "'Acme' and 'Nokia': none" in text
    assert "sued ↓subj HEAD ↓obj TAIL" in text


def test_the_summary_and_errors_name_seeds_that_are_given_by_id(learn, tmp_path):
    names = [*dict.fromkeys(name for pair in POSITIVE for name in pair), "Acme"]
    ids = {name: f"f{number}" for number, name in enumerate(names)}
    (table := tmp_path / "entities.csv").write_text("id,name\n" + "\n".join(f"{i},{name}" for name, i in ids.items()))
    seeds = [(ids[head], ids[tail], "+") for head, tail in [*POSITIVE, ("Acme", "Nokia")]]
    text = " ".join(summarise(learn(seeds, tmp_path / "work", entities=str(table)).database).split())
    assert "+ Boeing Honeywell 5" in text
    assert "'Acme' and 'Nokia': none" in text
    with pytest.raises(IrmieError, match="'Acme' and 'Nokia': none"):
        learn(seeds[-1:], tmp_path / "work", entities=str(table))


def test_word_weights_follow_equation_2(learn):
    extractor = load_model(learn([SEEDS[2], SEEDS[0], SEEDS[5]], system="ssk-t1").path("model")).extractor
    weights = {
        word: set(extractor.weight_[extractor.word_ == word_keys([word])[0]].round(6)) for word in ("patent", "sued")
    }
    # Toyota's bag has "patent" in 1 of 4 sentences and Toyota alone in 1 of 2. Siemens is never alone.
    assert weights == {"patent": {0, 1}, "sued": {1}}


def test_too_little_evidence_stops_the_run(learn):
    with pytest.raises(IrmieError, match=r"too little evidence.*'Oracle' and 'Google': 1.*Add other spellings"):
        learn([("Oracle", "Google", "+"), ("Acme", "Zeta", "+")])


def test_the_papers_systems_need_a_negative_seed(learn):
    with pytest.raises(IrmieError, match="needs a negative seed"):
        learn(SEEDS[:4], system="ssk-mil")


def test_verdicts_are_further_seeds(learn, query, tmp_path):
    job = learn(workdir=tmp_path / "work")
    accept(job.database, "new:oracle", "sued", "new:google")
    reject(job.database, "new:microsoft", "sued", "new:samsung")
    again = learn(workdir=tmp_path / "work")
    assert "Review verdicts used as seeds: 2, with 2 sentences." in summarise(again.database)
    assert ("Microsoft", "Samsung") not in new_facts(query, again)


@pytest.mark.parametrize("system", ["default", "ssk-t1", "bw-mil"])
@pytest.mark.parametrize("text", ["Nothing is named here.", "Oracle and the rest and Google."])
def test_text_with_no_candidate_or_no_cue(learn, tmp_path, system, text):
    (tmp_path / "new.txt").write_text(text)
    settings = replace(learn(system=system).settings, corpus=str(tmp_path / "new.txt"))
    assert extract(settings, tmp_path / "out.jsonl", 0)[0] <= 2


def test_marked_pairs_are_scored_and_the_order_of_seeds_changes_nothing(learn, tmp_path):
    text, spans = "Kodak sued Canon.", [{"name": "Kodak", "pos": [0, 5]}, {"name": "Canon", "pos": [11, 16]}]
    marked, out, scores = tmp_path / "marked.jsonl", tmp_path / "out.jsonl", []
    marked.write_text("\n".join(json.dumps({"text": text, "h": h, "t": t}) for h, t in (spans, spans[::-1])))
    for seeds in (SEEDS, SEEDS[::-1]):
        extract(replace(learn(seeds).settings, corpus=str(marked)), out, 0)
        scores.append([json.loads(line)["score"] for line in out.read_text().splitlines()])
    assert scores[0] == scores[1]
    assert (np.array(scores[0]) > 0.5).tolist() == [True, False]


def test_the_luigi_task(luigi, folder, learn, tmp_path):
    settings = learn().settings
    flags = ["--seeds", settings.seeds, "--corpus", settings.corpus, "--relation", "sued", "--workdir", folder / "work"]
    assert "strongest patterns" in luigi("LearnFromSeeds", *flags).stdout
