"""Turn a shard's tokens into its linked mentions."""

from __future__ import annotations

from dataclasses import fields

import numpy as np
import pandas as pd

from pipeline.data.arrays import find
from pipeline.data.columns import Strings
from pipeline.data.documents import Document
from pipeline.data.mentions import FITS, NAMED, Mentions
from pipeline.data.tokens import SUBJECTS, Tokens
from pipeline.link.coreference import Mention, Referent, Resolver
from pipeline.link.identity import outside_kb
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import GROUP, NAME, PERSON, Lexicon, id_keys
from pipeline.link.spans import PRONOUNS, find_spans
from pipeline.link.titles import bare_title
from pipeline.link.words import describe_words

_WHOLE_ANYWAY = 0.7  # the chance that a name is whole though it looks broken


def link(documents: list[Document], tokens: Tokens, lexicon: Lexicon) -> Mentions:
    spans = find_spans(documents, tokens, describe_words(tokens, lexicon), lexicon)
    mentions = _describe(spans, documents, tokens, lexicon)
    bounds = np.searchsorted(tokens.document[spans["first"]], np.arange(len(documents) + 1)).tolist()
    for row, given in spans.loc[spans["marked"], "entity"].items():
        mention = mentions[row]
        spelled = mention.options[0] if mention.options and not mention.is_ambiguous else -1
        mention.referent = Referent(mention.type, given if given >= 0 else spelled, mention.key, mention.text)
    subjects = zip(_titles(documents, lexicon), _categories(documents, tokens), strict=True)
    for row, (title, category) in enumerate(subjects):
        resolver = Resolver(None if documents[row].marks else title, category, bool(lexicon.people_have_surnames))
        resolver.read(mentions[bounds[row] : bounds[row + 1]])
    kept = np.array([mention.referent is not None for mention in mentions], bool)
    return _columns(spans[kept], [m.referent for m in mentions if m.referent], documents, tokens)


def _options(rows: np.ndarray, lexicon: Lexicon) -> tuple[list[list[int]], list[bool], list[bool]]:
    """For each row of the lexicon (or -1): the entities so spelled, is it an alias, is it ambiguous."""
    known = rows[rows >= 0]
    ends = np.zeros(len(rows), int)
    ends[rows >= 0] = np.searchsorted(lexicon.keys, lexicon.keys[known], side="right")
    options: list[list[int]] = [
        lexicon.entity[row:end].tolist() if end else [] for row, end in zip(rows.tolist(), ends.tolist(), strict=True)
    ]
    flags = np.zeros((2, len(rows)), bool)
    flags[:, rows >= 0] = lexicon.is_alias[known], lexicon.is_ambiguous[known]
    return options, flags[0].tolist(), flags[1].tolist()


def _describe(spans: pd.DataFrame, documents: list[Document], tokens: Tokens, lexicon: Lexicon) -> list[Mention]:
    first, end, root = (spans[column].to_numpy() for column in ("first", "end", "root"))
    offsets = zip(
        tokens.document[first].tolist(), spans["start_char"].tolist(), spans["end_char"].tolist(), strict=True
    )
    texts = [" ".join(documents[row].text[start:stop].split()) for row, start, stop in offsets]
    words = [text.lower().replace(",", "").split() or [text] for text in texts]

    head = tokens.head
    # In "the mayor, Ann Lee, spoke", Ann Lee has the role of "mayor".
    noun = np.where(tokens.dep.isin({"appos"})[root] & (head[root] < first), head[root], root)
    is_subject = tokens.dep.isin(SUBJECTS)[noun]
    is_main = is_subject & (head[head[noun]] == head[noun])
    partner = np.where(tokens.dep.isin({"conj"})[head[root]], head[head[root]], -1)
    closed = np.append(tokens.word.isin({")", "-RRB-"}), False)[end]
    in_brackets = closed & tokens.word.isin({"(", "-LRB-"})[first - 1] & (np.roll(end, 1) == first - 1)
    options, is_alias, is_ambiguous = _options(spans["row"].to_numpy(), lexicon)
    arrays = {name: spans[name] for name in ("key", "ner", "type", "form", "is_title", "may_be_broken")}
    arrays |= {"sentence": tokens.sentence[first], "root": root, "governor": head[root], "partner": partner}
    arrays |= {"is_subject": is_subject, "is_main": is_main, "in_brackets": in_brackets}
    columns = {name: array.tolist() for name, array in arrays.items()}
    columns |= {"text": texts, "words": words, "options": options, "is_alias": is_alias, "is_ambiguous": is_ambiguous}
    columns |= {"gender": [PRONOUNS.get(word[0], "") for word in words], "renames": _renames(spans, tokens).tolist()}
    return list(map(Mention, *(columns[field.name] for field in fields(Mention) if field.init)))


def _renames(spans: pd.DataFrame, tokens: Tokens) -> np.ndarray:
    """Names between a document's opening name and its first main verb, unless a preposition ties them elsewhere."""
    first, root = spans["first"].to_numpy(), spans["root"].to_numpy()
    start = np.searchsorted(tokens.document, tokens.document[first])
    verbs = np.flatnonzero(tokens.head == np.arange(len(tokens)))
    opened = np.isin(start, first[spans["form"] == NAMED])
    related = tokens.dep.isin({"pobj", "conj", "poss"})[root] & ~tokens.lower.isin({"as"})[tokens.head[root]]
    verb = verbs[np.searchsorted(verbs, start)]
    defines_subject = opened & tokens.lower.isin({"is", "was"})[verb]
    return defines_subject & (first > start) & (first < verb) & ~related


def _titles(documents: list[Document], lexicon: Lexicon) -> list[Mention | None]:
    titles: list[Mention | None] = [None] * len(documents)
    titled = [(row, bare) for row, d in enumerate(documents) if (bare := bare_title(d))]
    keys = name_keys([bare for _, bare in titled])[0]
    qualified = find(lexicon.keys, name_keys([documents[row].title for row, _ in titled])[0])
    rows = np.where(qualified >= 0, qualified, find(lexicon.keys, keys))
    for (row, bare), key, options, is_alias, is_ambiguous in zip(
        titled, keys.tolist(), *_options(rows, lexicon), strict=True
    ):
        kind = int(lexicon.entity_type[options[0]]) if options else NAME
        words = bare.lower().split(",")[0].split() or [bare]
        titles[row] = Mention(bare, words, key, kind, kind, NAMED, options, is_alias, is_ambiguous)
    return titles


def _categories(documents: list[Document], tokens: Tokens) -> list[str]:
    """The noun in "X is a ... noun" at the start of each document."""
    categories = [""] * len(documents)
    opening = tokens.sentence[np.searchsorted(tokens.document, tokens.document)] == tokens.sentence
    for token in np.flatnonzero(opening & tokens.dep.isin({"attr"}))[::-1].tolist():
        categories[tokens.document[token]] = tokens.lower[token]
    return categories


def _columns(spans: pd.DataFrame, referents: list[Referent], documents: list[Document], tokens: Tokens) -> Mentions:
    entity = np.array([referent.entity for referent in referents], np.int64)
    names = np.array([referent.name if referent.entity < 0 else "" for referent in referents], object)
    given_ids = np.where(entity < 0, spans["given_id"].to_numpy(object), "")
    # A referent without a name is told apart from all others by its document's text and its place there.
    document = tokens.document[spans["first"]]
    places: dict[Referent, int] = {}
    place = np.array(list(map(places.setdefault, referents, spans["start_char"].tolist())), np.uint64)
    anonymous = id_keys([d.text for d in documents])[document] + place
    keys = np.array([referent.key for referent in referents], np.uint64)
    keys = np.select([given_ids != "", names != ""], [id_keys(given_ids), keys], anonymous)
    kinds = np.array([referent.type for referent in referents], np.int16)
    # A mention has its referent's type. But "French" stays a GROUP beside "France", and "France" a PLACE beside it.
    keeps_own = ((spans["type"] == GROUP) & (kinds != PERSON)) | (kinds == GROUP)
    types = np.where(keeps_own, spans["type"], kinds).astype(np.int16)
    # Only a name that stands alone leaves doubt about its type.
    doubtful = ((spans["form"] == NAMED) & (types == spans["type"]) & ~spans["is_title"]).to_numpy()
    return Mentions(
        **{column: spans[column].to_numpy(np.int32) for column in ("first", "end", "root", "start_char", "end_char")},
        type=types,
        **{name: np.where(doubtful, spans[name], types == kind).astype(np.float32) for kind, name in enumerate(FITS)},
        whole=np.array([_WHOLE_ANYWAY if r.may_be_broken and r.entity < 0 else 1 for r in referents], np.float32),
        form=spans["form"].to_numpy(np.int8),
        role=spans["role"].to_numpy(np.int8),
        entity=np.where(entity >= 0, entity, outside_kb(keys)),
        name=_strings(names),
        given_id=_strings(given_ids),
    )


def _strings(values: np.ndarray) -> Strings:
    codes, distinct = pd.factorize(values)
    return Strings(codes, list(distinct))
