"""Which gold facts a run's facts match, for the simulated reviewer."""

import importlib
import sys
from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import Connection

from benchmarks.common import inputs
from kb.found import Triple

# For each fact that can be judged, the gold fact that each of its documents earns, or None for a mistake.
Matches = dict[Triple, list[Hashable | None]]
_CITED = """
    SELECT f.head_id, f.relation, f.tail_id, h.name, t.name, s.document,
        m.head_start, m.head_end, m.tail_start, m.tail_end
    FROM found_facts f JOIN entities h ON h.id = f.head_id JOIN entities t ON t.id = f.tail_id
        JOIN mentions m ON m.fact_id = f.id JOIN sentences s ON s.id = m.sentence_id
    WHERE NOT f.given"""


class AnswerKey(Protocol):
    wanted: set[Hashable]  # the gold facts that count. Any other is optional

    def match(self, connection: Connection) -> Matches: ...


class ById:
    """From a table of the missing facts."""

    def __init__(self, data: Path, name: str) -> None:
        lines = (data / name / "missing_facts.tsv").read_text(encoding="utf-8").splitlines()[1:]
        self.wanted: set[Hashable] = {tuple(line.split("\t")) for line in lines}

    def match(self, connection: Connection) -> Matches:
        found = connection.exec_driver_sql("SELECT head_id, relation, tail_id FROM found_facts WHERE NOT given")
        return {fact[:]: [fact[:] if fact[:] in self.wanted else None] for fact in found}


class ByName:
    """From the facts that some documents state. `score_facts.py`, beside the data's folder, compares the names."""

    def __init__(self, data: Path, name: str) -> None:
        sys.path.append(str(data.parent))
        self.scorer = scorer = importlib.import_module("score_facts")
        self.texts = {row["id"]: row["text"] for row in scorer.read_rows(Path(inputs(data, name)["corpus"]))}
        self.stated: dict[tuple[str, str], dict[Hashable, dict]] = {}
        self.wanted: set[Hashable] = set()
        for row in scorer.read_rows(data / name / "gold.jsonl"):
            self.stated |= {(row["doc"], relation): {} for relation in row["judged"]}
            for number, fact in enumerate(row["facts"]):
                names = {side: set(map(scorer.key, fact[side])) for side in ("head", "tail")}
                self.stated[row["doc"], fact["relation"]][row["doc"], number] = fact | names
                if not fact.get("optional"):
                    self.wanted.add((row["doc"], number))

    def match(self, connection: Connection) -> Matches:
        key, cited = self.scorer.key, dict[tuple[Triple, str], Any]()
        for head_id, relation, tail_id, head, tail, document, *spans in connection.exec_driver_sql(_CITED):
            if (document, relation) in self.stated:
                empty = self.scorer.Found(document, relation, 0, {key(head)}, {key(tail)})
                found = cited.setdefault(((head_id, relation, tail_id), document), empty)
                found.heads.add(key(self.texts[document][spans[0] : spans[1]]))
                found.tails.add(key(self.texts[document][spans[2] : spans[3]]))
        matches: Matches = defaultdict(list)
        for (fact, _), found in cited.items():
            stated = self.stated[found.doc, found.relation]
            matches[fact].append(next((name for name, gold in stated.items() if self.scorer.same(gold, found)), None))
        return dict(matches)
