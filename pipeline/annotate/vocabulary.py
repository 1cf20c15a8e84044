"""The words that a spaCy pipeline knows, and how it has seen them capitalised."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from spacy.lookups import Lookups

_MIN_WORDS = 20_000  # in a smaller vocabulary, that a word is missing says nothing


class Vocabulary(NamedTuple):
    seen: frozenset[str]  # the words of the training text, in lower case
    dictionary: frozenset[str]  # the lemmatizer's
    capitalised: dict[str, str]  # "london": "London", "ibm": "IBM"

    def as_name(self, word: str) -> str:
        is_acronym = word.isascii() and not set(word) & set("aeiouy")
        return self.capitalised.get(word) or (word.upper() if is_acronym else word.title())

    def has_inner_capital(self, word: str) -> bool:
        """Like "YouTube", which is a name wherever it stands."""
        form = self.capitalised.get(word, "")
        return form.isalpha() and not (form.istitle() or form.isupper()) and word not in self.dictionary

    def is_rare(self, word: str) -> bool:
        return len(self.seen) >= _MIN_WORDS and word.isalpha() and word not in self.seen

    def is_unknown(self, word: str) -> bool:
        stems = word, word.removesuffix("s"), word.removesuffix("d"), word.removesuffix("ed")
        return self.is_rare(word) and self.dictionary.isdisjoint(stems)

    def has_no_singular(self, word: str) -> bool:
        singulars = word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"
        others = set(singulars) - {word}
        return self.is_rare(word) and word.endswith("s") and not (others & self.seen or others & self.dictionary)


@cache
def read_vocabulary(folder: Path) -> Vocabulary:
    """From the pipeline's files, because the vocabulary in memory grows with each text that is parsed."""
    strings = json.loads((folder / "vocab" / "strings.json").read_bytes())
    lemmas = Lookups().from_disk(folder / "lemmatizer" / "lookups").get_table("lemma_index", {})
    with_capitals = [word for word in strings if word != word.lower()]
    best_last = sorted(with_capitals, key=lambda word: (word.istitle(), not word.isupper(), word))
    capitalised = {word.lower(): word for word in best_last}
    return Vocabulary(frozenset(map(str.lower, strings)), frozenset().union(*lemmas.values()), capitalised)
