"""Tell which texts are in another language than the spaCy pipeline's.

That takes evidence: another script, or another language's stop words. A list of products has neither, and is read.
"""

import runpy
import unicodedata
from collections import Counter
from collections.abc import Set
from functools import cache
from pathlib import Path

import spacy.lang

_PUNCTUATION = ".,;:!?\"'()[]“”„‘’«»¿¡"
_PLAINLY_OWN = 0.16  # the share of a text's characters that lie in stop words. Running text has about 0.25
_SOME = 0.06  # the same share, for a language that much of the text is in
_MIN_STOP_WORDS = 5  # distinct ones. "Jan van der Berg met Piet de Vries" has four Dutch ones
_OUTNUMBERS = 4


def are_foreign(texts: list[str], stop_words: Set[str], min_words: int) -> list[bool]:
    """A text too short to tell counts as foreign if it leans to the language of the texts as a whole.

    That takes `min_words` in all.
    """
    if not stop_words:  # a pipeline for many languages
        return [False] * len(texts)
    own = frozenset(stop_words)
    shares = [_quick_share(text, own) for text in texts]
    doubtful = {row: _words(texts[row]) for row, share in enumerate(shares) if share < _PLAINLY_OWN}
    together = Counter[str]()
    if sum(len(texts[row]) for row in doubtful) > 0.8 * sum(map(len, texts)):
        for words in doubtful.values():
            together.update(words)
    prevailing = _other_language(together, own) if together.total() >= min_words else frozenset()
    theirs, ours = prevailing - own, own - prevailing

    def is_foreign(text: str, words: Counter[str]) -> bool:
        if _share(words, own) < _SOME and _in_other_script(text, own):
            return True
        return _count(words, theirs) > _count(words, ours) or bool(_other_language(words, own))

    return [row in doubtful and is_foreign(text, doubtful[row]) for row, text in enumerate(texts)]


def _quick_share(text: str, own: frozenset[str]) -> float:
    """A lower bound on `_share`, which settles nearly all running text."""
    words = text.split()
    return sum(map(len, filter(own.__contains__, words))) / max(sum(map(len, words)), 1)


def _words(text: str) -> Counter[str]:
    """Words keep their capitals, so those of a name, as in "Die Hard", are no stop words."""
    return Counter(word.strip(_PUNCTUATION) for word in (text.lower() if text.isupper() else text).split())


def _other_language(words: Counter[str], own: frozenset[str]) -> frozenset[str]:
    """The stop words of the other language that these words are in. Empty if there is none."""
    present = set(words)
    if _share(words, own) >= _PLAINLY_OWN or len(present - own) < _MIN_STOP_WORDS:
        return frozenset()
    other = max(_stop_lists(), key=lambda stop_words: len((present & stop_words) - own))
    theirs, ours = (present & other) - own, (present & own) - other
    is_plain = len(theirs) >= _MIN_STOP_WORDS and _share(words, theirs) >= _SOME
    return other if is_plain and _count(words, theirs) > _OUTNUMBERS * _count(words, ours) else frozenset()


def _count(words: Counter[str], wanted: Set[str]) -> int:
    return sum(count for word, count in words.items() if word in wanted)


def _share(words: Counter[str], wanted: Set[str]) -> float:
    total = sum(len(word) * count for word, count in words.items())
    return sum(len(word) * count for word, count in words.items() if word in wanted) / max(total, 1)


@cache
def _stop_lists() -> list[frozenset[str]]:
    """spaCy's lists, read from their files: importing each language would take seconds. Single letters say nothing."""
    files = sorted(Path(spacy.lang.__file__).parent.glob("*/stop_words.py"))
    lists = (runpy.run_path(str(file))["STOP_WORDS"] for file in files)
    return [frozenset(word for word in words if len(word) > 1 and word.isalpha()) for words in lists]


def _in_other_script(text: str, own: frozenset[str]) -> bool:
    letters = _letters_by_script(text)
    return sum(letters[script] for script in _scripts(own)) < letters.total() / 2


@cache
def _scripts(stop_words: frozenset[str]) -> set[str]:
    letters = _letters_by_script("".join(stop_words))
    return {script for script, count in letters.items() if count > letters.total() / 10}


def _letters_by_script(text: str) -> Counter[str]:
    """A letter's Unicode name starts with its script. Japanese mixes three, which count as one."""
    letters = Counter[str]()
    for letter, count in Counter(text).items():
        if letter.isalpha():
            script = unicodedata.name(letter, "").partition(" ")[0]
            letters["CJK" if script.startswith(("HIRAGANA", "KATAKANA")) else script] += count
    return letters
