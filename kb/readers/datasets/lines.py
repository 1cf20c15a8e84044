"""Data sets in tab-separated text: NYT10 and PubTator."""

import re
from collections.abc import Iterator

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.datasets.examples import Example, MarkedEntity, mention, one_line, pair_example
from kb.readers.files import TextFile

NYT10_END = "###END###"
PUBTATOR_TEXT = re.compile(r"([^\s|]+)\|([ta])\|(.*)", re.DOTALL)
_NO_ID = ("", "-", "-1", "None")
# A variant's one id has parts: p|SUB|V|600|E, or in PubTator 3, tmVar:p|SUB|V|600|E;HGVS:p.V600E;RS#:113488022.
_VARIANT = re.compile(r"(tmVar:)?[a-z]?\|[A-Za-z]+\||.*\b(HGVS|VariantGroup|CorrespondingGene):")


def nyt10_examples(file: TextFile) -> Iterator[Example | IrmieError]:
    for number, line in enumerate(file.lines(), 1):
        if isinstance(line, IrmieError):
            yield line
        elif line.strip():
            try:
                yield _nyt10_example(number, line)
            except ValueError as error:
                remedy = "An NYT10 row has two ids, two names, a relation and a sentence that holds both names."
                yield IrmieError(str(error), remedy, file.path, number)


def _nyt10_example(number: int, line: str) -> Example:
    fields = line.strip().removesuffix(NYT10_END).rstrip().split("\t" if line.count("\t") >= 5 else None, 5)
    if len(fields) < 6 or not all(field.strip() for field in fields):
        raise ValueError("the row has fewer than 6 fields")
    head_id, tail_id, head, tail, relation, sentence = fields
    # Underscores join the words of a name, and a parser needs them apart.
    text = sentence.replace("_", " ")
    head_span = _find(head, sentence)
    ends = mention(text, *head_span, head_id), mention(text, *_find(tail, sentence, head_span), tail_id)
    return pair_example(number, "", text, *ends, [relation])


def _find(name: str, sentence: str, taken: tuple[int, int] = (0, 0)) -> tuple[int, int]:
    """The first place where the name is a whole token, or failing that, whole words."""
    for padded, wanted in ((sentence, name), (sentence.replace("_", " "), name.replace("_", " "))):
        at = -1
        while (at := f" {padded} ".find(f" {wanted} ", at + 1)) >= 0:
            if (at, at + len(name)) != taken:
                return at, at + len(name)
    raise ValueError(f"the sentence does not hold {name[:80]!r}")


def pubtator_examples(file: TextFile) -> Iterator[Example | IrmieError]:
    """A document is its title line and all up to the next one."""
    block: list[tuple[int, str]] = []
    size = 0
    for number, line in enumerate(file.lines(), 1):
        if isinstance(line, IrmieError):
            yield line
        elif line.strip():
            if block and (start := PUBTATOR_TEXT.match(line)) and start[2] == "t":
                yield from _pubtator_document(block, file.path)
                block, size = [], 0
            block.append((number, line.rstrip("\r\n")))
            if (size := size + len(line)) > limits.LINE_CHARACTERS:
                cause = f"the document is over the limit of {limits.LINE_CHARACTERS:,} characters"
                raise IrmieError(cause, "Split it.", file.path, block[0][0])
    if block:
        yield from _pubtator_document(block, file.path)


def _pubtator_document(block: list[tuple[int, str]], source: object) -> Iterator[Example | IrmieError]:
    id_ = re.split(r"[|\t]", block[0][1])[0]
    passages = {number: part[3] for number, line in block if (part := PUBTATOR_TEXT.match(line)) and part[1] == id_}
    # Offsets allow one character between the title and the abstract.
    text = "\n".join(passages.values())
    mentions: list[MarkedEntity] = []
    facts = []
    for number, line in block:
        fields = line.split("\t")
        try:
            if number in passages:
                continue
            if len(fields) < 4 or fields[0] != id_:
                raise ValueError(f"this is not a mention or a relation of document {id_[:80]}")
            if fields[1].isdigit():
                mentions += _pubtator_mentions(text, *fields[1:])
            elif all(map(str.strip, fields[1:4])):
                facts.append((one_line(fields[2]), fields[1], one_line(fields[3])))
            else:
                raise ValueError("the relation lacks its name or an id")
        except ValueError as error:
            yield IrmieError(str(error), "Mend or delete the line.", source, number)
    yield Example(block[0][0], id_, text, mentions, facts)


def _split_ids(ids: str) -> list[str]:
    """CDR joins a mention's ids with |, BioRED with a comma, and PubTator's taggers with a semicolon."""
    if _VARIANT.match(ids):
        return re.split(r",(?=[a-z]?\|[A-Za-z]+\||rs\d)", ids)
    return re.split("[|,;]", ids)


def _pubtator_mentions(
    text: str, start: str, end: str, name: str, type_: str = "", ids: str = "", parts: str = "", *_: str
) -> list[MarkedEntity]:
    """A composite mention ("renal and hepatic failure") has several ids, and may spell out a name for each."""
    entities = ["" if id_.strip() in _NO_ID else id_ for id_ in _split_ids(ids)]
    names = parts.split("|") if parts.count("|") == len(entities) - 1 else [name] * len(entities)
    found = [mention(text, int(start), int(end), id_, type_, part) for id_, part in zip(entities, names, strict=True)]
    if re.sub(r"\W", "", text[int(start) : int(end)]).lower() != re.sub(r"\W", "", name).lower():
        raise ValueError(f"the text at [{start}, {end}) is not {name[:80]!r}")
    return found
