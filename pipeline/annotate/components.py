"""Load a spaCy pipeline, without the components that cannot change what irmie reads of it."""

from functools import cache
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from thinc.api import use_ops

from kb.errors import IrmieError
from pipeline.annotate.encoder import speed_up

_NETWORKS = {"tok2vec", "transformer", "tagger", "morphologizer", "parser", "ner"}  # these read only the words
_LEMMATIZERS = {"lemmatizer", "trainable_lemmatizer"}
_CACHED_WORDS = 200_000  # the tokenizer never replaces one, and its usual 10,000 are used up within two shards


@cache
def load(folder: Path) -> Language:
    try:
        # NumPy's BLAS is twice as fast as the one that spaCy ships.
        with use_ops("numpy", use_blis=False):
            nlp = spacy.load(folder, exclude=_unneeded(folder))
    except (ValueError, OSError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        remedy = "If it has components of your own, install them as a package (`spacy package --code`)."
        raise IrmieError(f"spaCy cannot load this pipeline: {cause}", remedy, folder) from error
    if "parser" not in nlp.pipe_names:
        raise IrmieError("this spaCy pipeline has no dependency parser", "Choose another --spacy-model.", folder)
    speed_up(nlp)
    if isinstance(nlp.tokenizer, Tokenizer):
        nlp.tokenizer.max_cache_size = _CACHED_WORDS
    return nlp


def other_than_networks(nlp: Language) -> list[str]:
    return [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory not in _NETWORKS]


def _unneeded(folder: Path) -> list[str]:
    """irmie reads no lemma or morphology. But a ruler or a user's own component may, and then all of them run."""
    config = spacy.util.load_config(folder / "config.cfg")
    factories = {name: config["components"][name].get("factory") for name in config["nlp"]["pipeline"]}
    off = [name for name, factory in factories.items() if name in config["nlp"]["disabled"] or factory == "irmie"]
    others = {name: factory for name, factory in factories.items() if name not in off and factory not in _NETWORKS}

    def is_idle(name: str, factory: str) -> bool:
        if factory == "attribute_ruler":
            return all(map(_is_idle_rule, srsly.read_msgpack(folder / name / "patterns")))
        return factory in _LEMMATIZERS

    return [*off, *others] if all(map(is_idle, others, others.values(), strict=True)) else off


def _is_idle_rule(rule: dict[str, Any]) -> bool:
    """White space is no token here, so a rule for it never fires."""
    for_space = all(any(token.get("IS_SPACE") is True for token in pattern) for pattern in rule["patterns"])
    return for_space or {name.upper() for name in rule["attrs"]} <= {"POS", "MORPH", "LEMMA"}
