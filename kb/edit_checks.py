"""Make an edit of what a curator asked for, or say why it cannot be."""

from sqlalchemy import Connection, Row

from kb.browse import describe_entity, list_aliases
from kb.edits import MERGE, PART, STATEMENT, Edit, list_edits, of_kind
from kb.errors import IrmieError
from kb.ids import NEW
from kb.letters import letters_of
from kb.readers.limits import NAME_CHARACTERS

_ALTERNATIVES = 10


def can_merge(entity: Row) -> bool:
    """Not a date or an amount from the text, nor a name that several entities share."""
    return bool(entity.given) or entity.id.startswith(NEW)


def merge_of(connection: Connection, id_: str, into: str) -> Edit:
    """If only one of the two is in the KB, that one stays, since its id is the user's."""
    subject, target = _entity(connection, id_), _entity(connection, into)
    if subject.id == target.id:
        raise IrmieError(f"{subject.name} cannot be merged with itself", "Choose another entity.")
    for entity in (subject, target):
        if not can_merge(entity):
            raise IrmieError(f"{entity.name} is neither in the KB nor a new name", "Correct its facts one by one.")
    if subject.given and not target.given:
        subject, target = target, subject
    return Edit(MERGE, subject.id, target.id, subject.name, target.name)


def id_if_parted(spelling: str) -> str:
    return NEW + letters_of([spelling])[0].as_py()


def can_part(entity: Row, spelling: str) -> bool:
    """The text is matched by letters alone, so other case, accents or punctuation cannot name another entity."""
    return can_merge(entity) and id_if_parted(spelling) not in (NEW, id_if_parted(entity.name))


def parting_of(connection: Connection, id_: str, spelling: str) -> Edit:
    entity, aliases = _entity(connection, id_), list_aliases(connection, id_)
    if spelling not in aliases:
        raise IrmieError(f"{entity.name} has no spelling {spelling!r}", "Look at its page for those that it has.")
    if not can_part(entity, spelling):
        raise IrmieError(f"irmie cannot tell {spelling!r} from {entity.name!r}", "Correct their facts one by one.")
    # Once "Acme" is parted from "Acme Inc", a run has to be told which of them "Acme Corp" is.
    similar = [alias for alias in aliases if set(spelling.casefold().split()) & set(alias.casefold().split())]
    merged = {edit.subject_name for edit in of_kind(list_edits(connection), MERGE)}  # these go when their merge does
    staying = [alias for alias in similar if alias != spelling and alias not in merged]
    return Edit(PART, id_if_parted(spelling), id_, spelling, entity.name, "|".join(staying))


def statement_of(relation: str, text: str) -> Edit:
    """Each line of the text is an alternative."""
    lines = list(dict.fromkeys(" ".join(line.split()) for line in text.splitlines() if line.strip()))
    if not 0 < len(lines) <= _ALTERNATIVES or max(map(len, lines)) > NAME_CHARACTERS:
        remedy = f"Write 1 to {_ALTERNATIVES} lines, of {NAME_CHARACTERS:,} characters at most."
        raise IrmieError("The statement is too long" if lines else "The statement is empty", remedy)
    for line in lines:
        if "{head}" not in line or "{tail}" not in line:
            remedy = 'Write a sentence with both, such as "{head} was hired by {tail}."'
            raise IrmieError(f"The statement {line!r} lacks {{head}} or {{tail}}", remedy)
    return Edit(STATEMENT, relation, "\n".join(lines))


def _entity(connection: Connection, id_: str) -> Row:
    if not (entity := describe_entity(connection, id_)):
        raise IrmieError(f"No entity has the id {id_} now", "It may have been merged. Search for its name.")
    return entity
