"""Fixtures that take a few sentences through annotation and linking, with no workdir."""

import pandas as pd
import pytest

from kb.readers.build import build_knowledge
from pipeline.annotate.parse import annotate, load
from pipeline.annotate.spacy_pipeline import DEFAULT_PIPELINE, locate
from pipeline.annotate.tokens import Tokens, write_columns
from pipeline.label.candidates import Shard
from pipeline.link.lexicon import untyped_lexicon
from pipeline.link.link import link
from pipeline.link.survey import survey_shard
from pipeline.link.typing import infer_types
from pipeline.text.documents import Document


@pytest.fixture(scope="session")
def nlp():
    return load(locate(DEFAULT_PIPELINE))


@pytest.fixture(scope="session")
def shard_of(nlp, tmp_path_factory):
    """The shard and the KB for texts or documents, and entities given as (id, name, type, aliases)."""

    def shard_of(texts, entities=()):
        documents = [text if isinstance(text, Document) else Document("d", text) for text in texts]
        rows = [*entities, ("x1", "Ysolde Quarrender", "PERSON", ""), ("x2", "Zennor Dredging", "ORG", "")]
        facts = pd.DataFrame({"head": ["x1"], "relation": ["runs"], "tail": ["x2"]})
        kb = build_knowledge(facts, pd.DataFrame(rows, columns=["id", "name", "type", "aliases"]))
        folder, spellings = tmp_path_factory.mktemp("shard"), untyped_lexicon(kb)
        write_columns(annotate(documents, nlp), folder / "tokens.parquet")
        spellings.save(folder / "spellings.npz")
        lexicon = infer_types(kb, spellings, survey_shard(folder / "tokens.parquet", folder / "spellings.npz"))
        tokens = Tokens.load(folder / "tokens.parquet")
        return Shard(tokens, link(documents, tokens, lexicon), tuple(lexicon.types.tolist())), kb

    return shard_of
