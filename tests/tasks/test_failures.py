"""Every failure is one line that says what to do."""

import os
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import NullPool, create_engine, make_url

from pipeline.job.settings import EXAMPLE

CORPUS = f"--corpus={EXAMPLE}/corpus.jsonl"
FACTS = f"--facts={EXAMPLE}/facts.tsv"


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["FullIRMIE", "--system", "multi"], "--system: there is no system 'multi'. Choose from default"),
        (["FullIRMIE", "--feedback-threshold", "high"], "--feedback-threshold: 'high' is not a number"),
        (["FullIRMIE", "--accept-score", "nan"], "--accept-score"),
        (["FullIRMIE", "--processes", "1.5"], "--processes"),
        (["FullIRMIE", "--max-checks", "-1"], "--max-checks"),
        (["FullIRMIE", CORPUS, "--relations=r.csv"], "only a verifier can teach"),
        (["FullIRMIE", "--verifier", EXAMPLE], "no readable config.json"),
        (["FullIRMIE", "--columns", "head"], "--columns"),
        (["FullIRMIE", "--workers", "two"], "--workers"),
        (["FullIRMIE", "--workers", "0"], "--workers"),
        (["FullIRMIE", "--log-level", "loud"], "--log-level"),
        (["FullIRMIE", "--fatcs", "postgresql://me:s3cret@127.0.0.1/kb#t"], "--fatcs postgresql://me:***@"),
        (["FullIRMIE", "--spacy-model", "xx_nothing"], "xx_nothing: this spaCy pipeline is not installed"),
        (["FullIRMIE", FACTS], "--corpus: no text"),
        (["FullIRMIE", CORPUS], "--facts: no facts"),
        (["FullIRMIE", CORPUS, "--facts", "absent.tsv"], "absent.tsv: there is no such file"),
        (["FullIRMIE", "--workdir", EXAMPLE / "facts.tsv"], "Check the path"),
        (["FullIRMI"], "Choose from DropRelation, Evaluate, Export, Extract, FullIRMIE"),
        ([], "no task was named"),
        (["LearnFromSeeds", CORPUS], "--seeds"),
        (["Extract", CORPUS], "--out"),
        (["Extract", CORPUS, "--out=x.csv"], "--out: Extract writes JSON Lines, not .csv"),
        (["Extract", CORPUS, "--out=x.jsonl", "--workdir=absent"], "no run has finished here"),
        (["Extract", CORPUS, "--out=x.jsonl", "--min-score=2"], "--min-score"),
        (["Export", "--out=x.csv", "--what=old"], "--what"),
        (["Evaluate", "--systems=irmie,best"], "--systems"),
        (["Evaluate", "--hidden-share=1"], "--hidden-share"),
    ],
)
def test_a_mistaken_command(luigi, refusal, command, said):
    assert said in refusal(luigi(*command, check=False))


@pytest.mark.parametrize("workers", [1, 2])
def test_a_malformed_fact_stops_the_run_before_annotation(luigi, flags, refusal, tmp_path, workers):
    (facts := tmp_path / "facts.tsv").write_text("head\trelation\ttail\np1\truns\tf1\np2\truns\n")
    result = luigi("FullIRMIE", *flags(tmp_path, facts=facts, workers=workers), check=False)
    assert f"{facts}, line 3" in refusal(result)
    assert workers > 1 or not list(tmp_path.glob("cache/tokens-*"))


def test_a_kb_that_matches_nothing(example_workdir, luigi, refusal, contents, tmp_path):
    before = contents(example_workdir)
    (facts := tmp_path / "facts.tsv").write_text("head\trelation\ttail\nJupiter\torbits\tSol\n")
    result = luigi("FullIRMIE", CORPUS, "--facts", facts, "--workdir", example_workdir, check=False)
    assert "no sentence of the corpus names both entities" in refusal(result)
    assert contents(example_workdir) == before


def test_a_database_that_irmie_did_not_write_is_left_alone(luigi, refusal, query, tmp_path):
    with closing(sqlite3.connect(tmp_path / "kb.sqlite")) as connection:
        connection.execute("CREATE TABLE entities AS SELECT 'mine'")
    assert "did not write this database" in refusal(luigi("FullIRMIE", "--workdir", tmp_path, check=False))
    assert query(tmp_path, "SELECT * FROM entities") == [("mine",)]


def test_a_scheduler_that_does_not_answer(luigi, refusal, port, tmp_path):
    address = f"http://127.0.0.1:{port}"
    assert "Start luigid" in refusal(luigi("FullIRMIE", "--workdir", tmp_path, "--scheduler-url", address, check=False))


def test_a_refused_connection_shows_no_password(luigi, flags, refusal, port, tmp_path):
    url = f"postgresql://me:s3cret@127.0.0.1:{port}/kb#facts"
    result = luigi("FullIRMIE", *flags(tmp_path, facts=url), check=False)
    assert "me:***@" in refusal(result)
    assert "s3cret" not in result.stdout + result.stderr


def test_facts_from_postgresql_leave_no_password_behind(example_run, example_workdir, luigi, flags, contents):
    server = os.environ.get("IRMIE_TEST_POSTGRES") or pytest.skip("needs .ci/postgres")
    url = make_url(server).set(drivername="postgresql+psycopg")
    rows = [tuple(line.split("\t")) for line in (EXAMPLE / "facts.tsv").read_text().splitlines()[1:]]
    with create_engine(url, poolclass=NullPool).begin() as connection:
        connection.exec_driver_sql("CREATE TABLE example (head text, relation text, tail text)")
        connection.exec_driver_sql("INSERT INTO example VALUES (%s, %s, %s)", rows)
    result = luigi("FullIRMIE", *flags(example_workdir, facts=f"{server}#example", log_level="DEBUG"), check=False)
    assert result.returncode == 0
    assert ":***@" in result.stderr
    assert contents(example_workdir) == contents(example_run[0])
    stored = [path.read_bytes() for path in example_workdir.rglob("*") if path.is_file()]
    assert not any(url.password.encode() in data for data in (*stored, (result.stdout + result.stderr).encode()))


def test_output_that_nobody_reads_is_no_failure(example_workdir, luigi, tmp_path):
    for command in (["FullIRMIE"], ["Export", "--out", tmp_path / "new.csv"]):
        with luigi(*command, "--workdir", example_workdir, wait=False) as run:
            run.stdout.close()
            assert (run.stderr.read(), run.wait()) == ("", 0)


def test_a_terminal_that_has_only_ascii(example_workdir, luigi, query, monkeypatch):
    query(example_workdir, "UPDATE entities SET name = 'Zoë'")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Zo\\xeb" in luigi("FullIRMIE", "--workdir", example_workdir).stdout


def test_an_export_to_postgresql_shows_no_password(example_workdir, luigi, refusal):
    server = os.environ.get("IRMIE_TEST_POSTGRES") or pytest.skip("needs .ci/postgres")
    command = "Export", "--workdir", example_workdir, "--out"
    done = luigi(*command, f"{server}#public.exported", "--log-level=DEBUG", check=False)
    failed = luigi(*command, f"{server}#absent.exported", check=False)
    assert done.stdout.startswith("Wrote")
    assert 'schema "absent" does not exist' in refusal(failed)
    assert make_url(server).password not in done.stdout + done.stderr + failed.stderr
