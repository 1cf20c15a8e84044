"""A sentence as a graph of roles, in which different wordings of one statement get the same paths.

"A hired B", "B, who was hired by A" and "A's hiring of B" all lead from the verb or noun to A by `subj` and to B
by `obj`. A preposition becomes the role of its object. Words that stand for one thing are joined by links without a
role: appositions, conjuncts, pronouns, repeated names.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.data.shard import Shard
from pipeline.data.tokens import SUBJECTS

SAME, SUBJECT, OBJECT = range(3)
_ROLES = {"nsubj": "subj", "poss": "subj", "by": "subj", "nsubjpass": "obj", "nsubj:pass": "obj", "dobj": "obj"}
_ROLES |= {"of": "obj", "nmod": "compound"}
_AMOUNTS = {"DATE", "MONEY", "CARDINAL", "PERCENT"}
_CLIMB = 6  # governors searched for a subject
# What a link costs. A route takes the cheapest links, so it goes through subjects and objects where it can.
_WITHIN_NAME, _SAME_THING, _PRONOUN = 0.01, 0.1, 0.3
_ARGUMENT, _IMPLIED_ARGUMENT, _OTHER, _CLAUSE = 0.8, 0.85, 1.0, 1.5


class Links(NamedTuple):
    source: np.ndarray
    target: np.ndarray
    step: np.ndarray  # 2 · role, plus 1 if the link rises to the governor; 0 for SAME
    cost: np.ndarray


def _link(source: np.ndarray, target: np.ndarray, step: np.ndarray | int, cost: np.ndarray | float) -> Links:
    return Links(*np.broadcast_arrays(source, target, step, cost))


def _both_ways(governor: np.ndarray, word: np.ndarray, role: np.ndarray | int, cost: np.ndarray | float) -> list[Links]:
    return [_link(governor, word, 2 * role, cost), _link(word, governor, 2 * role + (role != SAME), cost)]


@dataclass(frozen=True, eq=False)
class RoleGraph:
    shard: Shard

    @cached_property
    def amount(self) -> np.ndarray:
        """Which tokens are dates or numbers."""
        return self.shard.tokens.entity.isin(_AMOUNTS) | self.shard.tokens.word.map(lambda word: word[0].isdigit())

    @cached_property
    def name(self) -> np.ndarray:
        """Which tokens are in names. Mentions would not do: a sentence with a marked pair has just two."""
        tokens = self.shard.tokens
        proper = tokens.tag.isin({"NNP", "NNPS", "PROPN"}) | (~tokens.entity.isin({"", "ORDINAL"}) & ~self.amount)
        return proper & tokens.word.map(lambda word: word[0].isupper())

    @cached_property
    def begins_name(self) -> np.ndarray:
        return self.name & ~(np.roll(self.name, 1) & (np.diff(self.shard.tokens.sentence, prepend=-1) == 0))

    @cached_property
    def verb(self) -> np.ndarray:
        return self.shard.tokens.tag.map(lambda tag: tag.startswith("V"))

    @cached_property
    def _has_preposition(self) -> np.ndarray:
        tokens = self.shard.tokens
        return tokens.dep.isin({"pobj", "pcomp"}) & tokens.dep.isin({"prep", "agent", "dative"})[tokens.head]

    @cached_property
    def roles(self) -> tuple[np.ndarray, list[str]]:
        """Each token's role, as a code, and the names of the codes."""
        tokens = self.shard.tokens
        labels = ["", "subj", "obj", *(_ROLES.get(name, name) for name in (*tokens.dep.values, *tokens.lower.values))]
        codes, names = pd.factorize(np.array(labels, object))
        preposition = len(tokens.dep.values) + tokens.word.codes[tokens.head]
        return codes[3 + np.where(self._has_preposition, preposition, tokens.dep.codes)], list(names)

    @cached_property
    def links(self) -> Links:
        """Sorted by source."""
        parts = [*self._dependencies(), *self._implied_roles(), *self._repeated_names()]
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        return Links(*(column[order] for column in columns))

    def _dependencies(self) -> Iterator[Links]:
        tokens, role = self.shard.tokens, self.roles[0]
        head, dep, own = tokens.head, tokens.dep, np.arange(len(tokens))
        parsed = governor = np.where(self._has_preposition, head[head], head)
        # The parser hangs a phrase on the nearest date or name, where it belongs to the verb or noun above.
        loose = self._has_preposition | (dep.isin({"appos", "conj", "npadvmod"}) & ~self.amount)
        verbal = self._has_preposition & tokens.lower.isin({"by", "as"})[head]
        for _ in range(3):
            misplaced = (loose & self.amount[governor]) | (verbal & self.name[governor])
            governor = np.where(misplaced, parsed[governor], governor)
        is_name_part = dep.isin({"compound", "nmod"}) & self.name & self.name[head]
        same = (dep.isin({"appos"}) | is_name_part) & (governor == head)
        listed = dep.isin({"conj"}) & ~self.verb & (governor == head)
        plain = (head != own) & ~same & ~listed & ~dep.isin({"punct"})
        plain[head[self._has_preposition]] &= self.verb[head[self._has_preposition]]
        cost = np.select([role <= OBJECT, dep.isin({"acl", "relcl"})], [_ARGUMENT, _CLAUSE], _OTHER)
        yield from _both_ways(governor[plain], own[plain], role[plain], cost[plain])
        yield from _both_ways(head[same], own[same], SAME, _SAME_THING)
        # A conjunct has its governor's roles, but not the reverse.
        yield _link(head[listed], own[listed], SAME, _SAME_THING)
        yield _link(own[listed], head[listed], 2 * role[listed] + 1, _OTHER)
        twin = self.verb & dep.isin({"conj"}) & self.verb[head] & (head >= own - 2)  # "built and sold A"
        shared = plain & twin[governor] & (self._has_preposition | dep.isin({"dobj"}))
        yield from _both_ways(head[governor[shared]], own[shared], role[shared], _OTHER)

    def _implied_roles(self) -> Iterator[Links]:
        tokens = self.shard.tokens
        head, dep, own = tokens.head, tokens.dep, np.arange(len(tokens))

        def governs(dependants: np.ndarray) -> np.ndarray:
            return np.bincount(head[dependants], minlength=len(own)) > 0

        subject, subjects = np.full(len(own), -1), np.flatnonzero(dep.isin(SUBJECTS))[::-1]
        subject[head[subjects]] = subjects
        implied = np.where((subject < 0) & dep.isin({"acl", "relcl"}), head, subject)
        clause, root = own, own
        for _ in range(_CLIMB):
            implied, root = np.where(implied < 0, implied[head], implied), head[root]
            clause = np.where(dep.isin({"relcl"})[clause], clause, head[clause])
        perfect = dep.isin({"aux"}) & tokens.lower.isin({"has", "have", "had", "having"})
        active = governs(dep.isin({"dobj"}) | perfect)
        passive = (tokens.tag.isin({"VBN"}) & ~active) | governs(dep.isin({"auxpass", "agent"}))
        # A verb with no subject of its own takes one from above: "Acme, founded in 1990, agreed to sell".
        bare = self.verb & (subject < 0) & (implied >= 0)
        bare &= dep.isin({"xcomp", "conj", "advcl", "pcomp", "acl", "relcl", "prep"})
        yield from _both_ways(own[bare], implied[bare], np.where(passive, OBJECT, SUBJECT)[bare], _IMPLIED_ARGUMENT)

        relative = tokens.tag.isin({"WDT", "WP", "WP$"}) & dep.isin({"relcl"})[clause]
        yield from _both_ways(head[clause[relative]], own[relative], SAME, _SAME_THING)
        predicate = dep.isin({"attr"}) & (subject[head] >= 0)
        yield from _both_ways(subject[head[predicate]], own[predicate], SAME, _SAME_THING)
        possessive = tokens.lower.isin({"its", "their", "his", "her"})
        personal = tokens.lower.isin({"it", "he", "she", "they"})
        antecedent = np.select([possessive, personal], [implied[head[head]], subject[root]], -1)
        yield _link(own[antecedent >= 0], antecedent[antecedent >= 0], SAME, _PRONOUN)

    def _repeated_names(self) -> Iterator[Links]:
        """The words of a name; and two names, if one holds the other or they share two words."""
        tokens, inner = self.shard.tokens, np.flatnonzero(self.name & ~self.begins_name)
        yield from _both_ways(inner - 1, inner, SAME, _WITHIN_NAME)
        token, starts = np.flatnonzero(self.name), np.flatnonzero(self.begins_name)
        name = self.begins_name.cumsum()[token] - 1
        words = pd.DataFrame({"sentence": tokens.sentence[token], "word": tokens.word.codes[token], "name": name})
        pairs = words.merge(words, on=["sentence", "word"]).query("name_x < name_y")
        a, b, shared = pairs.groupby(["name_x", "name_y"]).size().reset_index().to_numpy(int).T
        lengths = np.bincount(name)
        alike = shared >= np.minimum(np.minimum(lengths[a], lengths[b]), 2)
        yield from _both_ways(starts[a[alike]], starts[b[alike]], SAME, _SAME_THING)
