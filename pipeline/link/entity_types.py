"""Infer the type of each KB entity from how NER labels the entities that play the same role."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from kb.knowledge import KnowledgeBase
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import MAIN_TYPES, NAME, NER_TYPES, ORG, PERSON, PLACE, Lexicon
from pipeline.link.survey import LOWER_CASE, Survey
from pipeline.link.type_features import FIRST_WORD, LAST_WORD, learn_odds, word_features

_MAJORITY = 0.5
_DECLARED = 100  # a type in the entities table weighs as much as this many facts or votes
_SHARED_ENTITIES = 0.2  # of the smaller of two roles that NER does not know, for them to be one type
_FULL_NAMES = 0.8  # of the KB's people: with fewer, a single word may be a whole name
USUAL_TYPES = {
    **dict.fromkeys(("person", "per", "people", "human"), PERSON),
    **dict.fromkeys(("org", "organisation", "organization", "company", "firm"), ORG),
    **dict.fromkeys(("place", "loc", "location", "gpe", "city", "town", "country"), PLACE),
}


def infer_types(kb: KnowledgeBase, lexicon: Lexicon, survey: Survey) -> Lexicon:
    """A role is a type in the entities table or, for entities without one, a side of a relation.

    A role that NER does not recognise becomes a type of its own, whose names are matched in any letter case.
    """
    cells = np.ones(len(survey.votes), np.float32), tuple(survey.votes.T)
    votes = sparse.coo_array(cells, shape=(len(kb.entities), LOWER_CASE + 1)).toarray()
    votes = _without_doubtful_people(votes, kb)
    roles, names, declared = _roles(kb)
    played = roles.sign()
    shares, seen, unknown = _role_types(played, votes, names, declared)

    # The more facts put an entity in a role, the more votes of its own it takes to overrule the role's type.
    weights = roles @ sparse.diags_array(~unknown * np.minimum(seen, 1), dtype=float)
    degree = weights.sum(axis=1)[:, None]
    prior = (weights @ shares + 1e-3) / (degree + 1e-3)
    votes[:, NAME] = 0
    odds = prior ** (1 + np.log1p(degree) / 2) * (votes[:, :LOWER_CASE] + 0.5)
    entity_type = np.where(odds.max(axis=1) > odds.min(axis=1), odds.argmax(axis=1), NAME)

    types = list(NER_TYPES)
    for group in _merge(played, np.flatnonzero(unknown)):
        members = roles[:, group].sum(axis=1) > degree[:, 0]
        entity_type[members] = len(types)
        types.append(names[group[0]] if names[group[0]] not in types else f"{names[group[0]]}*")
    typed = replace(lexicon, entity_type=entity_type.astype(np.int16), types=np.array(types))
    return _learn_words(kb, typed, survey)


def _without_doubtful_people(votes: np.ndarray, kb: KnowledgeBase) -> np.ndarray:
    """NER takes many a lone word for a person. Where most of the KB's people have full names, that says nothing."""
    is_one_word = ~kb.entities["name"].str.contains("[ _]").to_numpy(bool)
    seems_person = votes[:, PERSON] > 0
    if (seems_person & is_one_word).sum() >= (seems_person & ~is_one_word).sum():
        return votes
    doubtful, votes = is_one_word & (kb.entities["type"] == "").to_numpy(bool), votes.copy()
    votes[doubtful, NAME] += votes[doubtful, PERSON]
    votes[doubtful, PERSON] = 0
    return votes


def _role_types(
    played: sparse.csc_array, votes: np.ndarray, names: list[str], declared: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each role: its share of each NER type, how many of its entities got votes, and whether it is new to NER."""
    shares = played.T @ (votes / np.maximum(votes.sum(axis=1, keepdims=True), 1))
    seen = shares.sum(axis=1)
    mostly_lower_case = shares[:, LOWER_CASE] > _MAJORITY * seen
    ner_disagrees = shares[:, :NAME].max(axis=1) < _MAJORITY * seen
    unknown = mostly_lower_case | (declared & ner_disagrees)
    shares[:, NAME:] = 0.01
    # A declared type that says what it is needs no votes, which a small corpus may not have.
    for role in np.flatnonzero(declared):
        if (kind := USUAL_TYPES.get(names[role].lower())) is not None:
            unknown[role], seen[role], shares[role, kind] = False, 1, _DECLARED * (seen[role] + 1)
    return shares[:, :LOWER_CASE] / shares[:, :LOWER_CASE].sum(axis=1, keepdims=True), seen, unknown


def _roles(kb: KnowledgeBase) -> tuple[sparse.csc_array, list[str], np.ndarray]:
    """How often each entity plays each role, the roles' names, and which of them the user declared."""
    codes, declared = pd.factorize(kb.entities["type"].where(kb.entities["type"] != ""), sort=True)
    relation = kb.facts["relation"].cat.codes.to_numpy(np.int64)
    entity = np.concatenate([kb.facts["head"], kb.facts["tail"]])
    role = len(declared) + np.concatenate([2 * relation, 2 * relation + 1])
    untyped, typed = codes[entity] < 0, np.flatnonzero(codes >= 0)
    cells = np.concatenate([entity[untyped], typed]), np.concatenate([role[untyped], codes[typed]])
    counts = np.concatenate([np.ones(untyped.sum()), np.full(len(typed), _DECLARED)])
    names = [*declared, *(f"{name}.{side}" for name in kb.relations for side in ("head", "tail"))]
    matrix = sparse.coo_array((counts, cells), shape=(len(codes), len(names))).tocsc()
    return matrix, names, np.arange(len(names)) < len(declared)


def _merge(played: sparse.csc_array, roles: np.ndarray) -> list[np.ndarray]:
    """Group the roles that largely share their entities."""
    if not len(roles):
        return []
    shared = (played[:, roles].T @ played[:, roles]).toarray()
    alike = shared > _SHARED_ENTITIES * np.minimum.outer(shared.diagonal(), shared.diagonal())
    count, groups = sparse.csgraph.connected_components(alike)
    return [roles[groups == group] for group in range(count)]


def _learn_words(kb: KnowledgeBase, lexicon: Lexicon, survey: Survey) -> Lexicon:
    names = kb.entities["name"].str.replace("_", " ")
    long = names.str.contains(" ", regex=False).to_numpy(bool)
    chosen = long & (lexicon.entity_type < MAIN_TYPES)
    ends = [
        word_features(name_keys(names[chosen].str.replace(cut, "", regex=True))[0], position)
        for position, cut in ((FIRST_WORD, " .*"), (LAST_WORD, ".* "))
    ]
    kinds = np.concatenate([survey.feature_types, *[lexicon.entity_type[chosen]] * 2])
    feature_keys, feature_odds = learn_odds(np.concatenate([survey.features, *ends]), kinds)
    lead = pd.Series(survey.lower_case_lead).groupby(survey.words).sum()
    people = lexicon.entity_type == PERSON
    return replace(
        lexicon,
        feature_keys=feature_keys,
        feature_odds=feature_odds,
        common_words=lead.index[lead > 0].to_numpy(np.uint64),
        people_have_surnames=np.array(long[people].sum() >= _FULL_NAMES * people.sum() > 0),
    )
