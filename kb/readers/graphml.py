"""Facts and entities from GraphML. An edge runs from its source to its target as written, directed or not."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import pandas as pd

from kb.errors import IrmieError
from kb.readers.columns import header_key
from kb.readers.files import read_whole, reading

# What attributes are called, best first. Among them are those of Gephi, Cytoscape, Neo4j, TinkerPop and yEd.
_RELATION = "relation predicate relationship label edgelabel labele interaction type name drawnlabel"
_NAME = "name label nodelabel title drawnlabel"
_TYPE = "type labels labelv category class"
_ALIASES = "aliases alias synonyms"


def read_graphml(path: Path, relation_key: str = "") -> tuple[pd.DataFrame, pd.DataFrame]:
    """`relation_key` is the user's name for the attribute that holds the relation."""
    with reading(path):
        root = ElementTree.parse(read_whole(path)).getroot()
    if root.find(".//{*}hyperedge") is not None:
        raise IrmieError("it has hyperedges, and a fact has two ends", "Write each as edges.", path)
    nodes = [
        (node.get("id"), _first(data, _NAME), _first(data, _TYPE).strip(":").partition(":")[0], _first(data, _ALIASES))
        for node, data in _with_attributes(root, "node")
    ]
    edges = [
        (edge.get("source"), _first(data, f"{header_key(relation_key)} {_RELATION}"), edge.get("target"))
        for edge, data in _with_attributes(root, "edge")
    ]
    facts = pd.DataFrame(edges, columns=["head", "relation", "tail"], dtype="str")
    if (facts["relation"] == "").all():
        del facts["relation"]
    for head, relation, tail in edges:
        if "relation" in facts and not relation:
            raise IrmieError(f"the edge from {head!r} to {tail!r} has no relation", "Label it, or delete it.", path)
    return facts, pd.DataFrame(nodes, columns=["id", "name", "type", "aliases"], dtype="str")


def _with_attributes(root: Element, tag: str) -> Iterator[tuple[Element, dict[str, str]]]:
    """Each node or edge, in nested graphs too, with its data and the defaults of the keys that it leaves out."""
    keys = [key for key in root.iterfind("{*}key") if key.get("for", "all") in (tag, "all")]
    names = {key.get("id"): header_key(key.get("attr.name") or key.get("id")) for key in keys}
    defaults = {names[key.get("id")]: text for key in keys if (text := key.findtext("{*}default"))}
    for element in root.iterfind(f".//{{*}}graph/{{*}}{tag}"):
        data = dict(defaults)
        for item in element.iterfind("{*}data"):
            data[names.get(item.get("key")) or header_key(item.get("key"))] = item.text or ""
            if len(item) and (drawn := item.findtext(f".//{{*}}{tag.title()}Label")):
                data["drawnlabel"] = drawn
        yield element, data


def _first(data: dict[str, str], names: str) -> str:
    return next((data[name].strip() for name in names.split() if data.get(name, "").strip()), "")
