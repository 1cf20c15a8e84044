"""Turn a shard's tokens into its linked mentions."""

from dataclasses import fields
from itertools import pairwise

import numpy as np
import pandas as pd

from kb.letters import letters_of
from pipeline.data.arrays import find, ranges
from pipeline.data.columns import Strings
from pipeline.data.documents import Document
from pipeline.data.mentions import AMBIGUOUS, FITS, NAMED, Mentions
from pipeline.data.tokens import SUBJECTS, Tokens
from pipeline.link.coreference import Resolver
from pipeline.link.identity import outside_kb
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import GROUP, NAME, PERSON, Lexicon, id_keys
from pipeline.link.namesakes import settle_namesakes
from pipeline.link.people import PRONOUNS, RELATIVES, genders
from pipeline.link.referents import Mention, Referent
from pipeline.link.short_names import link_short_names
from pipeline.link.span_table import Spans
from pipeline.link.spans import find_spans
from pipeline.link.titles import bare_title, body_starts
from pipeline.link.variants import link_variants
from pipeline.link.words import describe_words

_NAMING_WORDS = {"as", "or", "aka", "alias", "name", "née", "nee"}
_GENDERS = PRONOUNS | RELATIVES


def link(documents: list[Document], tokens: Tokens, lexicon: Lexicon) -> Mentions:
    words = describe_words(tokens, lexicon)
    spans = find_spans(documents, tokens, words, lexicon)
    starts = body_starts(documents, tokens)
    mentions, titles = _describe(spans, documents, tokens, words.key, starts, lexicon), _titles(documents, lexicon)
    for row in np.flatnonzero(spans["marked"] | (spans["value_name"] != "")).tolist():
        mention, given, value_name = mentions[row], int(spans["entity"][row]), spans["value_name"][row]
        spelled = mention.options[0] if mention.options and not mention.is_ambiguous else -1
        mention.referent = Referent(
            mention.type, given if given >= 0 else spelled, mention.key, value_name or mention.text
        )
    link_variants(mentions, lexicon)
    token_bounds = np.searchsorted(tokens.document, np.arange(len(documents) + 1))
    bounds = np.searchsorted(spans["first"], token_bounds).tolist()
    for row, (title, category) in enumerate(zip(titles, _categories(tokens, starts), strict=True)):
        own = mentions[bounds[row] : bounds[row + 1]]
        settle_namesakes([*own, title] if title else own, words.key[token_bounds[row] : token_bounds[row + 1]], lexicon)
        link_short_names(own, lexicon)
        resolver = Resolver(None if documents[row].marks else title, category, bool(lexicon.people_have_surnames))
        resolver.read(own)
    kept = np.array([mention.referent is not None for mention in mentions], bool)
    return _columns(spans.take(kept), [mention for mention in mentions if mention.referent], documents, tokens)


def _options(rows: np.ndarray, lexicon: Lexicon) -> tuple[list[list[int]], list[bool], list[bool]]:
    """For each row of the lexicon (or -1): the entities so spelled, is it an alias, is it ambiguous."""
    known = rows[rows >= 0]
    sizes = np.zeros(len(rows), int)
    sizes[rows >= 0] = np.searchsorted(lexicon.keys, lexicon.keys[known], side="right") - known
    entities = lexicon.entity[ranges(rows, sizes)].tolist()
    options = [entities[start:end] for start, end in pairwise([0, *sizes.cumsum().tolist()])]
    flags = np.zeros((2, len(rows)), bool)
    flags[:, rows >= 0] = lexicon.is_alias[known], lexicon.is_ambiguous[known]
    return options, flags[0].tolist(), flags[1].tolist()


def _describe(
    spans: Spans, documents: list[Document], tokens: Tokens, word_keys: np.ndarray, starts: np.ndarray, lexicon: Lexicon
) -> list[Mention]:
    """`starts` are the documents' `body_starts`."""
    first, end, root = (spans[column] for column in ("first", "end", "root"))
    texts = _texts(spans, documents, tokens)
    words = [text.lower().replace(",", "").split() or [text] for text in texts]

    head = tokens.head
    # In "the mayor, Ann Lee, spoke", Ann Lee has the role of "mayor".
    noun = np.where(tokens.dep.isin({"appos"})[root] & (head[root] < first), head[root], root)
    is_subject = tokens.dep.isin(SUBJECTS)[noun]
    is_main = is_subject & (head[head[noun]] == head[noun])
    partner = np.where(tokens.dep.isin({"conj"})[head[root]], head[head[root]], -1)
    closed = np.append(tokens.word.isin({")", "-RRB-", ">"}), False)[end]
    in_brackets = closed & tokens.word.isin({"(", "-LRB-", "<"})[first - 1] & (np.roll(end, 1) == first - 1)
    after_exchange = tokens.word.isin({":"})[first - 1] & tokens.word.isin({"("})[np.maximum(first - 3, 0)]
    is_ticker = closed & ((in_brackets & tokens.word.isin({"<"})[first - 1]) | after_exchange)
    before_comma = np.append(tokens.word.isin({","}), False)[end] & (np.roll(first, -1) == end + 1)
    titled, by_forename = genders(tokens, word_keys, first, lexicon)
    options, is_alias, is_ambiguous = _options(spans["row"], lexicon)
    arrays = {name: spans[name] for name in ("key", "ner", "type", "form", "is_title", "whole")}
    arrays |= {"sentence": tokens.sentence[first], "root": root, "governor": head[root], "partner": partner}
    arrays |= {"is_subject": is_subject, "is_main": is_main, "in_brackets": in_brackets}
    arrays |= {"is_ticker": is_ticker, "before_comma": before_comma}
    arrays["follows_naming_word"] = tokens.lower.isin(_NAMING_WORDS)[first - 1]
    arrays["in_heading"] = first < starts[tokens.document[first]]
    columns = {name: array.tolist() for name, array in arrays.items()}
    columns |= {"text": texts, "words": words, "options": options, "is_alias": is_alias, "is_ambiguous": is_ambiguous}
    own_genders = zip(columns["form"], words, titled, strict=True)
    columns["gender"] = [title if form == NAMED else _GENDERS.get(word[0], "") for form, word, title in own_genders]
    columns |= {"forename_gender": by_forename, "renames": _renames(spans, tokens, starts).tolist()}
    return list(map(Mention, *(columns[field.name] for field in fields(Mention) if field.init), strict=True))


def _texts(spans: Spans, documents: list[Document], tokens: Tokens) -> list[str]:
    """Each span's words. Where annotation has restored their case or composed their accents, they are taken so."""
    texts = []
    columns = (spans[name].tolist() for name in ("first", "end", "start_char", "end_char"))
    for row, first, end, start, stop in zip(tokens.document[spans["first"]].tolist(), *columns, strict=True):
        text = documents[row].text[start:stop]
        is_as_given = text.startswith(tokens.word[first]) and text.endswith(tokens.word[end - 1])
        if not is_as_given and (start, stop) == (tokens.start[first], tokens.end[end - 1]):
            text = "".join(
                " " * int(tokens.start[at] != tokens.end[at - 1]) + tokens.word[at] for at in range(first, end)
            )
        texts.append(" ".join(text.split()))
    return texts


def _renames(spans: Spans, tokens: Tokens, starts: np.ndarray) -> np.ndarray:
    """Names between a document's opening name and its first main verb, unless a preposition ties them elsewhere."""
    first, root = spans["first"], spans["root"]
    start = starts[tokens.document[first]]
    verbs = np.flatnonzero(tokens.head == np.arange(len(tokens)))
    opened = np.isin(start, first[spans["form"] == NAMED])
    related = tokens.dep.isin({"pobj", "conj", "poss"})[root] & ~tokens.lower.isin({"as"})[tokens.head[root]]
    related &= ~tokens.lower.isin(_NAMING_WORDS)[first - 1]
    verb = verbs[np.searchsorted(verbs, start).clip(max=len(verbs) - 1)]
    defines_subject = opened & tokens.lower.isin({"is", "was"})[verb]
    related |= np.append(tokens.word.isin({":"}), False)[spans["end"]]  # the language, in "(Old Norse: ...)"
    return defines_subject & (first > start) & (first < verb) & ~related


def _titles(documents: list[Document], lexicon: Lexicon) -> list[Mention | None]:
    titles: list[Mention | None] = [None] * len(documents)
    titled = [(row, bare) for row, d in enumerate(documents) if (bare := bare_title(d))]
    spellings = [bare for _, bare in titled] + [documents[row].title for row, _ in titled]
    keys, qualified_keys = np.split(name_keys(spellings)[0], 2)
    qualified = find(lexicon.keys, qualified_keys)
    rows = np.where(qualified >= 0, qualified, find(lexicon.keys, keys))
    for (row, bare), key, options, is_alias, is_ambiguous in zip(
        titled, keys.tolist(), *_options(rows, lexicon), strict=True
    ):
        kind = int(lexicon.entity_type[options[0]]) if options else NAME
        words = bare.lower().split(",")[0].split() or [bare]
        titles[row] = Mention(bare, words, key, kind, kind, NAMED, options, is_alias, is_ambiguous)
    return titles


def _categories(tokens: Tokens, starts: np.ndarray) -> list[str]:
    """The noun in "X is a ... noun" at the start of each document."""
    categories = [""] * len(starts)
    opening = tokens.sentence[starts[tokens.document]] == tokens.sentence
    for token in np.flatnonzero(opening & tokens.dep.isin({"attr"}))[::-1].tolist():
        categories[tokens.document[token]] = tokens.lower[token]
    return categories


def _columns(spans: Spans, mentions: list[Mention], documents: list[Document], tokens: Tokens) -> Mentions:
    referents = [mention.referent for mention in mentions if mention.referent]
    entity = np.array([referent.entity for referent in referents], np.int64)
    names = np.array([referent.name if referent.entity < 0 else "" for referent in referents], object)
    given_ids = np.where(entity < 0, spans["given_id"], "")
    if held := [row for row, referent in enumerate(referents) if referent.is_ambiguous and referent.name]:
        given_ids[held] = [AMBIGUOUS + letters for letters in letters_of(names[held]).to_pylist()]
    # A referent without a name is told apart from all others by its document's text and its place there.
    document = tokens.document[spans["first"]]
    places: dict[Referent, int] = {}
    place = np.array(list(map(places.setdefault, referents, spans["start_char"].tolist(), strict=True)), np.uint64)
    anonymous = id_keys([d.text for d in documents])[document] + place
    keys = np.array([referent.key for referent in referents], np.uint64)
    keys = np.select([given_ids != "", names != ""], [id_keys(given_ids), keys], anonymous)
    kinds = np.array([referent.type for referent in referents], np.int16)
    # A mention has its referent's type. But "French" stays a GROUP beside "France", and "France" a PLACE beside it.
    keeps_own = ((spans["type"] == GROUP) & (kinds != PERSON)) | (kinds == GROUP)
    types = np.where(keeps_own, spans["type"], kinds).astype(np.int16)
    # Only a name that stands alone leaves doubt about its type.
    doubtful = (spans["form"] == NAMED) & (types == spans["type"]) & ~spans["is_title"]
    return Mentions(
        **{column: spans[column].astype(np.int32) for column in ("first", "end", "root", "start_char", "end_char")},
        type=types,
        **{name: np.where(doubtful, spans[name], types == kind).astype(np.float32) for kind, name in enumerate(FITS)},
        whole=np.array([r.whole if r.entity < 0 else 1 for r in referents], np.float32),
        form=spans["form"].astype(np.int8),
        role=spans["role"].astype(np.int8),
        entity=np.where(entity >= 0, entity, outside_kb(keys)),
        name=_strings(names),
        given_id=_strings(given_ids),
        alias=_strings(np.array([mention.text * mention.is_variant for mention in mentions], object)),
        month=spans["month"].astype(np.int32),
        year=spans["year"].astype(np.int32),
    )


def _strings(values: np.ndarray) -> Strings:
    codes, distinct = pd.factorize(values)
    return Strings(codes, list(distinct))
