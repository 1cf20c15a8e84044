"""Linking and features are taken over from the last run, but only if they would come out the same."""

import pytest

from pipeline.job import learning, linking
from pipeline.job.settings import EXAMPLE


@pytest.fixture
def made(monkeypatch):
    """The names of the long steps that have run."""
    names = []

    def spy(module, name):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *arguments: names.append(name) or function(*arguments))

    spy(linking, "link_corpus")
    spy(learning, "save_features")
    return names


@pytest.fixture
def fewer_facts(tmp_path):
    (path := tmp_path / "facts.tsv").write_text("\n".join((EXAMPLE / "facts.tsv").read_text().splitlines()[:-1]))
    return path


def test_a_change_of_one_fact_links_nothing_again(example_workdir, fewer_facts, learn, contents, made, tmp_path):
    learn(example_workdir, facts=fewer_facts)
    assert made == []
    assert contents(example_workdir) == contents(learn(tmp_path / "fresh", facts=fewer_facts).workdir)


def test_a_new_spelling_is_linked(example_workdir, learn, made, tmp_path):
    header, first, *others = (EXAMPLE / "entities.tsv").read_text().splitlines()
    id_, _, *rest = first.split("\t")
    (entities := tmp_path / "entities.tsv").write_text(
        "\n".join([header, "\t".join([id_, "Zed Quill", *rest]), *others])
    )
    learn(example_workdir, entities=entities)
    assert made == ["link_corpus", "save_features"]


def test_other_candidates_get_their_own_features(example_workdir, learn, made):
    learn(example_workdir, signatures="runs=PLACE:PLACE")
    assert made == ["save_features"]


def test_a_damaged_result_is_not_taken_over(example_workdir, fewer_facts, learn, made):
    (shard,) = example_workdir.glob("cache/mentions-*/000000.parquet")
    shard.write_bytes(b"damaged")
    learn(example_workdir, facts=fewer_facts)
    assert made == ["link_corpus"]
