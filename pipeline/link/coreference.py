"""Read one document's mentions in order, and decide which entity each refers to.

Short names and acronyms go back to the full name. Where two readings are likely, a mention is left without an entity.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from pipeline.data.mentions import NAMED, NOMINAL
from pipeline.link.cores import core_of
from pipeline.link.lexicon import GROUP, NAME, ORG, PERSON, PLACE, THING
from pipeline.link.pronouns import PronounResolver
from pipeline.link.referents import Mention, Referent
from pipeline.link.subject import is_about_person, shares_first_word, title_mention, type_of_thing
from pipeline.link.words import HONORIFICS

_NAME_SUFFIXES = {"jr.", "sr.", "jr", "sr", "ii", "iii", "iv"}


@dataclass
class Resolver:
    """The state of reading one document."""

    title: Mention | None
    category: str  # the noun that the opening sentence says the subject is
    need_surnames: bool
    subject: Referent | None = None
    subject_has_first_word: bool = True  # "Acme" alone means the subject "Acme Rocket"
    by_key: dict[int, Referent] = field(default_factory=dict)
    by_word: dict[str, Referent] = field(default_factory=dict)
    companies: dict[str, Referent] = field(default_factory=dict)  # by the core of the name
    by_first_words: dict[str, Referent] = field(default_factory=dict)  # of those cores
    linked: dict[int, Referent] = field(default_factory=dict)
    definitions: dict[int, Mention] = field(default_factory=dict)  # the full name, by an abbreviation's key

    def read(self, mentions: list[Mention]) -> None:
        if self.title:
            self._find_subject(self.title, mentions)
        for before, mention in pairwise(mentions):
            if _is_defined(mention, before):
                self.definitions.setdefault(mention.key, before)
        pronouns, start = PronounResolver(self.subject, self.category, bool(self.title)), 0
        for end in range(1, len(mentions) + 1):
            if end == len(mentions) or mentions[end].sentence != mentions[start].sentence:
                self._read_names(mentions[start:end])
                pronouns.read(mentions[start:end])
                start = end

    def _find_subject(self, title: Mention, mentions: list[Mention]) -> None:
        """The title names the subject if it is a name in the KB or in the text, or if the text opens with "She"."""
        mention = title_mention(title, mentions)
        kind = title.type if title.options or mention is title else mention.type
        if (not title.options or kind == NAME) and is_about_person(title, mention, mentions):
            kind = mention.type = PERSON
        if kind == PERSON and not title.options and not mention.options:
            kind = mention.type = type_of_thing(mention, self.category, mentions)
        if kind == NAME and mention is title:
            return
        entity = self._choose(title)
        if mention.is_title and (entity < 0 or not mention.is_variant) and self._choose(mention) >= 0:
            entity = self._choose(mention)  # the KB has the name in full
        self.subject = mention.referent = self.linked[entity] = Referent(kind, entity, title.key, title.text)
        self.subject.is_ambiguous = entity < 0 and title.is_ambiguous
        first_pronouns = [m for m in mentions[:12] if m.form not in (NAMED, NOMINAL)]
        genders = Counter(m.gender for m in first_pronouns if m.gender in ("he", "she"))
        self.subject.gender = genders.most_common(1)[0][0] if genders and kind == PERSON else ""
        mention.is_variant = mention.is_title and mention.key != title.key
        self.subject_has_first_word = not shares_first_word(title, mention, mentions)
        self._remember(title, self.subject)
        self._remember(mention, self.subject)

    def _read_names(self, sentence: list[Mention]) -> None:
        for position, mention in enumerate(sentence):
            if mention.form == NAMED and not mention.referent:
                mention.referent = self._resolve_name(mention, sentence[:position][-2:])

    def _resolve_name(self, mention: Mention, before: list[Mention]) -> Referent:
        """`before` are the last mentions of its sentence."""
        if (known := self.by_key.get(mention.key)) and _agree(mention, known) and not _is_other(mention, known):
            return known
        words = [word for word in mention.words if word not in HONORIFICS] or mention.words
        if defined := self._defined(mention, before):
            self.by_key[mention.key], mention.is_variant = defined, True
            return defined
        if self.subject and not mention.options and _renames(mention, self.subject):
            mention.is_variant = True
            self._remember(mention, self.subject)
            return self.subject
        short = len(words) == 1
        earlier = self.by_word.get(words[0]) if short and mention.type <= NAME else None
        if mention.type == PERSON and not short and not mention.options:
            earlier = self.by_word.get(f"{words[0]} {words[-1]}")
            if earlier and not core_of(earlier.name, PERSON).fits(core_of(mention.text, PERSON).mark):
                earlier = None  # another middle name
        # After "Jack London", "London wrote" is he, but "in London" is the KB's city.
        means_kb_entity = mention.type == GROUP or (mention.ner == PLACE and not mention.is_subject)
        if earlier and _agree(mention, earlier) and not (mention.options and means_kb_entity):
            return earlier
        if company := self._shortened_company(mention, means_kb_entity):
            return company
        if earlier and short and not _agree(mention, earlier):
            return Referent(PERSON, gender=mention.gender)  # "Mrs Lee", after Tom Lee
        personal = mention.type == PERSON or len(words) < len(mention.words)
        entity = -1 if short and personal and mention.is_alias else self._choose(mention)
        referent = self.linked.get(entity) if entity >= 0 else None
        if not referent:
            half_a_name = short and personal and self.need_surnames and entity < 0
            name = "" if half_a_name else mention.text
            referent = self.linked[entity] = Referent(PERSON if personal else mention.type, entity, mention.key, name)
            referent.whole = mention.whole
            referent.is_ambiguous = entity < 0 and mention.is_ambiguous and not (short and mention.is_alias)
            referent.gender = (mention.gender or mention.forename_gender) if personal else ""
        self._remember(mention, referent)
        return referent

    def _defined(self, mention: Mention, before: list[Mention]) -> Referent | None:
        """The referent for which the document defines this abbreviation, here or later, or gives this ticker."""
        if mention.is_ticker and mention.text.isupper():
            owners = before[-1:] if mention.in_brackets else before[:1]  # the exchange may be a mention too
            return owners[0].referent if owners else None
        if full := self.definitions.pop(mention.key, None):
            full.referent = full.referent or self._resolve_name(full, [])
            return full.referent
        return None

    def _shortened_company(self, mention: Mention, may_be_place: bool) -> Referent | None:
        """After "Acme Tool Works Inc", it is "Acme Tool Works", "Acme Tool" or "Acme"."""
        if not self.companies or mention.type == GROUP or (core := core_of(mention.text)).mark:
            return None
        if mention.options and not mention.is_variant and (may_be_place or len(mention.words) > 1):
            return None
        return self.companies.get(core.text) or (None if may_be_place else self.by_first_words.get(core.text))

    def _choose(self, mention: Mention) -> int:
        for entity in mention.options:
            if entity in self.linked:
                return entity
        return mention.options[0] if mention.options and not mention.is_ambiguous else -1

    def _remember(self, mention: Mention, referent: Referent) -> None:
        self.by_key[mention.key] = referent
        words = [word for word in mention.words if word[0].isalpha() and word[-1] != "." and word not in _NAME_SUFFIXES]
        if len(mention.words) > 1 and referent.type == ORG:
            self._remember_company(mention, referent)
        if len(words) < 2:
            return
        if referent.type == PERSON:
            surname = words[words.index("of", 1) - 1] if "of" in words[1:] else words[-1]  # "Ann Lee of Leeds"
            short = [surname, f"{words[0]} {surname}"]
            if words[0] not in self.by_first_words and words[0] not in self.companies:
                short.append(words[0])
        elif referent.type in (ORG, THING, NAME):
            initials = "".join(word[0] for word in mention.text.split() if word[0].isupper()).lower()
            short = [initials] if len(initials) > 2 else []
            if referent is self.subject and self.subject_has_first_word:
                short.append(words[0])
        else:
            return
        for word in short:
            if self.subject is None or self.by_word.get(word) is not self.subject:
                self.by_word[word] = referent

    def _remember_company(self, mention: Mention, referent: Referent) -> None:
        if (core := core_of(mention.text)).mark:
            self.companies.setdefault(core.text, referent)
            words = core.text.split()
            for count in range(1, len(words)):
                self.by_first_words.setdefault(" ".join(words[:count]), referent)


def _renames(mention: Mention, subject: Referent) -> bool:
    """NER often mistakes the type of a person's other name, but then it has several words."""
    may_be_personal = subject.type == PERSON and mention.type in (ORG, THING, NAME) and len(mention.words) > 1
    return mention.renames and (subject.type == mention.type or (may_be_personal and mention.follows_naming_word))


def _agree(mention: Mention, referent: Referent) -> bool:
    return not mention.gender or referent.gender in ("", mention.gender)


def _is_other(mention: Mention, referent: Referent) -> bool:
    """Whether the context has tied this mention to a namesake of the referent."""
    return (
        len(mention.options) == 1
        and referent.entity >= 0
        and mention.before_comma
        and referent.entity not in mention.options
    )


def _is_defined(mention: Mention, before: Mention) -> bool:
    """Whether it is another name for the one before. After a term, any term of its type in brackets is."""
    if not (mention.in_brackets and mention.form == before.form == NAMED):
        return False
    is_synonym = mention.type == before.type > NAME and not (mention.options and before.options)
    return is_synonym or _abbreviates(mention.text, before.text)


def _abbreviates(short: str, full: str) -> bool:
    letters = iter(full.lower())
    return short[0].lower() == full[0].lower() and all(c in letters for c in short.lower() if c.isalnum())
