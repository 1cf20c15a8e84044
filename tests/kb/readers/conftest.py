import pytest

from kb.readers.load import read_knowledge


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return write


@pytest.fixture
def triples():
    """Read a knowledge base, and give its facts by id or by name."""

    def triples(*sources, by="id", **settings):
        knowledge = read_knowledge(*map(str, sources), **settings)
        shown = knowledge.entities[by]
        return {(shown[h], relation, shown[t]) for h, relation, t in knowledge.facts.itertuples(index=False)}

    return triples
