"""Choose among the KB's entities that share a name, by what else the document names or says."""

from dataclasses import replace

import numpy as np

from kb.knowledge import KnowledgeBase
from pipeline.data.arrays import find
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import GROUP, NAME, Lexicon
from pipeline.link.referents import Mention

_MIX = np.uint64(0xC2B2AE3D27D4EB4F)
_MAX_NAMESAKES = 30  # of a name's entities, the best known that are weighed
_NEXT_NAME, _SAME_TYPE = 100, 0.5  # their weights beside one other sign


def with_signs(lexicon: Lexicon, kb: KnowledgeBase) -> Lexicon:
    """A sign of an entity is another that a fact joins it to, or a word in brackets after its name."""
    shared = np.zeros(len(kb.entities), bool)
    for keys, entity in ((lexicon.keys, lexicon.entity), (lexicon.core_key, lexicon.core_entity)):
        repeats = np.flatnonzero(keys[1:] == keys[:-1])
        shared[entity[repeats]] = shared[entity[repeats + 1]] = True
    shared[lexicon.short_entity.astype(np.int64)] = True
    head, tail = (kb.facts[side].to_numpy() for side in ("head", "tail"))
    signs = [_sign(own[shared[own]], other[shared[own]]) for own, other in ((head, tail), (tail, head))]
    words = kb.entities["name"][shared].str.extract(r"\(([^()]*)\)$")[0].str.findall(r"[^\W_]{4,}").explode().dropna()
    signs.append(_sign(words.index.to_numpy(), name_keys(words.tolist())[0]))
    return replace(lexicon, signs=np.unique(np.concatenate(signs)))


def settle_namesakes(mentions: list[Mention], word_keys: np.ndarray, lexicon: Lexicon) -> None:
    """For one document's mentions and words. A name that stays in doubt keeps `is_ambiguous`.

    An entity with far more facts than its namesakes loses only to the very next name, as in "London, Ontario".
    """
    doubtful = [place for place, mention in enumerate(mentions) if len(mention.options) > 1 and mention.type != GROUP]
    if not doubtful or not len(lexicon.signs):
        return
    sure = [mention.options[0] for mention in mentions if mention.options and not mention.is_ambiguous]
    context = np.unique(np.append(np.array(sure, np.uint64), word_keys))
    in_document: dict[int, int] = {}
    for place in doubtful:
        mention, options = mentions[place], mentions[place].options[:_MAX_NAMESAKES]
        following = mentions[place + 1].options[:1] if mention.before_comma and place + 1 < len(mentions) else []
        weights = [_NEXT_NAME * float(count_signs(option, np.array(following), lexicon)) for option in options]
        for at, option in enumerate(options if mention.is_ambiguous else ()):
            if option not in in_document:
                in_document[option] = count_signs(option, context, lexicon)
            weights[at] += in_document[option] + _SAME_TYPE * (lexicon.entity_type[option] == mention.ner)
        if max(weights) > 0 and weights.count(max(weights)) == 1:
            chosen = options[weights.index(max(weights))]
            mention.options, mention.is_ambiguous = [chosen], False
            mention.type = mention.type if (kind := int(lexicon.entity_type[chosen])) == NAME else kind


def count_signs(entity: int, context: np.ndarray, lexicon: Lexicon) -> int:
    """How many of these entities and keys of words are signs of the entity."""
    return int((find(lexicon.signs, _sign(np.array([entity]), context)) >= 0).sum()) if len(context) else 0


def _sign(entity: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (entity.astype(np.uint64) + np.uint64(1)) * _MIX + other.astype(np.uint64)
