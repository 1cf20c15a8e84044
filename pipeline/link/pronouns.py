"""Decide whom or what "she", "it" and "the company" mean: a subject earlier in the sentence, or the document's."""

from dataclasses import dataclass, field

from pipeline.data.mentions import NAMED, NOMINAL, POSSESSIVE_PRONOUN
from pipeline.link.lexicon import GROUP, NAME, ORG, PERSON, THING
from pipeline.link.people import RELATIVES
from pipeline.link.referents import Mention, Referent
from pipeline.link.subject import FIRMS


@dataclass
class PronounResolver:
    """Reads one document's sentences in order, each after its names have their referents."""

    subject: Referent | None
    category: str  # the noun that the opening sentence says the subject is
    has_title: bool
    last_sentence: list[Mention] = field(default_factory=list)
    last_subject: Mention | None = None

    def read(self, sentence: list[Mention]) -> None:
        for position, mention in enumerate(sentence):
            if mention.form == NOMINAL and mention.words[0] in RELATIVES:
                mention.referent = Referent(PERSON, gender=mention.gender)
            elif mention.form != NAMED:
                resolve = self._resolve_thing if mention.gender in ("it", "") else self._resolve_person
                mention.referent = resolve(mention, sentence[:position], sentence[position + 1 :])
        self.last_subject = next((m for m in sentence if m.is_main and m.referent), self.last_subject)
        self.last_sentence = sentence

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
            # In "John married Mary. She ...", only Mary agrees.
            agreeing = [(m, referent) for m, referent in people(self.last_sentence) if referent.gender]
            others = others or (agreeing if len({referent for _, referent in agreeing}) == 1 else [])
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
            return owner if anaphor.words[0] in FIRMS and owner and owner.type == ORG else None
        for mention in reversed(before):
            if mention.referent and mention.referent.type in (ORG, THING, NAME) and mention.is_subject:
                return mention.referent
        if anaphor.is_subject and not anaphor.is_main:
            return None
        if topic and last and (topic is subject or last.sentence == anaphor.sentence - 1):
            return topic
        return Referent(ORG) if not self.has_title and not last else None
