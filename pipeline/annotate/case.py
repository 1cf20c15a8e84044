"""Restore the case of passages that are wholly in capitals or in lower case, in which spaCy's models find few names.

Such a passage is first tagged in lower case. Its names are the words that the rest of its document capitalises, those
that the pipeline half takes for names even so, and those that it does not know.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.util import minibatch

from pipeline.annotate.components import other_than_networks
from pipeline.annotate.passages import BULLET
from pipeline.annotate.vocabulary import Vocabulary, read_vocabulary

_MIN_WORDS = 3  # "IBM PC" is in its proper case
_HEADLINE_WORDS = range(5, 30)
_MIN_LOWER_SHARE = 0.2  # of a document. Less than that is a caption or a fragment, in its proper case
_WORD = re.compile(r"[^\W\d_]{2,}")
_INSIDE_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d_]+")
_PROPER = re.compile(r"NNPS?|NE|.*\bPROPN\b.*")  # tags, in the schemes of several languages
_PROPER_OR_NOUN = re.compile(r"NN|NE|.*\b(?:PROPN|NOUN)\b.*")
_NOUNS_HAVE_CAPITALS = {"de", "lb"}
_NOT_NAMES = {"", "DATE", "TIME", "CARDINAL", "ORDINAL", "MONEY", "PERCENT", "QUANTITY"}
# The chance of a proper noun from which a word is a name. Without its capital, a name is given little chance.
_LIKELY = 0.07
_LIKELY_IF_DOUBTED = 0.5  # a stop word, a verb or a unit ("15 mln dlrs")
_LIKELY_IF_HINTED = 0.007  # a rare word, a noun beside a name, or a word in an entity
_LIKELY_IF_UNKNOWN = 0.0005
_THROUGHOUT = 0.4  # a word that is a name this often in a document is one everywhere in it


class _Word(NamedTuple):
    start: int
    text: str  # in lower case
    is_stop: bool
    is_name: bool


def restore_case(documents: list[list[str]], nlp: Language) -> Iterator[list[str]]:
    """Each document's passages, with their lengths as before. One document has no bearing on another."""
    uncased = [_uncased(passages, nlp.Defaults.stop_words) for passages in documents]
    tagged = _tag([passages[n] for passages, numbers in zip(documents, uncased, strict=True) for n in numbers], nlp)
    for passages, numbers in zip(documents, uncased, strict=True):
        words = dict(zip(numbers, islice(tagged, len(numbers)), strict=True))
        yield _restore_document(passages, words, nlp) if words else passages


def _uncased(passages: list[str], stop_words: Set[str]) -> list[int]:
    """The numbers of the passages whose case says nothing."""
    upper = [n for n, passage in enumerate(passages) if passage.isupper() or _is_headline(passage, stop_words)]
    lower = [n for n, passage in enumerate(passages) if passage.islower() and not BULLET.match(passage)]
    # A sentence that opens with a number needs no capital, so it does not show a habit.
    habitual = sum(len(passages[n]) for n in lower if len(lower) > 1 or not passages[n][0].isdigit())
    if not habitual or habitual < _MIN_LOWER_SHARE * sum(map(len, passages)):
        lower = []
    return [n for n in sorted({*upper, *lower}) if len(_WORD.findall(passages[n])) >= _MIN_WORDS]


def _is_headline(passage: str, stop_words: Set[str]) -> bool:
    """Whether Even The Small Words Have Capitals."""
    words = passage.split(maxsplit=_HEADLINE_WORDS.stop)
    if len(words) not in _HEADLINE_WORDS or any(word[0].islower() for word in words):
        return False
    return any(word.istitle() and 1 < len(word) < 5 and word.lower() in stop_words for word in words[1:])


def _lower(passage: str) -> str:
    return passage.replace("İ", "I").lower()  # the only letter that is longer in lower case


def _tag(passages: list[str], nlp: Language) -> Iterator[list[_Word]]:
    vocabulary = read_vocabulary(Path(nlp.path or ""))
    for batch in minibatch(passages, 64):
        texts = [" ".join(_lower(passage).split()) for passage in batch]
        docs = list(nlp.pipe(texts, disable=["parser", *other_than_networks(nlp)]))
        for passage, doc, chances in zip(batch, docs, _proper_noun_chances(docs, nlp), strict=True):
            visible = [letter.start() for letter in re.finditer(r"\S", passage)]
            starts = np.cumsum([0, *map(len, doc)])[:-1].tolist()
            names = _are_names(doc, chances, vocabulary)
            yield [_Word(visible[n], t.text, t.is_stop, name) for n, t, name in zip(starts, doc, names, strict=True)]


def _proper_noun_chances(docs: list[Doc], nlp: Language) -> list[np.ndarray]:
    taggers: list[Any] = [component for name, component in nlp.pipeline if name in ("tagger", "morphologizer")]
    pattern = _PROPER_OR_NOUN if nlp.lang in _NOUNS_HAVE_CAPITALS else _PROPER
    for tagger in taggers:
        if any(proper := [bool(pattern.fullmatch(label)) for label in tagger.labels]):
            # Older taggers give probabilities, and newer ones their logarithms.
            scores = [s if s.min() >= 0 else softmax(s, axis=1) for s in tagger.model.predict(docs)]
            return [chances[:, proper].sum(axis=1) for chances in scores]
    return [np.zeros(len(doc)) for doc in docs]


def _are_names(doc: Doc, chances: np.ndarray, vocabulary: Vocabulary) -> list[bool]:
    def is_name(token: Token, beside_name: bool) -> bool:
        word, chance = token.text, chances[token.i]
        if token.is_stop:
            return chance > _LIKELY_IF_DOUBTED or (word == "i" and token.tag_ == "PRP")
        if not word[0].isalpha():
            return False
        if vocabulary.has_inner_capital(word):
            return True
        before = doc[max(token.i - 2, 0) : token.i]
        is_unit = any(t.like_num and (t.i == token.i - 1 or vocabulary.is_unknown(t.nbor().text)) for t in before)
        is_verb = token.tag_.startswith("V") and not vocabulary.is_rare(word)
        if is_unit or is_verb:
            return chance > _LIKELY_IF_DOUBTED
        is_false_plural = token.tag_ == "NNS" and vocabulary.has_no_singular(word)  # "leeds"
        if is_false_plural or (vocabulary.is_unknown(word) and chance > _LIKELY_IF_UNKNOWN):
            return True
        extends_name = beside_name and token.tag_.startswith("N")  # "Corvane steel"
        hinted = extends_name or token.ent_type_ not in _NOT_NAMES or vocabulary.is_rare(word)
        return chance > (_LIKELY_IF_HINTED if hinted else _LIKELY)

    alone = [False, *(is_name(token, False) for token in doc), False]
    return [alone[token.i + 1] or is_name(token, alone[token.i] or alone[token.i + 2]) for token in doc]


def _restore_document(passages: list[str], tagged: dict[int, list[_Word]], nlp: Language) -> list[str]:
    vocabulary = read_vocabulary(Path(nlp.path or ""))
    written = _spellings([passage for n, passage in enumerate(passages) if n not in tagged and not passage.isupper()])
    total = Counter(word.text for words in tagged.values() for word in words)
    as_name = Counter(word.text for words in tagged.values() for word in words if word.is_name)

    def spell(word: _Word, passage: str) -> str:
        given = passage[word.start : word.start + len(word.text)]
        if given[1:] != word.text[1:] and not passage.isupper():  # a headline's "YouTube" or "NATO"
            return given
        if word.text in written and not word.is_stop:
            return written[word.text]
        is_name = word.is_name if word.is_stop else as_name[word.text] >= _THROUGHOUT * total[word.text]
        return vocabulary.as_name(word.text) if is_name else word.text

    restored = list(passages)
    for number, words in tagged.items():
        passage = passages[number]
        letters = list(_lower(passage))
        for word, spelling in zip(words, _open_sentences([spell(word, passage) for word in words], nlp), strict=True):
            if len(spelling) == len(word.text):  # "ß" has no capital of its length
                letters[word.start : word.start + len(spelling)] = spelling
        restored[number] = "".join(letters)
    return restored


def _open_sentences(words: list[str], nlp: Language) -> Iterator[str]:
    """The words, with a capital for the first of each sentence."""
    abbreviations = getattr(nlp.tokenizer, "rules", None) or {}  # "Inc."
    opens, previous = True, ""
    for word in words:
        if word[0].isalnum():
            word = word[0].upper() + word[1:] if opens else word
            opens, previous = False, word
        elif word in (".", "!", "?"):
            opens = previous + word not in abbreviations
        yield word


def _spellings(passages: list[str]) -> dict[str, str]:
    """How these passages mostly write each word, where it does not open a sentence."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for passage in passages:
        for word in _INSIDE_SENTENCE.findall(passage):
            forms[word.lower()][word] += 1
    return {word: counts.most_common(1)[0][0] for word, counts in forms.items()}
