"""Mentions and what they refer to, while one document is being read."""

from dataclasses import dataclass, field


@dataclass(slots=True, eq=False)
class Referent:
    """Who or what some mentions of one document refer to."""

    type: int
    entity: int = -1  # row in the KB
    key: int = 0  # of the name, for an entity that the KB lacks
    name: str = ""
    gender: str = ""
    whole: float = 1.0  # the chance that the name is a whole, real one
    is_ambiguous: bool = False  # it is one of several entities of the KB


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
    is_ticker: bool = False  # "<ACM>" or "(NYSE: ACM)"
    before_comma: bool = False  # and the next mention follows that
    gender: str = ""  # as a pronoun, a noun or a title shows it
    forename_gender: str = ""
    is_title: bool = False  # a fuller form of the document's title
    whole: float = 1.0  # the chance that the name is a whole, real one
    renames: bool = False  # it stands where a text gives its subject's other names
    follows_naming_word: bool = False  # as in "known as X" and "or X"
    in_heading: bool = False  # in a first line that is the document's title
    referent: Referent | None = field(default=None, init=False)
    is_variant: bool = field(default=False, init=False)  # another full spelling of its referent's name
