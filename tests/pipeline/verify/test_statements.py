import numpy as np
import pandas as pd
import pytest

from kb.errors import IrmieError
from kb.readers.relations import read_relations
from pipeline.data.documents import Document
from pipeline.features.assertion import describe_syntax
from pipeline.label.pairing import find_candidates
from pipeline.verify.answers import Answers
from pipeline.verify.choice import StatementChooser, Trial
from pipeline.verify.drafting import as_the_text_has_it, from_name, from_sentences
from pipeline.verify.final_check import FinalCheck, Verification
from pipeline.verify.passages import cut_passages
from pipeline.verify.rivals import PLACE_COLUMNS
from pipeline.verify.statements import Statements, fill

ENTITIES = [("a", "Maria Tolland", "PERSON", ""), ("b", "Harbex Systems", "ORG", "")]


@pytest.fixture(scope="module")
def candidate(shard_of):
    """The pair (A, B) of a sentence."""

    def candidate(sentence):
        text = sentence.format(A=ENTITIES[0][1], B=ENTITIES[1][1])
        candidates = find_candidates(shard_of([text], ENTITIES)[0])
        return candidates[np.flatnonzero((candidates.entities.T == [0, 1]).all(axis=1))[-1:]], text

    return candidate


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("supplies", "{head} supplies {tail}."),
        ("hired_by", "{head} was hired by {tail}."),
        ("worksFor", "{head} works for {tail}."),
        ("is agent of", "{head} is an agent of {tail}."),
        ("http://example.org/terms#home_port", "The home port of {head} is {tail}."),
        ("suppliers", "{tail} is one of the suppliers of {head}."),
        ("class_of", "{head} is a class of {tail}."),
        ("moored_at_port", "{head} was moored at {tail}."),
        ("port_of_call", "The port of call of {head} is {tail}."),
        ("town_trained", "{head} trained in {tail}."),
        ("home_town", "The home town of {head} is {tail}."),
        ("top_speed", "The top speed of {head} is {tail}."),
        ("grade", "The grade of {head} is {tail}."),
        ("delivers_to", "{head} delivers to {tail}."),
        ("Founder(s)", "The founder of {head} is {tail}."),
        ("Revenue (USD)", "The revenue of {head} is {tail}."),
        ("Turnover 2020", "The turnover of {head} is {tail}."),
        ("HQ", "The HQ of {head} is {tail}."),
        ("U.S. state", "The US state of {head} is {tail}."),
        ("PhD advisor", "The PhD advisor of {head} is {tail}."),
        ("IS_MD_OF", "{head} is an MD of {tail}."),
        ("HIRED_BY", "{head} was hired by {tail}."),
        ("hired-by", "{head} was hired by {tail}."),
        ("Co-Owner", "The co-owner of {head} is {tail}."),
        ("Owner/operator", "The owner or operator of {head} is {tail}."),
        ("/ship/owner", "The owner of {head} is {tail}."),
        ("ship.owner", "The owner of {head} is {tail}."),
        ("No. of employees", "{head} has {tail} employees."),
        ("# of staff", "{head} has {tail} staff."),
        ("Year founded", "{head} was founded in {tail}."),
        ("Founded", "{head} founded {tail}."),
        ("(?)", None),
        ("P19", None),
        ("rel_7", None),
    ],
)
def test_the_likeliest_reading_of_a_name(name, first):
    assert next(iter(from_name(name)), None) == first


@pytest.mark.parametrize(
    ("name", "kind", "first"),
    [
        ("Released", "DATE", "{head} was released in {tail}."),
        ("First released", "DATE", "{head} was first released in {tail}."),
        ("Expires", "DATE", "{head} expires in {tail}."),
        ("Date of birth", "DATE", "The date of birth of {head} is {tail}."),
        ("Year", "DATE", "The year of {head} is {tail}."),
        ("Seats", "NUMBER", "{head} has {tail} seats."),
        ("Sales", "MONEY", "{head} has sales of {tail}."),
    ],
)
def test_a_reading_suits_the_kind_of_tail(name, kind, first):
    assert from_name(name, kind)[0] == first


@pytest.mark.parametrize(
    ("name", "wording", "first"),
    [
        ("Year arrived", "{head} arrived on {tail}.", "{head} arrived in {tail}."),
        ("Year arrived", "", "{head} was arrived in {tail}."),
        ("Based", "{head} is based in {tail}.", "{head} was based in {tail}."),
        ("hired_by", "{head} hired by {tail}.", "{head} was hired by {tail}."),
        ("owners", "{head} owners {tail}.", "{tail} is one of the owners of {head}."),
    ],
)
def test_the_sentences_show_how_a_verb_is_used(name, wording, first):
    assert as_the_text_has_it(from_name(name), [wording])[0] == first


def test_a_relation_with_few_facts_gets_the_draft_for_its_dates():
    trial = Trial("Launched", [], passages(2).assign(wording=""), passages(0), False, False, tail_kind="DATE")
    assert StatementChooser().choose(trial, by_length).texts == ["{head} was launched in {tail}."]


@pytest.mark.parametrize(
    ("sentence", "wording"),
    [
        ("In 1990 {A} was warmly welcomed by {B}.", "{head} was welcomed by {tail}."),
        ("{B} hired {A} last year.", "{tail} hired {head}."),
        ("We met {A}, the owner of {B}.", "{head} is the owner of {tail}."),
    ],
)
def test_a_sentences_wording(candidate, sentence, wording):
    assert from_sentences(candidate(sentence)[0]) == [wording]


@pytest.mark.parametrize(
    ("sentence", "hedged"),
    [
        ("{A} plans to join {B}.", True),
        ("{A} hopes to visit and join {B}.", True),
        ("{A} may have joined {B}.", True),
        ("{A} will join {B} next year.", True),
        ("If {A} joins {B}, prices will fall.", True),
        ("Did {A} join {B}?", True),
        ("Does {A} supply {B}?", True),
        ("{A} joined {B}, but who remembers that?", False),
        ("{A} allegedly joined {B}.", True),
        ("It is a myth that {A} joined {B}.", True),
        ("{A} would have joined {B} but for the war.", True),
        ("{A} joined {B}.", False),
        ("{A} would later join {B}.", False),
        ("{A}, who plans to retire, joined {B}.", False),
        ("{A}, who joined {B}, may retire.", False),
        ("{A} joined {B} and will retire soon.", False),
        ("The board confirmed that {A} joined {B}.", False),
        ("{A} joined {B} in May.", False),
    ],
)
def test_what_is_only_planned_or_supposed(candidate, sentence, hedged):
    assert describe_syntax(candidate(sentence)[0])["hedged"].tolist() == [hedged]


def test_only_a_statement_about_a_plan_allows_one():
    assert Statements(["{head} hired {tail}.", "{head} plans to hire {tail}."]).allows_hedges
    assert not any(Statements([text]).allows_hedges for text in ("{head} hired {tail}.", "{head} planned {tail}."))


def test_a_passage_names_a_pronoun_as_a_subject(candidate):
    pair, text = candidate("It rained. {A} sold her\nshare of {B}. It snowed.")
    passages = cut_passages(pair, [Document("d", text)])
    assert passages.to_numpy().tolist() == [
        ["Maria Tolland sold her share of Harbex Systems.", "she", "Harbex Systems"]
    ]


def test_names_stay_text():
    assert fill("{head} owns {tail}.", "{tail} \\1", "{0}") == "{tail} \\1 owns {0}."


def by_length(checks):
    lengths = np.array([len(statement) for _, statement in checks], float)
    return Answers(lengths, lengths[:, None])


def passages(count):
    return pd.DataFrame({"passage": ["p"] * count, "head_words": "a", "tail_words": "b"})


def test_the_limit_goes_to_the_best_rows_and_counts_each_alternative():
    verification = Verification("", [Statements(["{head}{tail}", "{head} {tail}"]), Statements([])], FinalCheck())
    rows = passages(4).assign(relation=[0, 0, 0, 1], score=[0.5, 0.9, 0.7, 0.99], given=False, competes=False)
    rows[PLACE_COLUMNS] = 0
    assert [verification.confirm(rows, by_length, limit).index.tolist() for limit in (0, 3, 4)] == [[], [1], [1, 2]]


def test_the_table_of_relations(tmp_path):
    (path := tmp_path / "r.csv").write_text("Relation;Statement;Head Type\nowns;{ Head } owns {{TAIL}}.;ORG\n")
    assert read_relations(str(path)).to_numpy().tolist() == [["owns", "{head} owns {tail}.", "ORG", ""]]
    path.write_text("relation,statement\nowns,{head} owns {tail}.\nruns,{head} runs it.\n")
    with pytest.raises(IrmieError, match=r"line 3: the statement '\{head\} runs it.' lacks"):
        read_relations(str(path))


@pytest.mark.parametrize(("uses", "chosen"), [(2, "{head} supplies {tail}."), (3, "{head} ships to {tail}.")])
def test_a_rare_wording_never_replaces_the_name(uses, chosen):
    def likes_the_wording(checks):
        log_odds = np.array([5.0 if passage == "p" and "ships" in statement else -5.0 for passage, statement in checks])
        return Answers(log_odds, log_odds[:, None])

    facts = passages(8).assign(wording=["{head} ships to {tail}."] * uses + [""] * (8 - uses))
    trial = Trial("supplies", [], facts, passages(8).assign(passage="other"), reversible=False, symmetric=False)
    assert StatementChooser().choose(trial, likes_the_wording).texts == [chosen]


@pytest.mark.parametrize(
    ("fitting", "chosen", "sentences_read"),
    [
        ("supplies", "{head} supplies {tail}.", {"supplies": 14, "ships": 14}),
        ("ships", "{head} ships to {tail}.", {"supplies": 40, "ships": 40}),
        ("neither", "{head} supplies {tail}.", {"supplies": 40, "ships": 40}),
    ],
)
def test_drafts_are_tried_on_all_facts_only_if_the_first_few_leave_doubt(fitting, chosen, sentences_read):
    asked = set()

    def verifier(checks):
        asked.update(checks)
        says = [passage.startswith("Alice") or (passage.isdigit() and fitting in text) for passage, text in checks]
        return Answers(np.where(says, 5.0, -5.0), np.zeros((len(checks), 1)))

    facts = passages(40).assign(passage=list(map(str, range(40))), wording="{head} ships to {tail}.")
    trial = Trial("supplies", [], facts, passages(40), reversible=False, symmetric=False)
    assert StatementChooser().choose(trial, verifier).texts == [chosen]
    read = [text for passage, text in asked if passage.isdigit()]
    assert {"supplies": read.count("a supplies b."), "ships": read.count("a ships to b.")} == sentences_read
