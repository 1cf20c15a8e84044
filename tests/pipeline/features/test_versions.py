"""Stored models hold features as hashes, so a released feature set must never change. See `features/versions.py`."""

import numpy as np
import pytest
import xxhash

from pipeline.data.columns import Strings
from pipeline.data.mentions import FREE, NAMED, POSSESSIVE_PRONOUN, Mentions
from pipeline.data.shard import Shard
from pipeline.data.tokens import Tokens
from pipeline.features.cues import CueFinder
from pipeline.features.featuriser import featurise
from pipeline.features.versions import FEATURE_VERSIONS
from pipeline.label.pairing import find_candidates
from pipeline.seeds.bags import mention_spans
from pipeline.seeds.examples import read_examples

# Word/tag/dependency/governor/entity. The parse is written out so that only the features can change the result.
PARSE = """In/IN/prep/15/ 1998/CD/pobj/0/DATE ,/,/punct/15/ Maria/NNP/compound/4/PERSON Tolland/NNP/nsubj/15/PERSON
,/,/punct/4/ the/DT/det/8/ former/JJ/amod/8/ owner/NN/appos/4/ of/IN/prep/8/ 12/CD/nummod/11/ mills/NNS/pobj/9/
,/,/punct/4/ had/VBD/aux/15/ quietly/RB/advmod/15/ hired/VBN/ROOT/15/ her/PRP$/poss/17/ rivals/NNS/dobj/15/
Harbex/NNP/appos/17/ORG and/CC/cc/18/ Calder/NNP/compound/21/ORG Mills/NNP/conj/18/ORG -LRB-/-LRB-/punct/21/
based/VBN/acl/21/ in/IN/prep/23/ Oslo/NNP/pobj/24/GPE ,/,/punct/25/ Norway/NNP/appos/25/GPE )/-RRB-/punct/21/
././punct/15/"""
STOP_WORDS = {"In", "in", "the", "of", "had", "her", "and"}
# First token, end, type and entity.
MENTIONS = [(3, 5, 0, 0), (16, 17, 0, 0), (18, 19, 1, 1), (20, 22, 1, 2), (25, 26, 2, 3), (27, 28, 2, 4)]

PINNED = {
    ("fine", 1): "1fda14728559aa0d",
    ("mintz", 1): "ee2ba34907596452",
    ("passage", 1): "486ff24b382ed36b",
    ("cues", 1): "4a0343c885e71f87",
    ("words", 1): "0d417ceae08b7ea0",
}


def strings(values):
    return Strings(np.arange(len(values), dtype=np.int32), list(values))


def written_shard():
    word, tag, dep, head, entity = zip(*(token.split("/") for token in PARSE.split()), strict=True)
    zeros = np.zeros(len(word), np.int32)
    start, stop = np.arange(len(word), dtype=np.int32) * 10, np.isin(word, list(STOP_WORDS))
    parsed = strings(word), strings(tag), strings(dep), np.array(head, np.int32)
    tokens = Tokens(zeros, start, *parsed, zeros, stop, strings(entity), zeros > 0)
    first, end, kind, referent = np.array(MENTIONS, np.int32).T.copy()
    spans = first, end, end - 1, start[first], tokens.end[end - 1]
    fits = *np.eye(3, dtype=np.float32)[kind].T, np.ones(len(first), np.float32)
    form = np.where(first == 16, POSSESSIVE_PRONOUN, NAMED).astype(np.int8)
    names = strings([""] * len(first))
    identity = referent.astype(np.int64), names, names, names, *np.full((2, len(first)), -1)
    mentions = Mentions(*spans, kind, *fits, form, np.full_like(form, FREE), *identity)
    return Shard(tokens, mentions, ("PERSON", "ORG", "PLACE"))


def hashes(name, shard):
    candidates = find_candidates(shard)
    if name == "words":
        return read_examples(shard.tokens, mention_spans(shard), candidates.pairs)[:-1]
    cues = CueFinder(shard).cues(candidates.pairs)
    matrix = cues.features() if name == "cues" else featurise(candidates, name)
    return matrix.counts.indptr, matrix.hashes[matrix.counts.indices], cues.key if name == "cues" else []


@pytest.mark.parametrize(("name", "version"), FEATURE_VERSIONS.items())
def test_a_feature_set_keeps_its_hashes(name, version):
    found = [list(map(int, array)) for array in hashes(name, written_shard())]
    assert xxhash.xxh3_64_hexdigest(repr(found).encode()) == PINNED[name, version]
