"""Data sets in JSON: OpenNRE, TACRED and DocRED."""

from collections.abc import Callable
from typing import Any

from kb.errors import IrmieError
from kb.readers.columns import cell_text
from kb.readers.datasets.examples import Example, JoinedTokens, MarkedEntity, mention, one_line, pair_example

Object = dict[str, Any]


def _opennre(line: int, row: Object) -> Example:
    """`text` goes with character offsets and `token` with token offsets. Both leave out their end."""
    tokens = None if "text" in row else JoinedTokens(row["token"])
    text = tokens.text if tokens else row["text"]
    if not isinstance(text, str):
        raise ValueError("its text is not a string")
    labels = relation_labels(row)

    def marked(entity: Object) -> MarkedEntity:
        start, end = tokens.span(*entity["pos"]) if tokens else entity["pos"]
        id_, type_, name = (cell_text(entity.get(key)) for key in ("id", "type", "name"))
        found = mention(text, start, end, id_, type_, name)
        # Only a labelled row is a source of facts, and so of ids. In any other, a name is left to the linker.
        return found._replace(entity=found.entity or found.name) if labels else found

    example = pair_example(line, cell_text(row.get("id")), text, marked(row["h"]), marked(row["t"]), labels)
    return example._replace(title=cell_text(row.get("title")))


def relation_labels(row: Object) -> list[str]:
    """People's labels, where a row has them, overrule its distant one."""
    labels = row.get("anno_relation_list", row.get("relation"))
    if isinstance(labels, list):
        return [cell_text(label) for label in labels] or ["NA"]
    return [] if labels is None else [cell_text(labels)]


def _tacred(line: int, row: Object) -> Example:
    """Token offsets that include their end."""
    tokens = JoinedTokens(row["token"] if "token" in row else row["tokens"])

    def marked(role: str) -> MarkedEntity:
        start, end = tokens.span(row[f"{role}_start"], row[f"{role}_end"] + 1)
        return mention(tokens.text, start, end, tokens.text[start:end], cell_text(row.get(f"{role}_type")))

    id_ = cell_text(row.get("id"))
    return pair_example(line, id_, tokens.text, marked("subj"), marked("obj"), relation_labels(row))


def _docred(line: int, row: Object) -> Example:
    """DocRED has no entity ids, so an entity's longest name stands for it, across documents too."""
    sentences, offset = [], 0
    for words in row["sents"]:
        sentences.append(JoinedTokens(words, offset))
        offset += len(sentences[-1].text) + 2
    text = "\n\n".join(sentence.text for sentence in sentences)
    ids = [one_line(max((found["name"] for found in vertex), key=len)) for vertex in row["vertexSet"]]
    mentions = []
    for id_, vertex in zip(ids, row["vertexSet"], strict=True):
        for found in vertex:
            start, end = sentences[found["sent_id"]].span(*found["pos"])
            mentions.append(mention(text, start, end, id_, cell_text(found.get("type")), found["name"]))
    facts = [(ids[label["h"]], cell_text(label["r"]), ids[label["t"]]) for label in row.get("labels", ())]
    title = cell_text(row.get("title"))
    return Example(line, title, text, sorted(mentions), facts, title)


def object_reader(row: Object) -> Callable[[int, Object], Example] | None:
    if "vertexSet" in row:
        return _docred
    if "subj_start" in row:
        return _tacred
    marks_pair = isinstance(row.get("h"), dict) or isinstance(row.get("t"), dict)
    return _opennre if marks_pair else None


def object_example(line: int, row: Object, source: object) -> Example | IrmieError | None:
    """None if the object is in none of these formats."""
    if not (read := object_reader(row)):
        return None
    try:
        return read(line, row)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        return IrmieError(f"the row's marked entities cannot be read: {cause}", "Mend or delete it.", source, line)
