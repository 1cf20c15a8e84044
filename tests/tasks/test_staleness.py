"""A change to the code or to a library repeats what depends on it, and nothing else."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy

from pipeline.annotate.spacy_pipeline import DEFAULT_PIPELINE, locate
from pipeline.job.graph import FROM_FACTS
from pipeline.job.job import Job
from pipeline.job.settings import Settings

ROOT = Path(__file__).parents[2]
STAGES = list(FROM_FACTS)
DIGESTS = """
import json
from pipeline.code_digest import code_digest
from pipeline.job.annotation import _annotate_shard
from pipeline.job.job import Job
from pipeline.job.settings import Settings
job = Job(Settings.with_defaults(verifier="none"))
print(json.dumps({name: job.digest(name) for name in job.stages} | {"shard": code_digest(_annotate_shard.__code__)}))
"""
LOOP = """
from pipeline.compiled import compiled
from pipeline.callee import step
@compiled()
def twice(x):
    return step(step(x))
"""
CALLEE = """
from pipeline.compiled import compiled
@compiled()
def step(x):
    return x + 1
"""
RUN_LOOP = "from pipeline.loop import twice; print(twice(0), sum(twice.stats.cache_hits.values()))"


@pytest.fixture
def checkout(tmp_path):
    for package in ("kb", "pipeline"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def python(folder, program, **environment):
    result = subprocess.run(
        [sys.executable, "-B", "-c", program], cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


@pytest.mark.parametrize(
    ("file", "old", "new", "repeated"),
    [
        ("pipeline/review/pages.py", "PAGE = 20", "PAGE = 25", []),
        ("pipeline/learn/bag_regression.py", "_THREADS = 4", "# A remark.\n_THREADS = 4", []),
        ("pipeline/data/documents.py", "MAX_PASSAGE = 5_000", "MAX_PASSAGE = 900", [*STAGES[1:], "shard"]),
        ("pipeline/annotate/parse.py", "_MIN_WORDS = 60", "_MIN_WORDS = 6", [*STAGES[2:], "shard"]),
        ("pipeline/link/words.py", '"dame"', '"lady"', STAGES[3:]),
        ("pipeline/score/facts.py", "rank**2", "rank**3", ["store"]),
    ],
)
def test_a_change_to_the_code(checkout, file, old, new, repeated):
    before = json.loads(python(checkout, DIGESTS))
    edit(checkout / file, old, new)
    after = json.loads(python(checkout, DIGESTS))
    assert [name for name in before if before[name] != after[name]] == repeated


def test_another_version_of_spacy(checkout):
    before = json.loads(python(checkout, DIGESTS))
    (checkout / "spacy-9.dist-info").mkdir()
    (checkout / "spacy-9.dist-info" / "METADATA").write_text("Metadata-Version: 2.1\nName: spacy\nVersion: 9\n")
    after = json.loads(python(checkout, DIGESTS))
    assert [name for name in STAGES if before[name] != after[name]] == STAGES[2:]


def test_other_patterns_in_the_spacy_pipeline(tmp_path):
    nlp = spacy.load(locate(DEFAULT_PIPELINE))
    ruler, annotated = nlp.add_pipe("entity_ruler"), []
    for pattern in ("steel tubing", "trade fair"):
        ruler.add_patterns([{"label": "ORG", "pattern": pattern}])
        nlp.to_disk(tmp_path / "custom")
        with Job(
            Settings.with_defaults(verifier="none", workdir=tmp_path / "work", spacy_model=tmp_path / "custom")
        ) as job:
            job.build("tokens")
        annotated.append(len(list(tmp_path.glob("work/cache/tokens-*.parquet"))))
    assert annotated == [1, 2]


def test_compiled_code_follows_a_change_to_its_callee(checkout):
    (checkout / "pipeline/loop.py").write_text(LOOP)
    (checkout / "pipeline/callee.py").write_text(CALLEE)
    assert [python(checkout, RUN_LOOP) for _ in range(2)] == ["2 0\n", "2 1\n"]
    edit(checkout / "pipeline/callee.py", "x + 1", "x + 2")
    assert python(checkout, RUN_LOOP) == "4 0\n"


def test_code_compiles_where_no_folder_can_be_written(checkout):
    (checkout / "pipeline/loop.py").write_text(LOOP)
    (checkout / "pipeline/callee.py").write_text(CALLEE)
    (blocked := checkout / "pipeline/__pycache__").touch()  # a file in the way stops even the superuser
    homeless = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked), "NUMBA_CACHE_DIR": ""}
    assert python(checkout, RUN_LOOP, **homeless) == "2 0\n"
