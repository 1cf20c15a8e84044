"""What the page's script asks the server to change, and what it is told in return.

A request holds its decision whole, since a run may have replaced the fact since the page was read. It also holds the
verdict that the page showed, so that nobody overwrites one unawares.
"""

import secrets
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from kb.decisions import Change, Decision
from kb.found import Triple, count_verdicts, load_facts
from kb.names import NameSearch
from kb.review import DecidedElsewhereError, replace_verdict, take_back
from kb.store import connect
from pipeline.review.cards import load_cards
from pipeline.review.corrections import Correction, correct
from pipeline.review.pages import PAGE
from pipeline.review.per_run import PerRun, run_name
from pipeline.review.request_body import sent_as, sent_text
from pipeline.review.sample import Sample

Answer = dict[str, Any]
Render = Callable[..., str]  # a template's name, a connection and the template's values


class Changes:
    """One method an address."""

    def __init__(self, database: Path, per_run: PerRun, render: Render) -> None:
        self._database, self._per_run, self._render = database, per_run, render
        # A page holds only the ids, so what it undoes is always a change to this database.
        self._undoable: dict[str, Change] = {}

    def decide(self) -> Answer:
        """With no verdict, the fact becomes undecided."""
        with connect(self._database) as connection:
            decision = self._decision(connection)
        return self._replace(decision[:3], [decision] if decision.verdict else [])

    def correct(self) -> Answer:
        with connect(self._database) as connection:
            wrong, correction = self._decision(connection), sent_as("correction", Correction)
            decisions = correct(connection, wrong, correction, partial(self._per_run.get, NameSearch))
        return self._replace(wrong[:3], decisions)

    def undo(self) -> Answer:
        if not (change := self._undoable.get(sent_text("change"))):
            return self._answer([], refusal="Nothing to undo.")
        try:
            take_back(self._database, change)
        except DecidedElsewhereError as error:
            return self._answer(change.facts, refusal=f"Not undone. {error}")
        del self._undoable[sent_text("change")]
        return self._answer(change.facts)

    def _decision(self, connection: Connection) -> Decision:
        decision = sent_as("decision", Decision)
        return decision._replace(origin=self._origin(connection, decision[:3]), decided_at="")

    def _origin(self, connection: Connection, fact: Triple) -> str:
        """A verdict is the sample's if it answers that, there or on the fact's own page, or replaces one that did."""
        sample, page = self._per_run.get(Sample, connection), sent_text("page")
        may_answer = page == "fact" or (page == "sample" and sent_text("run") == run_name(connection))
        (before,) = load_facts(connection, [fact], sentences=0)
        if before.origin == sample.origin or (may_answer and sample.asks_about(connection, fact, PAGE)):
            return sample.origin
        return page if page in ("queue", "sample") else "search"

    def _replace(self, fact: Triple, decisions: Sequence[Decision]) -> Answer:
        try:
            change = replace_verdict(self._database, fact, sent_text("seen"), decisions)
        except DecidedElsewhereError as error:
            return self._answer([fact], refusal=str(error))
        self._undoable[id_ := secrets.token_urlsafe()] = change
        return self._answer(change.facts, change=id_)

    def _answer(self, facts: Sequence[Triple], **outcome: str) -> Answer:
        """The outcome, and these facts' cards as they now stand."""
        page = sent_text("page")
        with connect(self._database) as connection:
            cards = load_cards(connection, self._per_run, facts)
            answer = {
                "cards": [self._render("card", connection, page=page, card=card) for card in cards],
                "counts": count_verdicts(connection),
            }
            if page == "sample":
                estimate = self._per_run.get(Sample, connection).estimate(connection)
                outdated = sent_text("run") != run_name(connection)
                outcome["estimate"] = self._render("estimate", connection, estimate=estimate, outdated=outdated)
        return answer | outcome
