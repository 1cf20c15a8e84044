import json
import socket
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest

from kb import schema
from pipeline.job.job import Job
from pipeline.job.settings import EXAMPLE, Settings
from pipeline.job.workdir import token_files
from pipeline.text.shards import ends_shard

INPUTS = {"facts": EXAMPLE / "facts.tsv", "entities": EXAMPLE / "entities.tsv", "corpus": EXAMPLE / "corpus.jsonl"}


@pytest.fixture(scope="session")
def flags():
    """The example's inputs on a command line, with some of them replaced."""

    def flags(workdir, **changes):
        values = {**INPUTS, "workdir": workdir, **changes}
        return [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]

    return flags


@pytest.fixture(scope="session")
def learn():
    """The main job in this process, which saves loading spaCy for every run."""

    def learn(workdir, **changes):
        values = {**INPUTS, "workdir": workdir, "processes": 1, "verifier": "none", **changes}
        with Job(Settings(**{k: str(v) if isinstance(v, Path) else v for k, v in values.items()})) as job:
            job.run()
        return job

    return learn


@pytest.fixture(scope="session")
def contents(query):
    """Every row of a run's results."""
    tables = sorted(set(schema.metadata.tables) - {"run"})
    return lambda workdir: {table: query(workdir, f"SELECT * FROM {table}") for table in tables}


@pytest.fixture(scope="session")
def leftovers(query):
    """The intermediate files that the last run does not use."""

    def leftovers(workdir):
        files = json.loads(query(workdir, "SELECT value FROM run WHERE key = 'files'")[0][0])
        present = {f"{folder}/{path.name}" for folder in ("cache", "models") for path in (workdir / folder).iterdir()}
        return present - {*files["stages"].values(), *files["tokens"], "cache/irmie.lock"}

    return leftovers


@pytest.fixture(scope="session")
def write_corpus():
    def write_corpus(path, documents):
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(json.dumps(document) + "\n" for document in documents))
        return path

    return write_corpus


@pytest.fixture(scope="session")
def documents():
    """The example's documents, with one that ends a shard after every ninth."""
    rows = [json.loads(line) for line in INPUTS["corpus"].read_text().splitlines()]
    notes = filter(ends_shard, (f"This is note {n}, and it is here to say that there is no news." for n in count()))
    for position in range(len(rows) - 9, 0, -9):
        rows.insert(position, {"id": f"note-{position}", "text": next(notes)})
    return rows


@pytest.fixture(scope="session")
def sharded(documents, write_corpus, learn, tmp_path_factory):
    """A corpus of several shards, and the workdir of a run on it in one process."""
    folder = tmp_path_factory.mktemp("sharded")
    job = learn(folder / "work", corpus=write_corpus(folder / "corpus.jsonl", documents))
    assert len(token_files(job.path("tokens"))) >= 6
    return folder / "corpus.jsonl", job.workdir


@pytest.fixture(scope="session")
def refusal():
    """The one line with which a command failed."""

    def refusal(result):
        assert result.returncode > 0
        assert len(result.stderr.splitlines()) == 1, result.stderr
        assert result.stderr.startswith("ERROR: ")
        return result.stderr

    return refusal


@pytest.fixture(scope="session")
def wait_until():
    def wait_until(condition):
        deadline = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.01)

    return wait_until


@pytest.fixture
def port():
    """A port on 127.0.0.1 where nothing listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def serve(tmp_path, wait_until):
    """Start a program of this environment, and end it after the test."""
    started = []

    def listens(port):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def serve(program, *arguments, port=None):
        with (tmp_path / f"server-{len(started)}.log").open("w") as log:
            command = [Path(sys.executable).with_name(program), *map(str, arguments)]
            started.append(process := subprocess.Popen(command, cwd=tmp_path, stdout=log, stderr=log))
        if port:
            wait_until(lambda: listens(port) or process.poll() is not None)
        assert process.poll() is None
        return process

    yield serve
    for process in started:
        process.kill()
        process.wait()
