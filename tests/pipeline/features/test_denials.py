import numpy as np
import pytest

from pipeline.data.candidates import Candidates
from pipeline.features.assertion import is_denied

ENTITIES = [("a", "Maria Tolland", "PERSON", ""), ("b", "Harbex Systems", "ORG", "")]
DENIALS = [
    "{A} did not found {B}.",
    "{A} didn't found {B}.",
    "{A} didn’t found {B}.",
    "{A} never worked for {B}.",
    "{A} has never been employed by {B}.",
    "{B} was not founded by {A}.",
    "{A} is not the founder of {B}.",
    "{A} has no stake in {B}.",
    "{A} neither founded nor managed {B}.",
    "Neither {A} nor John Prewitt founded {B}.",
    "Neither John Prewitt nor {A} founded {B}.",
    "Neither John Prewitt, Anna Voss nor {A} founded {B}.",
    "{A} founded neither {B} nor Calder Mills.",
    "{A} founded neither Calder Mills nor {B}.",
    "{A} did not found or manage {B}.",
    "{A} did not buy Calder Mills or {B}.",
    "{A} founded Calder Mills, not {B}.",
    "John Prewitt, not {A}, founded {B}.",
    "It is not true that {A} founded {B}.",
    "It is false that {A} founded {B}.",
    "The board denied that {A} founded {B}.",
    "{A} denied that she owned {B}.",
    "{A} denied owning {B}.",
    "{A} failed to acquire {B}.",
    "{A}, who did not found {B}, lives in Leeds.",
    "There is no evidence that {A} founded {B}.",
    "{A} was wrongly described as the founder of {B}.",
]
STATEMENTS = [
    "{A} founded {B}.",
    "{B} was founded by {A}.",
    "{A} not only founded {B} but also ran it.",
    "Not only did {A} found {B}, she also ran it.",
    "{A} founded not only Calder Mills but also {B}.",
    "{A} founded {B}, but the bank did not approve.",
    "Although the bank did not approve, {A} founded {B}.",
    "{A} founded {B}, which never made a profit.",
    "{A}, who never finished school, founded {B}.",
    "{A} founded {B} without any help.",
    "{A} founded {B} with no money.",
    "{A} did not finish school but founded {B}.",
    "{A} founded {B} and never looked back.",
    "{A} founded {B}, not Calder Mills.",
    "{A}, not John Prewitt, founded {B}.",
    "{A}, the founder of {B}, did not attend.",
    "{A}, who runs {B}, declined to comment.",
    "{A} of {B} denied the report.",
    "{A} founded {B}, the spokesman said.",
    "{A} founded {B}; the bank did not object.",
    "{A} did not join {B} until 1998.",
    "The board did not deny that {A} founded {B}.",
]


@pytest.fixture(scope="module")
def verdicts(shard_of):
    """For each sentence, whether it denies (A, B) and (B, A)."""
    sentences = DENIALS + STATEMENTS
    shard, _ = shard_of([s.format(A=ENTITIES[0][1], B=ENTITIES[1][1]) for s in sentences], ENTITIES)
    document = shard.tokens.document[shard.mentions.first]
    found = {}
    for row, sentence in enumerate(sentences):
        a, b = (np.flatnonzero((document == row) & (shard.mentions.entity == entity))[0] for entity in (0, 1))
        found[sentence] = is_denied(Candidates(shard, np.array([[a, b], [b, a]]))).tolist()
    return found


@pytest.mark.parametrize("sentence", DENIALS)
def test_a_denial_is_seen_from_both_ends(verdicts, sentence):
    assert verdicts[sentence] == [True, True]


@pytest.mark.parametrize("sentence", STATEMENTS)
def test_a_negation_of_something_else_is_no_denial(verdicts, sentence):
    assert verdicts[sentence] == [False, False]
