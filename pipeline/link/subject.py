"""Whom or what a document with a title is about."""

from __future__ import annotations

import unicodedata

from pipeline.data.mentions import NAMED, NOMINAL
from pipeline.link.cores import core_of
from pipeline.link.lexicon import NAME, PERSON
from pipeline.link.referents import Mention

_LONGEST_NAME = 5  # words. A longer title is a headline


def title_mention(title: Mention, mentions: list[Mention]) -> Mention:
    """The first mention that is the title, or a short form of it. If there is none, the title itself."""
    if form := next((m for m in mentions if m.is_title or m.key == title.key), None):
        return form
    if _is_headline(title):
        return title
    words = _plain_words(title)
    for place, mention in enumerate(mentions):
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
        if other is not mention and other.type == PERSON and not other.renames:
            return False
    return False


def _is_headline(title: Mention) -> bool:
    return len(title.words) > _LONGEST_NAME or title.text.isupper()


def _plain_words(mention: Mention) -> set[str]:
    letters = unicodedata.normalize("NFKD", core_of(mention.text).text)
    return set("".join(letter for letter in letters if not unicodedata.combining(letter)).split())
