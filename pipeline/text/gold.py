"""Read the labelled sentences that an extractor is scored against."""

from typing import Any

from kb.errors import IrmieError
from kb.readers.columns import CORPUS
from kb.readers.datasets.examples import mention, true_relations
from kb.readers.datasets.objects import relation_labels
from kb.readers.files import open_text, strictly
from kb.readers.json_rows import Renamer, json_records
from kb.readers.sources import existing
from pipeline.data.documents import Document
from pipeline.text.corpus import storable
from pipeline.text.rows import from_object

_FORM = 'A gold row has "text", "judged": [relation] and "facts": [{"h": [start, end], "t": [start, end], "relation"}].'


def read_gold(path: str) -> list[dict[str, Any]]:
    """Rows with `id`, `text`, `judged` and `facts`. Ids are those that `read_corpus` gives for the same file.

    A marked pair with OpenNRE's or TACRED's labels is judged for every relation that the file names.
    """
    rows: dict[str, dict[str, Any]] = {}
    relations: set[str] = set()
    with open_text(existing(path)) as file:
        rename = Renamer(CORPUS, path)
        for line, row in strictly(json_records(file)):
            (document,) = strictly([from_object(file.path.name, line, row, rename)])
            id_ = storable(document.id)
            if id_ in rows:
                raise IrmieError(f"the id {id_!r} is used twice", "Give each row its own id.", path, line)
            try:
                rows[id_] = {**row, "id": id_, "text": storable(document.text), **_judgements(row, document)}
            except (KeyError, TypeError, ValueError) as error:
                cause = f"the row lacks {error}" if isinstance(error, KeyError) else f"the row is malformed: {error}"
                raise IrmieError(cause, _FORM, path, line) from error
            relations.update(fact["relation"] for fact in rows[id_]["facts"])
            relations.update(true_relations([str(row.get("relation", ""))]))
    if not rows:
        raise IrmieError("the file has no rows", _FORM, path)
    every = sorted(relations)
    return [row if row["judged"] is not None else {**row, "judged": every} for row in rows.values()]


def _judgements(row: dict[str, Any], document: Document) -> dict[str, Any]:
    if document.single_pair and "facts" not in row and (labels := relation_labels(row)):
        head, tail = ([mark.start, mark.end] for mark in document.marks)
        return {"judged": None, "facts": [{"h": head, "t": tail, "relation": name} for name in true_relations(labels)]}
    judged, facts = row["judged"], row["facts"]
    if not isinstance(judged, list) or not isinstance(facts, list):
        raise ValueError('"judged" and "facts" must be lists')
    if not all(isinstance(name, str) for name in (*judged, *(fact["relation"] for fact in facts))):
        raise ValueError("a relation is not a string")
    for fact in facts:
        for start, end in (fact["h"], fact["t"]):
            mention(document.text, start, end)
    return {"judged": judged, "facts": facts}
