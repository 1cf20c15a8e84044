"""Show how a curator's statement scores some of a relation's sentences, beside the one that the run checked."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scipy.special import expit
from sqlalchemy import Connection

from kb.browse import Selection, list_facts
from kb.errors import IrmieError
from kb.found import Fact, load_facts, read_spans
from kb.runs import checked_statements, list_runs
from pipeline.link.people import PRONOUNS
from pipeline.verify.statements import fill

_GROUPS = ("given", "accepted", "rejected", "new", "doubtful")
_FACTS = 5  # of each group


class TriedFact(NamedTuple):
    """The verifier's probabilities that the fact's best sentence says the statements."""

    fact: Fact
    score: float
    before: float | None  # with the run's own, if it had any


def try_statements(
    connection: Connection, workdir: Path, relation: str, statements: list[str]
) -> dict[str, list[TriedFact]]:
    """By group, for those that have facts with sentences."""
    verifier, checked = verifier_of(connection, workdir, relation), checked_statements(connection).get(relation)

    def tried(fact: Fact) -> TriedFact:
        return TriedFact(fact, _score(verifier, fact, statements), _score(verifier, fact, checked) if checked else None)

    groups = {}
    for group in _GROUPS:
        facts = load_facts(connection, list_facts(connection, Selection(group, relation), _FACTS).facts, sentences=1)
        groups[group] = [tried(fact) for fact in facts if fact.sentences]
    return {group: facts for group, facts in groups.items() if facts}


def verifier_of(connection: Connection, workdir: Path, relation: str) -> str:
    """The model has its name in a form that holds from any folder, which the run's settings do not."""
    from pipeline.extract.models import StoredModel
    from pipeline.model.files import load_model

    for run in list_runs(connection):
        if relation in run["relations"] and (own := load_model(StoredModel.of(workdir, run).folder).verification):
            return own.verifier
    raise IrmieError(f"{relation} was learnt without a verifier, so no statement can be tried", "Run irmie with one.")


def _score(verifier: str, fact: Fact, statements: list[str]) -> float:
    """The best alternative counts, as in a run."""
    passage, head, tail = _passage(fact)
    return float(expit(max(_log_odds(verifier, passage, fill(statement, head, tail)) for statement in statements)))


def _passage(fact: Fact) -> tuple[str, str, str]:
    """The sentence, and what it calls the head and the tail. "His" becomes "he", to fit into a statement."""
    sentence = fact.sentences[0]
    if not (offsets := read_spans(sentence.spans)):
        return sentence.text, fact.head, fact.tail
    head, tail = (sentence.text[start:end] for start, end in (offsets[:2], offsets[2:]))
    return sentence.text, PRONOUNS.get(head.lower(), head), PRONOUNS.get(tail.lower(), tail)


@lru_cache(maxsize=4096)  # each try repeats the run's own statement
def _log_odds(verifier: str, passage: str, statement: str) -> float:
    from pipeline.verify.runtime import answer

    return float(answer(verifier, [(passage, statement)]).log_odds[0])
