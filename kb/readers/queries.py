"""What is particular to the results of a SPARQL query, such as Wikidata's service exports."""

import codecs
import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from kb.readers.triples import literal

_LITERAL = re.compile(r'"(.*)"(?:@([A-Za-z0-9-]+)|\^\^<(.*)>)?', re.DOTALL)
_ESCAPE = re.compile(r"""\\(u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|[tbnrf"'\\])""")
_AFTER_A_COMMA = re.compile(r"(inc|ltd|llc|plc|co|corp|limited|jr|sr|ii|iii|the)\.?", re.IGNORECASE)


def term_text(cell: str) -> str:
    """A cell of SPARQL's TSV: <an IRI>, "text"@en, "a value"^^<its type>, or a bare number or word."""
    if cell.startswith("<") and cell.endswith(">"):
        return cell[1:-1]
    if not (parts := _LITERAL.fullmatch(cell)):
        return cell
    text = _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), parts[1])
    return literal(text, parts[2], parts[3]).text


def split_alt_labels(entities: pd.DataFrame) -> pd.DataFrame:
    """Wikidata's service joins aliases with commas. In any other table, or beside a |, a comma is part of a name."""
    if "id" not in entities or "aliases" not in entities or entities["aliases"].str.contains("|", regex=False).any():
        return entities
    if not entities["id"].str.startswith("http://www.wikidata.org/entity/").all():
        return entities
    rows = zip(entities["name"], entities["aliases"], strict=True)
    return entities.assign(aliases=["|".join(_aliases(name, joined.split(", "))) for name, joined in rows])


def _aliases(name: str, pieces: Sequence[str]) -> list[str]:
    """Put together again the aliases that have commas of their own, as far as that can be told.

    No alias equals the name or another alias. So in "Perth, Scotland, Perth, UK" each "Perth" only begins one, which
    runs on until a piece has a word of the name. To lose an alias costs less than to make Scotland a name of Perth.
    """
    words, counts = _words(name), Counter(pieces)
    aliases: list[list[str]] = []
    for piece in pieces:
        last = aliases[-1] if aliases else []
        is_unfinished = bool(last) and (last[0] == name or counts[last[0]] > 1)
        continues_it = is_unfinished and (len(last) == 1 or not words & _words(piece))
        inverts_name = (
            len(last) == 1 and name.endswith(f" {last[0]}") and piece[:1] == name[:1] and last[0] not in piece
        )
        continues_name = len(last) == 1 and name.endswith(f", {piece}")
        if last and (continues_it or inverts_name or continues_name or _AFTER_A_COMMA.fullmatch(piece)):
            last.append(piece)
        else:
            aliases.append([piece])
    return [", ".join(alias) for alias in aliases]


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold()))
