import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.data.candidates import Candidates
from pipeline.data.documents import Document, Mark
from pipeline.features import featuriser
from pipeline.features.featuriser import featurise, heaviest_features
from pipeline.features.scratch import Scratch
from pipeline.features.symbols import symbolise
from pipeline.label.pairing import find_candidates

ENTITIES = [("a", "Maria Tolland", "PERSON", ""), ("b", "Harbex Systems", "ORG", "")]


def test_passage_features_are_the_words_and_their_places_around_the_primary_entity(shard_of):
    """The example of Xu et al., section 2.2, with other names."""
    shard, _ = shard_of(["Harbex founder Maria Tolland died. It rained."], [ENTITIES[0], ("b", "Harbex", "ORG", "")])
    pair = Candidates(shard, np.array([[1, 0]]))
    size = featurise(pair, "passage").counts.nnz
    (features,) = heaviest_features(pair, "passage", np.arange(1, size + 1), size)
    assert sorted(text for text, _ in features) == sorted(
        [
            *(f"word: {word}" for word in ("harbex", "founder", "died", ".")),
            *(f"word, places before HEAD: {word}" for word in ("harbex 2", "founder 1")),
            *(f"word, places after HEAD: {word}" for word in ("died 1", ". 2")),
        ]
    )


@pytest.mark.parametrize("sets", ["fine", "mintz", "passage"])
def test_features_depend_on_the_direction_and_not_on_other_documents(shard_of, sets):
    found = []
    for others in ([], ["Oslo is far from Leeds."]):
        shard, _ = shard_of([*others, "In May, Maria Tolland founded Harbex Systems.", *others], ENTITIES)
        candidates = find_candidates(shard)
        matrix = featurise(candidates[(candidates.entities >= 0).all(axis=0)], sets)
        found.append([set(matrix.hashes[row > 0]) for row in matrix.counts.toarray()])
    forward, backward = found[0]
    assert found[1] == [forward, backward]
    assert forward != backward


def cells_used(shard):
    """The most that any candidate writes, measured in ample room, and the room that the featuriser would give."""
    text, ample = symbolise(shard)[0], Scratch.for_sentences(100_000)
    used = 0
    for head, tail in find_candidates(shard).pairs:
        featuriser._write(text, head, tail, featuriser._bits("fine+mintz+passage"), ample)
        used = max(used, ample.out[0])
    return used, len(featuriser._scratch(shard).out)


def marked_sentence(before, between, after):
    """Its stop words keep it from being taken for another language."""
    text = f"{before} Ann {between} Acme {after}" + " a" * 300
    start = len(before) + 1
    marks = Mark(start, start + 3), Mark(start + 5 + len(between), start + 9 + len(between))
    return Document("d", text, marks=marks, single_pair=True)


def test_a_word_repeated_between_two_names_fits_the_scratch_space(shard_of):
    shard, _ = shard_of([marked_sentence("So", "ox " * 1400, "did")])
    used, room = cells_used(shard)
    assert 8192 < used <= room
    assert featurise(find_candidates(shard), "fine+mintz+passage").counts.nnz > 1400


STRETCH = st.lists(
    st.tuples(st.sampled_from(["ox", "ox cart", "of", "and Bo ,", "(", "not", "1990"]), st.integers(1, 50)), max_size=3
)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.tuples(STRETCH, STRETCH, STRETCH))
def test_no_sentence_overruns_the_scratch_space(shard_of, stretches):
    before, between, after = (" ".join(" ".join([word] * count) for word, count in part) for part in stretches)
    shard, _ = shard_of([marked_sentence(before, between, after)])
    used, room = cells_used(shard)
    assert 0 < used <= room
    assert len(featurise(find_candidates(shard), "fine+mintz+passage")) == len(find_candidates(shard))
