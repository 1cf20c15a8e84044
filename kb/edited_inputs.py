"""Apply a curator's edits to what a run starts from, as if the user had changed --entities and --relations."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kb.edits import MERGE, PART, STATEMENT, Edit, of_kind, survivors
from kb.knowledge import KnowledgeBase
from kb.letters import letters_of


def with_entity_edits(kb: KnowledgeBase, edits: Sequence[Edit]) -> tuple[KnowledgeBase, dict[str, str]]:
    """The KB in which each edit's entities are listed, merged or apart. And the id that each merged id has become.

    A new name has to be listed, or linking would go on joining and parting it by its own rules.
    """
    merges, parts = of_kind(edits, MERGE), of_kind(edits, PART)
    if not (merges or parts):
        return kb, {}
    parted = [edit.subject_name for edit in parts]
    kb = _without_aliases(kb, parted)
    names = {edit.target: edit.target_name for edit in (*merges, *parts)}
    names |= {edit.subject: edit.subject_name for edit in (*merges, *parts)}
    # An entity of the KB is only ever merged away by its id, never because it has the name of a new one.
    now = _ids_now(kb, names) | {edit.subject: edit.subject for edit in merges}
    listed = pd.DataFrame({"id": [now[id_] for id_ in names], "name": list(names.values()), "type": ""})
    staying = [(now[edit.target], alias) for edit in parts for alias in edit.target_aliases.split("|") if alias]
    kb = _without_aliases(kb.extended(listed, pd.DataFrame(staying, columns=["id", "alias"])), parted)

    becomes = survivors({edit.subject: now[edit.target] for edit in merges})
    ids, rows = pd.Index(kb.entities["id"]), np.arange(len(kb.entities))
    rows[ids.get_indexer(list(becomes))] = ids.get_indexer(list(becomes.values()))
    return kb.merged(rows), becomes


def _without_aliases(kb: KnowledgeBase, spellings: list[str]) -> KnowledgeBase:
    is_spelled_so = _letters(kb.aliases["alias"]).isin(letters_of(spellings).to_pylist())
    return replace(kb, aliases=kb.aliases[~is_spelled_so])


def _ids_now(kb: KnowledgeBase, names: dict[str, str]) -> dict[str, str]:
    """An id stays as it is, unless the KB lacks it and has just one entity with its name or alias."""
    ids = kb.entities["id"]
    lost = pd.Series(names, dtype="str").drop(ids[ids.isin(names)])
    spellings = pd.concat([kb.entities["name"].set_axis(ids), kb.aliases["alias"].set_axis(ids[kb.aliases["entity"]])])
    letters = _letters(spellings)
    owners = letters[letters.isin(_letters(lost))].rename_axis("id").reset_index(name="letters").drop_duplicates()
    sole_owner = owners.drop_duplicates("letters", keep=False).set_index("letters")["id"]
    return {id_: id_ for id_ in names} | _letters(lost).map(sole_owner).dropna().to_dict()


def _letters(names: pd.Series) -> pd.Series:
    return pd.Series(pd.array(letters_of(names.astype("str")), "str"), names.index)


def merged_seeds(pairs: pd.DataFrame, becomes: dict[str, str]) -> pd.DataFrame:
    """Seeds under the ids that `with_entity_edits` has left. Of two that have become one, the first stays."""
    pairs = pairs.assign(**{side: pairs[side].replace(becomes) for side in ("head", "tail")})
    return pairs[pairs["head"] != pairs["tail"]].drop_duplicates(["head", "tail"], ignore_index=True)


def with_statement_edits(written: pd.DataFrame, relations: Sequence[str], edits: Sequence[Edit]) -> pd.DataFrame:
    """The table of `--relations`, in which a saved statement replaces all of its relation's. The types stay."""
    saved = [edit for edit in of_kind(edits, STATEMENT) if edit.subject in relations]
    lines = [(edit.subject, line) for edit in saved for line in edit.target.splitlines()]
    statements = pd.DataFrame(lines, columns=["relation", "statement"], dtype="str")
    typed = statements.merge(written.drop(columns="statement").drop_duplicates(), how="left", on="relation").fillna("")
    return pd.concat([written[~written["relation"].isin(statements["relation"])], typed], ignore_index=True)
