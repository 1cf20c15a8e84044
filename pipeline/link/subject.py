"""Whom or what a document with a title is about."""

import unicodedata

from pipeline.data.mentions import NAMED, NOMINAL
from pipeline.link.cores import core_of
from pipeline.link.lexicon import NAME, ORG, PERSON, THING
from pipeline.link.referents import Mention

FIRMS = ("company", "firm")
_LONGEST_NAME = 5  # words. A longer title is a headline


def title_mention(title: Mention, mentions: list[Mention]) -> Mention:
    """The first mention that is the title, or a short form of it. If there is none, the title itself.

    One that has a type goes first, and then one in a sentence: in a heading NER has no context to tell the type by.
    """
    if forms := [m for m in mentions if m.is_title or m.key == title.key]:
        return min(forms, key=lambda form: (form.type == NAME and form.key == title.key, form.in_heading))
    if _is_headline(title):
        return title
    words = _plain_words(title)
    for place, mention in enumerate(m for m in mentions if not m.in_heading):
        opens_text = place == 0 and mention.is_subject and mention.form == NAMED and mention.type <= NAME
        if mention.words == title.words[-1:] and PERSON in (title.type, mention.type):
            return mention
        if opens_text and not mention.options and _plain_words(mention) < words:
            return mention
    return title


def is_about_person(title: Mention, mention: Mention, mentions: list[Mention]) -> bool:
    """Whether the text says "he" or "she" before it names any other person who could be meant."""
    if _is_headline(title):
        return False
    for other in mentions:
        if other.form not in (NAMED, NOMINAL):
            return other.gender in ("he", "she") and other.is_subject
        if other is not mention and other.type == PERSON and not (other.renames or other.in_heading):
            return False
    return False


def type_of_thing(subject: Mention, category: str, mentions: list[Mention]) -> int:
    """For a subject that NER took for a person: another type if the text says "it" and never "he" or "she"."""
    genders = {m.gender for m in mentions if m.form not in (NAMED, NOMINAL)}
    has_forename = len(subject.words) > 1 and bool(subject.forename_gender)
    if has_forename or genders != {"it"} or not any(m.gender == "it" and m.is_subject for m in mentions):
        return PERSON
    return ORG if category in FIRMS else THING


def shares_first_word(title: Mention, subject: Mention, mentions: list[Mention]) -> bool:
    """Whether another firm in the document starts as the subject does: "Acme Ltd" under the title "Acme Rocket"."""
    own = {core_of(title.text).text, core_of(subject.text).text}
    cores = [core_of(m.text) for m in mentions if m.form == NAMED and m.words[0] == title.words[0]]
    return any(core.mark and core.text not in own for core in cores)


def _is_headline(title: Mention) -> bool:
    return len(title.words) > _LONGEST_NAME or title.text.isupper()


def _plain_words(mention: Mention) -> set[str]:
    letters = unicodedata.normalize("NFKD", core_of(mention.text).text)
    return set("".join(letter for letter in letters if not unicodedata.combining(letter)).split())
