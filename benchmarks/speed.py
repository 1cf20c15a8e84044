"""Time and memory of the commands that a user runs, beside stock spaCy on wiki."""

import gzip
import json
import shutil
import sys
from functools import cache
from pathlib import Path

import pandas as pd

from benchmarks.common import inputs, markdown
from benchmarks.documents import SETS
from benchmarks.review_pages import decide_at_random
from benchmarks.timing import Cost, Timing, cold, hardware, luigi, peer_seconds
from kb.store import DATABASE
from pipeline.annotate.spacy_pipeline import DEFAULT_PIPELINE, locate
from pipeline.job.workdir import CACHE
from pipeline.verify.source import NO_VERIFIER

_HEADER = "Work", "Time", "Peak memory", "Ratio"
_DECISIONS = 100


@cache  # the parts of one run share it
def _stock_seconds(data: Path, command: tuple[str, ...], every: int) -> float:
    peer = command or (sys.executable, str(data.parent / "stock_spacy.py"))
    return peer_seconds([*peer, str(locate(DEFAULT_PIPELINE)), inputs(data, "wiki")["corpus"], str(every)])


def _stock_row(seconds: float, every: int) -> list[str]:
    sampled = f" (scaled from 1 document in {every})" if every > 1 else ""
    return [f"Stock spaCy, only annotating wiki{sampled}", f"{seconds:,.1f} s", "", ""]


def _against(stock: float, name: str, cost: Cost) -> list[str]:
    return [name, *cost.cells(), f"{cost.seconds / stock:.2f} of stock spaCy"]


@cache
def cold_wiki(data: Path, work: Path) -> Timing:
    return cold(inputs(data, "wiki"), work / "wiki")  # the other parts then find its annotation and its checks


def run_wiki(data: Path, work: Path, stock_spacy: list[str] | None = None, stock_every: int = 1) -> str:
    flags, stock = inputs(data, "wiki"), _stock_seconds(data, tuple(stock_spacy or ()), stock_every)
    default = cold_wiki(data, work)
    rows = [_stock_row(stock, stock_every), _against(stock, "Cold `FullIRMIE`", default.total)]

    # Each rerun has one change more than the last.
    workdir = work / "speed-wiki"
    shutil.rmtree(workdir, ignore_errors=True)
    changed: dict[str, object] = {**flags, "workdir": shutil.copytree(work / "wiki", workdir)}

    def rerun(name: str) -> list[str]:
        cost = luigi("FullIRMIE", changed).total
        return [f"Rerun, {name}", *cost.cells(), f"{cost.seconds / default.total.seconds:.1%} of cold"]

    rows.append(rerun("nothing changed"))
    changed["facts"] = _with_one_more_fact(flags["facts"], work / "more-facts.tsv")
    rows.append(rerun("one new fact"))
    changed["corpus"] = _with_one_more_document(flags["corpus"], work / "more-text.jsonl")
    rows.append(rerun("one new document"))
    decide_at_random(workdir / DATABASE, _DECISIONS)
    rows.append(rerun(f"{_DECISIONS} decisions"))
    exported = luigi("Export", {"workdir": workdir, "out": workdir / "new.csv"})
    rows.append(["`Export` of the new facts", *exported.total.cells(), ""])

    unverified = cold(flags | {"verifier": NO_VERIFIER}, workdir)
    shutil.rmtree(workdir / CACHE)
    extracted = luigi("Extract", {"corpus": flags["corpus"], "workdir": workdir, "out": workdir / "found.jsonl"})
    rows += [
        _against(stock, "Cold, with `--verifier none`", unverified.total),
        _against(stock, "Its annotation stage", unverified.stages["tokens"]),
        _against(stock, "`Extract` with its model, no annotation cached", extracted.total),
    ]
    return "\n\n".join([markdown(_HEADER, rows), default.table(), hardware()])


def run_documents(data: Path, work: Path, stock_spacy: list[str] | None = None, stock_every: int = 1) -> str:
    stock = _stock_seconds(data, tuple(stock_spacy or ()), stock_every)
    rows = [
        _against(stock, f"Cold `FullIRMIE` on {name}", cold(inputs(data, name), work / name).total) for name in SETS
    ]
    workdir = work / "speed-seeds"
    shutil.rmtree(workdir, ignore_errors=True)
    seeds = {"seeds": data / "seeds" / "acquired.tsv", "corpus": data / "seeds" / "corpus.jsonl.gz"}
    learned = luigi("LearnFromSeeds", {**seeds, "relation": "acquired", "workdir": workdir})
    news = inputs(data, "deals")["corpus"]
    extracted = luigi("Extract", {"corpus": news, "workdir": workdir, "out": workdir / "found.jsonl"})
    rows.append(_against(stock, "Cold `LearnFromSeeds` on the acquisitions' seeds", learned.total))
    rows.append(_against(stock, "`Extract` with its model, on the text of deals", extracted.total))
    return f"{markdown(_HEADER, [_stock_row(stock, stock_every), *rows])}\n\n{hardware()}"


def _with_one_more_fact(facts: str, out: Path) -> Path:
    table = pd.read_csv(facts, sep="\t", quoting=3, dtype=str, keep_default_na=False)
    alike = table[table["relation"] == table.loc[0, "relation"]]
    new = alike.head(1).assign(tail=alike["tail"].iloc[-1])
    pd.concat([table, new]).to_csv(out, sep="\t", quoting=3, index=False)
    return out


def _with_one_more_document(corpus: str, out: Path) -> Path:
    """It is the first one with its sentences in the opposite order."""
    lines = gzip.decompress(Path(corpus).read_bytes()).splitlines()
    text = ". ".join(reversed(json.loads(lines[0])["text"].split(". ")))
    out.write_bytes(b"\n".join([*lines, json.dumps({"id": "one more", "text": text}).encode()]))
    return out
