"""The relation kernel with full supervision, on the ten folds of AIMed's protein interactions."""

import os
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from benchmarks.common import markdown
from benchmarks.seeds_supervised import held_out_values
from pipeline.seeds.kernel import Examples, RelationKernel, cut_examples

_PIECE = re.compile(r"<(/?)(prot|p[12])(?:\s+pair=(\d+))?\s*>|(\S+)")
_PROTEIN = "<protein>"


class Protein(NamedTuple):
    first: int
    end: int
    sides: frozenset[tuple[str, str]]  # ("p1" or "p2", the interaction's number)


def parse(line: str) -> tuple[list[str], list[Protein]]:
    """A sentence's words, and its proteins, nested ones too. An interaction's tag belongs to the protein it spans."""
    words: list[str] = []
    opened: dict[str, list[tuple[int, str]]] = defaultdict(list)
    proteins, sides = set(), defaultdict(set)
    for closes, tag, number, word in _PIECE.findall(line):
        if word:
            words.append(word.lower())
        elif not closes:
            opened[tag].append((len(words), number))
        elif opened[tag]:
            first, number = opened[tag].pop()
            if tag == "prot":
                proteins.add((first, len(words)))
            else:
                sides[first, len(words)].add((tag, number))
    return words, [Protein(*span, frozenset(sides[span])) for span in sorted(proteins)]


def _pairs(abstracts: dict[str, str]) -> Iterator[tuple[str, str, bool, list[str], list[int]]]:
    """The abstract, the two names, the label, the words with each protein as one token, and the places of the two."""
    for abstract, text in abstracts.items():
        for words, proteins in map(parse, text.splitlines()):
            for a, b in combinations(proteins, 2):
                interact = any(x != y and m == n for x, m in a.sides for y, n in b.sides)
                names = "|".join(sorted("".join(words[one.first : one.end]) for one in (a, b)))
                inner = {token for one in proteins for token in range(one.first + 1, one.end)} - {a.first, b.first}
                starts, kept = {one.first for one in proteins}, [t for t in range(len(words)) if t not in inner]
                masked = [_PROTEIN if token in starts else words[token] for token in kept]
                yield abstract, names, interact, masked, [kept.index(a.first), kept.index(b.first)]


def _examples(table: pd.DataFrame) -> Examples:
    words = pd.factorize(table["words"].explode())[0]
    ends = table["words"].map(len).cumsum().to_numpy()
    starts = np.append(0, ends[:-1])
    a, b = starts + np.array(table["places"].tolist()).T
    spans, nothing = np.column_stack([starts, ends, a, a + 1, b, b + 1]), np.zeros(len(words), bool)
    return cut_examples(words, nothing, spans, nothing, np.ones((len(table), 2), bool))


def run(data: Path) -> str:
    with tarfile.open(data / "seeds" / "aimed.tar.gz") as archive:
        files = {Path(m.name).name: file.read().decode("latin-1") for m in archive if (file := archive.extractfile(m))}
    abstracts = {name: files[name] for name in sorted(files) if name.startswith("abstract")}
    table = pd.DataFrame(_pairs(abstracts), columns=["abstract", "names", "true", "words", "places"])
    examples = _examples(table)
    gram = RelationKernel(need_content=False, threads=os.cpu_count() or 1)(examples, examples)
    folds = [
        (table["abstract"].isin(files[name.replace("test", "train")].split()), table["abstract"].isin(text.split()))
        for name, text in files.items()
        if name.startswith("test-")
    ]
    table["found"] = held_out_values(gram, table["true"].to_numpy(), table["abstract"].to_numpy(), folds) > 0
    rules = {
        "Each pair of names in an abstract, once": table.groupby(["abstract", "names"])[["true", "found"]].any(),
        "Each pair of mentions in a sentence": table,
    }
    rows = [
        [rule, len(part), int(part["true"].sum()), *map(float, _figures(part["true"], part["found"]))]
        for rule, part in rules.items()
    ]
    return markdown(["Counting rule", "Candidates", "True", "Precision", "Recall", "F1"], rows)


def _figures(true: pd.Series, found: pd.Series) -> tuple:
    return precision_recall_fscore_support(true, found, average="binary")[:3]
