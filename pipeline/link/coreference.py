"""Read one document's mentions in order, and decide which entity each refers to.

Short names and acronyms go back to the full name. A pronoun goes to a subject earlier in its sentence, or else
to whom the document is about. Where two readings are likely, a mention is left without an entity.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from pipeline.data.mentions import NAMED, NOMINAL, POSSESSIVE_PRONOUN
from pipeline.link.lexicon import GROUP, NAME, ORG, PERSON, PLACE, THING
from pipeline.link.words import HONORIFICS

_NAME_SUFFIXES = {"jr.", "sr.", "jr", "sr", "ii", "iii", "iv"}


@dataclass(slots=True, eq=False)
class Referent:
    """Who or what some mentions of one document refer to."""

    type: int
    entity: int = -1  # row in the KB
    key: int = 0  # of the name, for an entity that the KB lacks
    name: str = ""
    gender: str = ""
    may_be_broken: bool = False


@dataclass(slots=True, eq=False)
class Mention:
    """One mention, while its document is being read."""

    text: str
    words: list[str]
    key: int
    ner: int
    type: int
    form: int
    options: list[int]  # KB entities with this spelling, likeliest first
    is_alias: bool
    is_ambiguous: bool
    sentence: int = -1
    root: int = -1
    governor: int = -1
    is_subject: bool = False  # of a clause, itself or through an apposition
    is_main: bool = False  # that clause is the sentence's main one
    partner: int = -1  # the token that this mention's governor is joined to by "and"
    in_brackets: bool = False  # alone in brackets, straight after another mention
    gender: str = ""
    is_title: bool = False  # a fuller form of the document's title
    may_be_broken: bool = False
    renames: bool = False  # it stands where a text gives its subject's other names
    referent: Referent | None = field(default=None, init=False)


@dataclass
class Resolver:
    """The state of reading one document."""

    title: Mention | None
    category: str  # the noun that the opening sentence says the subject is
    need_surnames: bool
    subject: Referent | None = None
    by_key: dict[int, Referent] = field(default_factory=dict)
    by_word: dict[str, Referent] = field(default_factory=dict)
    linked: dict[int, Referent] = field(default_factory=dict)
    last_subject: Mention | None = None

    def read(self, mentions: list[Mention]) -> None:
        if self.title:
            self._find_subject(self.title, mentions)
        start = 0
        for end in range(1, len(mentions) + 1):
            if end == len(mentions) or mentions[end].sentence != mentions[start].sentence:
                self._read_sentence(mentions[start:end])
                start = end

    def _find_subject(self, title: Mention, mentions: list[Mention]) -> None:
        """The title names the subject if it is a name in the KB or in the text."""
        forms = (m for m in mentions if m.is_title or m.key == title.key)
        surnames = (m for m in mentions if m.words == title.words[-1:] and PERSON in (title.type, m.type))
        mention = next(forms, None) or next(surnames, title)
        genders = Counter(m.gender for m in mentions[:12] if m.form != NAMED and m.gender in ("he", "she"))
        kind = title.type if title.options or mention is title else mention.type
        if kind == NAME and mention is title:
            return
        entity = self._choose(title)
        self.subject = mention.referent = self.linked[entity] = Referent(kind, entity, title.key, title.text)
        self.subject.gender = genders.most_common(1)[0][0] if genders and kind == PERSON else ""
        self._remember(title, self.subject)
        self._remember(mention, self.subject)

    def _read_sentence(self, sentence: list[Mention]) -> None:
        for position, mention in enumerate(sentence):
            if mention.form == NAMED and not mention.referent:
                mention.referent = self._resolve_name(mention, sentence[position - 1] if position else None)
        for position, mention in enumerate(sentence):
            if mention.form != NAMED:
                resolve = self._resolve_thing if mention.gender in ("it", "") else self._resolve_person
                mention.referent = resolve(mention, sentence[:position], sentence[position + 1 :])
        self.last_subject = next((m for m in sentence if m.is_main and m.referent), self.last_subject)

    def _resolve_name(self, mention: Mention, previous: Mention | None) -> Referent:
        if mention.key in self.by_key:
            return self.by_key[mention.key]
        words = [word for word in mention.words if word not in HONORIFICS] or mention.words
        if previous and previous.referent and mention.in_brackets and _abbreviates(mention.text, previous.text):
            self.by_key[mention.key] = previous.referent
            return previous.referent
        if mention.renames and not mention.options and self.subject and self.subject.type == mention.type:
            self._remember(mention, self.subject)
            return self.subject
        short = len(words) == 1
        earlier = self.by_word.get(words[0]) if short and mention.type <= NAME else None
        if mention.type == PERSON and not short and not mention.options:
            earlier = self.by_word.get(f"{words[0]} {words[-1]}")
        # After "Jack London", "London wrote" is he, but "in London" is the KB's city.
        means_kb_entity = mention.type == GROUP or (mention.ner == PLACE and not mention.is_subject)
        if earlier and not (mention.options and means_kb_entity):
            return earlier
        personal = mention.type == PERSON or len(words) < len(mention.words)
        entity = -1 if short and personal and mention.is_alias else self._choose(mention)
        referent = self.linked.get(entity) if entity >= 0 else None
        if not referent:
            half_a_name = short and personal and self.need_surnames and entity < 0
            name = "" if half_a_name else mention.text
            referent = self.linked[entity] = Referent(PERSON if personal else mention.type, entity, mention.key, name)
            referent.may_be_broken = mention.may_be_broken
        self._remember(mention, referent)
        return referent

    def _choose(self, mention: Mention) -> int:
        for entity in mention.options:
            if entity in self.linked:
                return entity
        return mention.options[0] if mention.options and not mention.is_ambiguous else -1

    def _remember(self, mention: Mention, referent: Referent) -> None:
        self.by_key[mention.key] = referent
        words = [word for word in mention.words if word[0].isalpha() and word[-1] != "." and word not in _NAME_SUFFIXES]
        if len(words) < 2:
            return
        if referent.type == PERSON:
            surname = words[words.index("of", 1) - 1] if "of" in words[1:] else words[-1]  # "Ann Lee of Leeds"
            short = [words[0], surname, f"{words[0]} {surname}"]
        elif referent.type in (ORG, THING, NAME):
            initials = "".join(word[0] for word in mention.text.split() if word[0].isupper()).lower()
            short = [initials] if len(initials) > 2 else []
            if referent is self.subject:
                short.append(words[0])
        else:
            return
        for word in short:
            if self.subject is None or self.by_word.get(word) is not self.subject:
                self.by_word[word] = referent

    def _resolve_person(self, pronoun: Mention, before: list[Mention], after: list[Mention]) -> Referent:
        # In "his friend John", he is not John.
        owned = [
            m.referent for m in after if pronoun.form == POSSESSIVE_PRONOUN and pronoun.governor in (m.root, m.governor)
        ]

        def people(mentions: list[Mention]) -> list[tuple[Mention, Referent]]:
            pairs = [(m, m.referent) for m in mentions if m.referent and m.referent.type == PERSON]
            return [
                (m, referent)
                for m, referent in pairs
                if referent.gender in ("", pronoun.gender) and referent not in owned
            ]

        earlier, last = people(before), people([self.last_subject] if self.last_subject else [])
        subject = self.subject if self.subject and self.subject.gender == pronoun.gender else None
        is_object = pronoun.form != POSSESSIVE_PRONOUN and not pronoun.is_subject
        # In order: the other half of "Ann and her brother"; an earlier pronoun or the document's subject; a subject.
        choices = [referent for m, referent in earlier if m.root == pronoun.partner]
        choices += [referent for m, referent in earlier if m.form != NAMED or referent is subject]
        choices += [referent for m, referent in reversed(earlier) if m.is_subject and not is_object]
        if not choices and pronoun.form == POSSESSIVE_PRONOUN and not any(m.is_main for m in before):
            choices = [referent for m, referent in people(after) if m.is_main and (referent is subject or not subject)]
        if choices:
            referent = choices[0]
        elif subject and last and last[0][1] is not subject and pronoun.is_subject:
            referent = Referent(PERSON)  # the document's subject and the last sentence's are equally likely
        else:
            others = last if is_object else last + earlier
            referent = subject or (others[0][1] if others else Referent(PERSON))
        referent.gender = pronoun.gender
        return referent

    def _resolve_thing(self, anaphor: Mention, before: list[Mention], after: list[Mention]) -> Referent | None:
        subject = self.subject if self.subject and self.subject.type != PERSON else None
        last = self.last_subject
        topic = last.referent if last and last.referent and last.referent.type not in (PERSON, GROUP) else None
        if anaphor.form == NOMINAL:
            if anaphor.words[0] == self.category:
                return subject
            owner = subject or topic
            return owner if anaphor.words[0] in ("company", "firm") and owner and owner.type == ORG else None
        for mention in reversed(before):
            if mention.referent and mention.referent.type in (ORG, THING, NAME) and mention.is_subject:
                return mention.referent
        if anaphor.is_subject and not anaphor.is_main:
            return None
        if topic and last and (topic is subject or last.sentence == anaphor.sentence - 1):
            return topic
        return Referent(ORG) if not self.title and not last else None


def _abbreviates(short: str, full: str) -> bool:
    letters = iter(full.lower())
    return short[0].lower() == full[0].lower() and all(c in letters for c in short.lower() if c.isalnum())
