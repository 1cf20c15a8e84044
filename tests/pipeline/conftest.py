"""Fixtures that take a few sentences through annotation and linking, with no workdir."""

import pandas as pd
import pytest

from kb.readers.build import build_knowledge
from kb.readers.relations import read_relations
from pipeline.annotate.parse import annotate, load
from pipeline.annotate.spacy_pipeline import DEFAULT_PIPELINE, locate
from pipeline.data.documents import Document
from pipeline.data.shard import Shard
from pipeline.link.learning import learn_lexicon
from pipeline.link.link import link
from pipeline.link.survey import Survey


@pytest.fixture(scope="session")
def nlp():
    return load(locate(DEFAULT_PIPELINE))


@pytest.fixture(scope="session")
def shard_of(nlp):
    """The shard and the KB for texts or documents, and entities given as (id, name, type, aliases)."""

    def shard_of(texts, entities=(), facts=()):
        documents = [text if isinstance(text, Document) else Document("d", text) for text in texts]
        rows = [*entities, ("x1", "Ysolde Quarrender", "PERSON", ""), ("x2", "Zennor Dredging", "ORG", "")]
        facts = pd.DataFrame([("x1", "runs", "x2"), *facts], columns=["head", "relation", "tail"])
        kb = build_knowledge(facts, pd.DataFrame(rows, columns=["id", "name", "type", "aliases"]))
        tokens = annotate(documents, nlp)
        lexicon = learn_lexicon(kb, read_relations(""), lambda spellings: Survey.of(tokens, spellings))
        return Shard(tokens, link(documents, tokens, lexicon), lexicon.type_names), kb

    return shard_of
