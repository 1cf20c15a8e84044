"""Draft statements for a relation: from its name, and from the sentences that match its facts."""

from __future__ import annotations

import re

import numpy as np

from pipeline.data.candidates import Candidates
from pipeline.data.tokens import Tokens
from pipeline.features.featuriser import path_words

_PREPOSITIONS = {"of", "in", "at", "by", "to", "for", "from", "on", "with", "as", "into", "after", "under"}
_PLURAL_NOUNS = ("ers", "ors", "ions", "ents", "ities", "ren")  # endings that few verbs have
_PARTICIPLES = ("ed", "born", "known", "grown", "shown", "drawn", "tten", "made", "built")  # their endings
_LONGEST = 4  # words on a path
_FINITE = {"VBD", "VBZ", "VBP", "MD"}
_HELPERS = {"aux", "auxpass", "det", "prt"}


def from_name(relation: str) -> list[str]:
    """The likeliest reading first. A name alone does not show whether it is a verb or a noun, or which way it runs."""
    last_part = re.split(r"[/#:.]", relation.strip("/#:.<> "))[-1]
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", last_part).lower())
    if not words or any(character.isdigit() for character in last_part):
        return []  # a code, such as P19
    if len(words) > 1 and words[0] in ("is", "was", "has"):
        words = words[1:]
    prepositions = [place for place, word in enumerate(words) if place and word in _PREPOSITIONS]
    if words[-1] in _PREPOSITIONS:
        return _before_tail(words)
    if prepositions:  # what follows may only say what the tail is, as in "moored at port" and "pupil of school"
        short = _before_tail(words[: prepositions[0] + 1])
        is_verb = _is_past(words[0]) or _is_present(words[0])
        return short if is_verb else [*_as_noun(words)[:2], *short]
    if len(words) > 1 and _is_past(words[-1]):  # "port visited"
        verb = words[-1]
        return [f"{{head}} {verb} in {{tail}}.", f"{{head}} was {verb} in {{tail}}.", f"{{head}} {verb} {{tail}}."]
    is_bare_verb = len(words) == 1 and _is_present(words[0]) and not words[0].endswith(_PLURAL_NOUNS)
    if _is_past(words[0]) or is_bare_verb:
        return [f"{{head}} {' '.join(words)} {{tail}}.", *_as_noun(words)[:2]]
    return _as_noun(words)


def _before_tail(words: list[str]) -> list[str]:
    """The words end in a preposition."""
    phrase = " ".join(words)
    active = f"{{head}} {phrase} {{tail}}."
    if _is_past(words[0]):  # "hired by", "lived in"
        return [f"{{head}} was {phrase} {{tail}}.", active]
    if _is_present(words[0]):  # "works for"
        return [active]
    # "pupil of", "close to"
    return [f"{{head}} is {_with_article(phrase)} {{tail}}.", f"{{head}} is {phrase} {{tail}}."]


def _as_noun(words: list[str]) -> list[str]:
    phrase = " ".join(words)
    readings = [f"The {phrase} of {{head}} is {{tail}}.", f"The {phrase} of {{head}} is in {{tail}}."]
    if phrase.endswith(_PLURAL_NOUNS):
        return [f"{{tail}} is one of the {phrase} of {{head}}.", readings[1], f"{{head}} {phrase} {{tail}}."]
    return [
        *readings,
        f"{{head}} {phrase} {{tail}}." if _is_present(words[0]) else f"{{head}} is the {phrase} of {{tail}}.",
    ]


def _is_past(word: str) -> bool:
    return word.endswith(_PARTICIPLES) and not word.endswith("eed")


def _is_present(word: str) -> bool:
    return word.endswith("s") and not word.endswith("ss")


def _with_article(phrase: str) -> str:
    return f"an {phrase}" if phrase[0] in "aeiou" else f"a {phrase}"


def from_sentences(candidates: Candidates) -> list[str]:
    """For each candidate, the words on its path as a sentence of their own, or "" if they make none."""
    shard = candidates.shard
    in_mention = np.zeros(len(shard.tokens), bool)
    in_mention[shard.mentions.root] = True
    return [_word_path(shard.tokens, path, in_mention) for path in path_words(candidates)]


def _word_path(tokens: Tokens, path: list[int], in_mention: np.ndarray) -> str:
    inner = path[1:-1]
    if not 0 < len(inner) <= _LONGEST or in_mention[inner].any():
        return ""
    (start, first), (end, second) = sorted([(path[0], "{head}"), (path[-1], "{tail}")])
    if not all(start < token < end and tokens.word[token].isalpha() for token in inner):
        return ""
    helpers = [
        token for token in range(start + 1, end) if tokens.head[token] in inner and tokens.dep[token] in _HELPERS
    ]
    kept = sorted({*inner, *helpers})
    words, tags = " ".join(tokens.lower[token] for token in kept), [tokens.tag[token] for token in kept]
    if tokens.dep[start] == "poss":  # "her teacher Bo"
        return f"{second} is the {words} of {first}." if len(kept) == 1 else ""
    if _FINITE & set(tags):
        return f"{first} {words} {second}."
    if tags[-1].startswith("NN"):  # "Acme founder Bo"
        return f"{second} is a {words} of {first}." if len(kept) == 1 else ""
    verb = "was" if tags[0] == "VBN" else "is a" if tags[0] in ("NN", "NNP") else "is"
    return "" if tags[0] in ("TO", "VB") else f"{first} {verb} {words} {second}."
