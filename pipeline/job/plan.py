"""The stages of each workflow, and what the result of each depends on."""

from typing import NamedTuple


class Stage(NamedTuple):
    function: str  # module:name of a `function(job, out)` that fills the folder `out`; imported only if it runs
    needs: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()  # settings, or "decisions"


_TEXT = {
    "text": Stage("pipeline.text.stage:read_text", (), ("corpus", "columns")),
    "tokens": Stage("pipeline.annotate.stage:annotate_text", ("text",), ("spacy_model",)),
    "mentions": Stage("pipeline.link.stage:link_mentions", ("kb", "tokens")),
}
_EXTRACTIONS = {"extractions": Stage("pipeline.extract.stage:extract_corpus", ("model",))}

FROM_FACTS = {
    "kb": Stage("pipeline.label.stage:load_kb", (), ("facts", "entities", "columns", "relation", "hidden_share")),
    **_TEXT,
    "matches": Stage("pipeline.label.stage:match_facts", ("mentions",), ("signatures",)),
    "features": Stage("pipeline.learn.stage:featurise", ("matches",), ("system",)),
    "ranking": Stage("pipeline.learn.stage:rank_passages", ("features",)),
    "feedback": Stage("pipeline.learn.stage:feed_back", ("ranking",), ("feedback_threshold",)),
    "model": Stage("pipeline.learn.stage:train_extractor", ("feedback",), ("decisions",)),
    **_EXTRACTIONS,
}

FROM_SEEDS = {
    "kb": Stage("pipeline.seeds.stage:load_seeds", (), ("seeds", "columns", "relation")),
    **_TEXT,
    "model": Stage("pipeline.seeds.stage:learn_from_seeds", ("mentions",), ("system", "decisions")),
    **_EXTRACTIONS,
}
