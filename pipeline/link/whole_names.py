"""Mend the edges of names, where NER cuts a company's short or lets in the words before it."""

import numpy as np

from pipeline.data.tokens import Tokens
from pipeline.link.lexicon import CAPITAL, DATE, GROUP, NUMBER, ORG, PERSON, PLACE
from pipeline.link.names import MAX_NAME_TOKENS, Names, find_names
from pipeline.link.words import (
    COMMA,
    COMMON,
    DIGIT,
    GLUE,
    LEGAL,
    MARK,
    NO_ENTITY,
    OF,
    OPENING,
    PARTICLE,
    POSSESSIVE,
    PROPER,
    STOP,
    Words,
)

_JOINING = {"and", "&"}
_WITHIN_NAMES = {*_JOINING, "for", "(", ")"}
_OPENED_BY = {">": "<", "”": "“", '"': '"'}  # round brackets often hold two names: "(Ann Lee, Acme Inc)"
_NOUN_FORMS = {"corp", "co"}  # legal forms that a name can be built around


def find_whole_names(tokens: Tokens, words: Words) -> Names:
    names = _with_companies(find_names(tokens, words), tokens, words)
    return _with_numbers(_without_descriptions(names, tokens, words), tokens)


def _with_companies(names: Names, tokens: Tokens, words: Words) -> Names:
    """A legal form ends a name, and from there it is plainer where that starts: "A and W Brands Inc"."""
    legal = words.has(LEGAL)
    last_forms = np.flatnonzero(legal & ~np.append(legal[1:], False) & ~words.has(OPENING)).tolist()
    found = [(first, last + 1) for last in last_forms if (first := _company_start(last, tokens, words)) < last]
    if not found:
        return names
    first, end = np.array(found, np.int32).T
    kept = np.append(end[:-1] <= first[1:], True)  # "Acme Co Holdings Ltd" is one name
    first, end = first[kept], end[kept]
    goes_on = _goes_on(end, names, tokens, words)
    first, end = first[~goes_on], end[~goes_on]
    clear = np.searchsorted(first, names.end) == np.searchsorted(end, names.first, side="right")
    rest = _cut_around(Names(*(column[~clear] for column in names)), first, end, words)
    parts = Names(*(column[clear] for column in names)), rest, Names(first, end, np.full(len(first), ORG, np.int32))
    joined = [np.concatenate(columns) for columns in zip(*parts, strict=True)]
    return Names(*(column[np.argsort(joined[0], kind="stable")] for column in joined))


def _goes_on(end: np.ndarray, names: Names, tokens: Tokens, words: Words) -> np.ndarray:
    """Whether the name that NER found rightly goes on after these legal forms, as "Acme Co Holdings" does."""
    name_end = np.append(names.end, 0)[np.searchsorted(names.first, end - 1, side="right") - 1]
    label = np.append(words.label, [NO_ENTITY] * 2)
    # "Acme Corp of America", but neither "Acme Corp of Leeds" nor "Acme Inc of West End".
    is_noun = tokens.lower.map(lambda form: form.rstrip(".") in _NOUN_FORMS)[end - 1]
    by_of = np.append(words.has(OF), False)[end] & is_noun & (label[end + 1] != PLACE)
    is_title = label[name_end] == PERSON  # "Acme Co Chairman Ann Lee"
    by_word = np.append(words.has(PROPER) & words.has(CAPITAL), False)[end] & ~is_title
    return (name_end > end) & (by_of | by_word)


def _cut_around(names: Names, first: np.ndarray, end: np.ndarray, words: Words) -> Names:
    """What is left of these names before the companies that they run into: "Bolt" of "Bolt and Acme Inc"."""
    stop = first[np.searchsorted(end, names.first, side="right")] - 1
    kept = (stop > names.first) & ~words.has(CAPITAL)[stop] & words.has(CAPITAL)[stop - 1]
    return Names(names.first[kept], stop[kept], names.type[kept])


def _company_start(last: int, tokens: Tokens, words: Words) -> int:
    if (enclosed := _enclosed_start(last, tokens, words)) < last:
        return enclosed
    flags, first = words.flags, last
    while last - first < MAX_NAME_TOKENS - 1 and not flags[first] & OPENING:
        before = first - 1
        only_forms = all(flags[first : last + 1] & LEGAL)
        if tokens.word[before] == ")" and only_forms and (opened := _opening_bracket(before, tokens)):
            before = opened - 1  # "Acme (Europe) Ltd"
        elif not flags[before] & OPENING and _joins(before, only_forms, tokens, words):
            before -= 1
        is_other_company = flags[before] & LEGAL and not only_forms and before < first - 1
        if is_other_company or not _is_name_word(before, only_forms, tokens, words):
            break
        first = before
    return last if all(flags[first : last + 1] & LEGAL) else first


def _enclosed_start(last: int, tokens: Tokens, words: Words) -> int:
    """Quotes or angle brackets that hold nothing but the name show its start: “Lee, Ray and Bolt Inc”."""
    opening = _OPENED_BY.get(tokens.word[last + 1]) if last + 1 < len(tokens) else None
    if not opening:
        return last
    for token in range(last - 1, max(last - MAX_NAME_TOKENS, -1), -1):
        flags, word = words.flags[token], tokens.word[token]
        if word == opening:
            return token + 1 if words.flags[token + 1] & CAPITAL else last
        ends_other_company = flags & LEGAL and not words.flags[token + 1] & LEGAL
        is_small = flags & (COMMA | GLUE | PARTICLE | POSSESSIVE | OF) or word in _WITHIN_NAMES
        if ends_other_company or not (flags & CAPITAL or is_small):
            break
    return last


def _opening_bracket(closing: int, tokens: Tokens) -> int:
    near = range(closing - 2, max(closing - 5, tokens.sentence_bounds[tokens.sentence[closing]]), -1)
    return next((token for token in near if tokens.word[token] == "("), 0)


def _joins(token: int, only_forms: bool, tokens: Tokens, words: Words) -> bool:
    """Whether this small word or mark lies within the name that follows it."""
    flags, label = words.flags, words.label
    if flags[token] & (GLUE | PARTICLE) or (flags[token] & COMMA and only_forms):
        return True
    if tokens.word[token] in _JOINING:
        is_initial = len(tokens.word[token - 1].rstrip(".")) == 1
        one_entity = label[token] == ORG and not tokens.begins_entity[token + 1] and not tokens.begins_entity[token]
        return only_forms or is_initial or one_entity or bool(flags[token - 1] & flags[token + 1] & COMMON)
    in_one_entity = label[token] == ORG and not tokens.begins_entity[token + 1]
    if flags[token] & POSSESSIVE:  # "Lee's Bakery Inc", but not "Acme Corp's Bolt Inc"
        return in_one_entity and not flags[token - 1] & LEGAL
    # "First Bank of Leeds Inc", but not "Chairman of Acme Inc".
    follows_long_name = label[token - 1] == ORG and not tokens.begins_entity[token - 1]
    return bool(flags[token] & OF) and (in_one_entity or follows_long_name)


def _is_name_word(token: int, only_forms: bool, tokens: Tokens, words: Words) -> bool:
    flags = words.flags[token]
    if not flags & CAPITAL or flags & MARK or (words.label[token] == DATE and not only_forms):
        return False
    if flags & STOP and len(tokens.word[token]) > 1 and not flags & PROPER:
        return False
    # At the start of a sentence a capital says nothing, and before a whole name "Canadian" is no part of it.
    outside_entity = words.label[token] != ORG and tokens.begins_entity[token + 1] and not only_forms
    is_plain_word = flags & OPENING and not flags & PROPER
    return not (outside_entity and (is_plain_word or words.label[token] == GROUP))


def _without_descriptions(names: Names, tokens: Tokens, words: Words) -> Names:
    """The name in "Leeds-based Acme" is Acme, and in "Acme spokesman Tom Lee" it is Tom Lee."""
    ends_phrase = tokens.word.map(lambda word: word.endswith("ed") and (word.islower() or "-" in word[:-4]))
    ends_phrase &= np.roll(words.has(GLUE), 1) | tokens.word.map(lambda word: "-" in word)
    is_noun = tokens.tag.isin({"NN", "NNS"}) & ~words.has(CAPITAL | PARTICLE | STOP | DIGIT | MARK)
    between_capitals = np.roll(words.has(CAPITAL), 1) & np.roll(words.has(CAPITAL), -1)
    describes_next = np.roll(words.has(CAPITAL), -2) & tokens.dep.isin({"compound", "nmod"})
    ends_phrase |= is_noun & between_capitals & describes_next
    descriptions = np.append(-1, np.flatnonzero(ends_phrase))
    latest = descriptions[np.searchsorted(descriptions, names.end - 1) - 1]
    holds_one = (latest >= names.first) & (names.type != DATE) & (names.type != NUMBER)
    return names._replace(first=np.where(holds_one, latest + 1, names.first).astype(np.int32))


def _with_numbers(names: Names, tokens: Tokens) -> Names:
    """In "3 Rivers Foods", unlike "3 Acme plants", the number belongs to the name's own noun."""
    number = np.maximum(names.first - 1, 0)
    is_number = tokens.word.map(str.isdecimal)[number] & (tokens.sentence[number] == tokens.sentence[names.first])
    modifies_name = (tokens.head[number] >= names.first) & (tokens.head[number] < names.end)
    stands_alone = ~tokens.dep.isin({"compound", "nmod", "amod"})[names.end - 1]
    earlier_end = np.append(0, names.end[:-1])[: len(number)]
    is_free = (earlier_end <= number) | np.isin(np.roll(names.type, 1), (DATE, NUMBER))
    takes = is_number & modifies_name & stands_alone & is_free & (names.first > 0)
    takes &= ~np.isin(names.type, (PERSON, PLACE, GROUP, DATE, NUMBER))
    absorbed = np.append(takes[1:] & (names.end[:-1] == names.first[1:]), False)[: len(takes)]
    first = np.where(takes, number, names.first).astype(np.int32)
    return Names(first[~absorbed], names.end[~absorbed], names.type[~absorbed])
