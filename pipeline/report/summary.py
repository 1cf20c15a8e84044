"""What a finished run tells the user, read back from its database."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from shlex import quote
from textwrap import fill
from typing import Any

from sqlalchemy import Row

from kb.edits import STATEMENT, Edit, list_edits, of_kind
from kb.found import count_new
from kb.overview import best_new_facts, list_relations, list_skipped, list_unmatched
from kb.runs import RunRecord, is_from_seeds, list_runs, relations_of
from kb.store import connect
from pipeline.console import printable, table
from pipeline.report.advice import advise
from pipeline.report.file import report_path

_TOP_FACTS = 10
_UNSUPPORTED = "too little evidence"
_NO_STATEMENT = "(none fits its facts, so they are not checked)"
_SHOWN_UNMATCHED = 5
_SHOWN_SKIPS = 5


def describe_skipped(skipped: Sequence[Sequence[str]], total: int) -> str:
    return f"Skipped or read in part: {total:,}\n{table(['document', 'cause'], skipped[:_SHOWN_SKIPS])}"


def _describe_checks(summary: dict[str, Any], relations: list[Row], saved: list[Edit]) -> Iterator[str]:
    if statements := summary.get("statements"):
        types = {relation.name: relation.signature or "" for relation in relations}
        rows = [
            (name, text, types.get(name, "")) for name, texts in statements.items() for text in texts or [_NO_STATEMENT]
        ]
        yield (
            "The verifier checked these statements. To write your own, give --relations.\n"
            f"{table(['relation', 'statement', 'types'], rows)}\n"
            "  Only names of these types were paired. If one is wrong or missing, give --signatures."
        )
        if own := [edit.subject for edit in saved if edit.subject in statements]:
            yield f"Statements saved on the review page replace any in --relations, for: {printable(', '.join(own))}."
    if unchecked := summary.get("unchecked"):
        limit = f"The final check stopped at {summary['check_limit']:,} sentences (--max-checks)."
        yield f"{limit} The {unchecked:,} least likely facts have only the extractor's score."


def _describe_held(count: int) -> Iterator[str]:
    if count:
        yield (
            f"{count:,} likely {'fact is' if count == 1 else 'facts are'} held back, since several of your entities "
            'have one name.\n  Search the review page for "ambiguous" among the doubtful facts.'
        )


def _describe_unmatched(counts: list[Row], examples: list[Row]) -> Iterator[str]:
    if counts:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts)
        rows = [
            (f.head, f.relation, f.tail, f.reason, "|".join(filter(None, (f.near_head, f.near_tail)))) for f in examples
        ]
        yield (
            f"Facts that matched no sentence: {reasons}.\n"
            f"{table(['head', 'relation', 'tail', 'reason', 'the text has'], rows)}\n"
            "  The view `unmatched_facts` lists them all. Add the text's spellings as aliases in --entities."
        )


def _explain_no_new_facts(relations: list[Row], seeds: bool) -> Iterator[str]:
    """Relations with the same reason share a paragraph."""
    names = defaultdict(list)
    for relation in relations:
        names[advise(relation, 0, seeds)].append(relation.name)
    for reason, own in names.items():
        yield fill(printable(f"No new facts for {', '.join(own)}. {reason}"), 120, break_on_hyphens=False)


def _describe_other_runs(run: RunRecord, others: list[RunRecord], new: Counter[str]) -> Iterator[str]:
    if replaced := run.get("replaced"):
        names = printable(", ".join(replaced))
        yield f"This run replaced an earlier one's given and new facts of: {names}. To keep both, use two workdirs."
    if others:
        rows = [(name, new[name]) for name in relations_of(others)]
        yield f"The workdir also keeps these relations, from other runs.\n{table(['relation', 'new'], rows)}"


def _describe_paths(database: Path) -> str:
    workdir = quote(str(database.parent))
    return (
        f"Database: {database}\n"
        f"Report:   {report_path(database.parent)}\n"
        f"Review:   irmie-review {workdir}\n"
        f"Export:   luigi --module tasks Export --workdir {workdir} --out new-facts.csv"
    )


def summarise(database: Path, paths: bool = True, digest: str = "") -> str:
    """Of the run with this digest, or the last. With `paths`, it ends by saying how to get at the results."""
    with connect(database) as connection:
        runs, new = list_runs(connection), count_new(connection)
        run = next((run for run in runs if digest and run["digest"] == digest), runs[-1])
        summary, names = run["summary"], run["relations"]
        relations = [row for row in list_relations(connection) if row.name in names]
        saved = of_kind(list_edits(connection), STATEMENT)
        top = best_new_facts(connection, names, _TOP_FACTS)
        unmatched = list_unmatched(connection, names, _SHOWN_UNMATCHED)
        skipped, skips = list_skipped(connection, _SHOWN_SKIPS) if run is runs[-1] else ([], 0)
    rows = [
        (r.name, r.given, r.matched, r.pos, r.neg, r.raw, r.feedback, new[r.name], "" if r.supported else _UNSUPPORTED)
        for r in relations
    ]
    given, matched, added = (sum(getattr(r, name) or 0 for r in relations) for name in ("given", "matched", "feedback"))
    documents = f"{summary['documents']:,} documents."
    parts = [
        f"Matched {matched:,} of {given:,} facts, in {summary['matched_documents']:,} of {documents}"
        if given
        else f"No facts were given. Read {documents}",
        table(["relation", "given", "matched", "POS", "NEG", "RAW", "fed back", "new", ""], rows),
        *_describe_unmatched(*unmatched),
        *summary.get("notes", []),
        *_describe_checks(summary, relations, saved),
        *_describe_held(summary.get("held", 0)),
        f"Feedback added {added:,} facts for training. New facts: {sum(new[name] for name in names):,}.",
    ]
    parts += _explain_no_new_facts([row for row in relations if not new[row.name]], is_from_seeds(run))
    if top:
        parts.append(table(["score", "head", "relation", "tail"], top))
    if skipped:
        parts.append(describe_skipped(skipped, skips) + "\n  The table `skipped` lists them all.")
    parts += _describe_other_runs(run, [other for other in runs if other is not run], new)
    if paths:
        parts.append(_describe_paths(database))
    return "\n\n".join(parts)
