"""What English words tell of a person: whether to say "he" or "she", and that a relative is someone else."""

from dataclasses import replace

import numpy as np

from pipeline.data.arrays import find
from pipeline.data.tokens import SUBJECTS, Tokens
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import Lexicon

PRONOUNS = {
    **dict.fromkeys(("he", "him", "his"), "he"),
    **dict.fromkeys(("she", "her"), "she"),
    **dict.fromkeys(("it", "its"), "it"),
}
_TITLES = {
    **dict.fromkeys(("mr", "mr.", "sir", "lord"), "he"),
    **dict.fromkeys(("mrs", "mrs.", "ms", "ms.", "miss", "lady", "dame", "madame"), "she"),
}
RELATIVES = {
    **dict.fromkeys(("husband", "father", "son", "brother", "uncle", "nephew", "grandfather", "grandson"), "he"),
    **dict.fromkeys(("wife", "widow", "mother", "daughter", "sister", "aunt", "niece", "grandmother"), "she"),
    **dict.fromkeys(("cousin", "friend", "child", "colleague", "teacher", "pupil", "successor", "predecessor"), ""),
}


def with_forenames(lexicon: Lexicon) -> Lexicon:
    """Faker's lists of English forenames, less those that both have."""
    from faker.providers.person.en import Provider

    men, women = (name_keys(list(names))[0] for names in (Provider.first_names_male, Provider.first_names_female))
    return replace(lexicon, male_names=np.setdiff1d(men, women), female_names=np.setdiff1d(women, men))


def genders(tokens: Tokens, word_keys: np.ndarray, first: np.ndarray, lexicon: Lexicon) -> tuple[list[str], list[str]]:
    """For the names that start at these tokens: what a title such as "Mrs" shows, and what a forename suggests."""
    title = tokens.lower.map(lambda word: _TITLES.get(word, ""), object)
    follows_word = tokens.sentence[first - 1] == tokens.sentence[first]
    shown = np.where(title[first] != "", title[first], np.where(follows_word, title[first - 1], ""))
    listed = [find(names, word_keys[first]) >= 0 for names in (lexicon.male_names, lexicon.female_names)]
    return shown.tolist(), np.select(listed, ["he", "she"], "").tolist()


def relatives(tokens: Tokens) -> np.ndarray:
    """Which tokens are subjects such as "wife" in "His wife died"."""
    is_possessed = np.bincount(tokens.head[tokens.dep.isin({"poss"})], minlength=len(tokens)) > 0
    return tokens.lower.isin(RELATIVES) & tokens.dep.isin(SUBJECTS) & is_possessed
