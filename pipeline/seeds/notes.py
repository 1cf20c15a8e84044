"""What the user is told of a run from seeds: the evidence that there was, and what was learned from it."""

from collections import Counter

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from pipeline.console import table
from pipeline.data.candidates import Candidates
from pipeline.data.shard import ShardFiles
from pipeline.learn.estimator import Estimator
from pipeline.seeds.bags import SeedBags, SeedText, mention_pairs

MIN_SENTENCES = 5  # in all positive bags together
FEW_SENTENCES = 3  # a bag with fewer is named in a warning
_PATTERNS, _SHOWN_SEEDS = 10, 50
_ADVICE = "Add other spellings as Name|Other name, choose pairs that the text often names together, or add text."


def _named_seeds(bags: SeedBags, entities: pd.DataFrame) -> pd.DataFrame:
    """With the `size` of each bag, and names as `head` and `tail`. A verdict's new entity has only its id."""
    seeds, names = bags.text.seeds, entities.set_index("id")["name"]
    named = {side: seeds[f"{side}_id"].map(names).fillna(seeds[f"{side}_id"]) for side in ("head", "tail")}
    return seeds.assign(size=bags.sizes, **named)


def check_evidence(bags: SeedBags, entities: pd.DataFrame) -> None:
    positive = _named_seeds(bags, entities).query("positive")
    if (total := positive["size"].sum()) < MIN_SENTENCES:
        cause = (
            f"too little evidence: {total} sentences name both sides of a positive seed, and {MIN_SENTENCES} are needed"
        )
        raise IrmieError(f"{cause} ({_listed(positive)})", _ADVICE)


def _listed(seeds: pd.DataFrame) -> str:
    rows = seeds[["head", "tail", "size"]].head(_SHOWN_SEEDS).itertuples(index=False)
    listed = "; ".join(f"{head!r} and {tail!r}: {size or 'none'}" for head, tail, size in rows)
    return listed + (f"; and {len(seeds) - _SHOWN_SEEDS:,} more" if len(seeds) > _SHOWN_SEEDS else "")


def write_notes(bags: SeedBags, entities: pd.DataFrame, extractor: Estimator, threshold: float) -> list[str]:
    seeds = _named_seeds(bags, entities).assign(label=np.where(bags.text.seeds["positive"], "+", "-"))
    given, reviewed = seeds[~seeds["reviewed"]], seeds[seeds["reviewed"]]
    rows = given[["label", "head", "tail", "size"]].head(_SHOWN_SEEDS).to_numpy().tolist()
    notes = [table(["seed", "head", "tail", "sentences"], rows)]
    if len(given) > _SHOWN_SEEDS:
        notes[0] += f"\n  and {len(given) - _SHOWN_SEEDS:,} more"
    if len(reviewed):
        notes.append(f"Review verdicts used as seeds: {len(reviewed):,}, with {reviewed['size'].sum():,} sentences.")
    if len(bags.sample) < bags.sizes.sum():
        notes.append(f"Learned from {len(bags.sample):,} of {bags.sizes.sum():,} sentences: large bags were sampled.")
    if len(thin := given[given["size"] < FEW_SENTENCES]):
        notes.append(f"Warning: seeds with few sentences or none ({_listed(thin)}). {_ADVICE}")
    if (seeds["positive"] & (seeds["size"] > 0)).sum() == 1:
        notes.append("Warning: just one positive seed has sentences, so words about that pair pass for the relation's.")
    patterns = sum(bags.map(_chief_patterns, "Patterns", extractor, threshold), Counter[tuple[str, int]]())
    counts = pd.DataFrame([(*key, count) for key, count in patterns.items()], columns=["pattern", "seed", "count"])
    if counts.empty:
        return [*notes, "Warning: the model accepts none of the seeds' own sentences. Add seeds or text."]
    best = counts.groupby("pattern")["count"].agg(["sum", "size"]).nlargest(_PATTERNS, "sum")
    return [*notes, table(["strongest patterns", "sentences", "seeds"], list(best.itertuples()))]


def _chief_patterns(
    text: SeedText, files: ShardFiles, rows: pd.DataFrame, extractor: Estimator, threshold: float
) -> Counter[tuple[str, int]]:
    """How often each pattern is the chief reason to accept a sentence of each positive seed."""
    shard, spans = text.read(files)
    candidates, seed = Candidates(shard, mention_pairs(spans, rows)), rows["seed"].to_numpy()
    kept = text.seeds["positive"].to_numpy()[seed] & (extractor.predict_proba(candidates)[:, 0] >= threshold)
    reasons = extractor.explain(candidates[kept], np.zeros(kept.sum(), int))
    return Counter((reason[0][0], one) for reason, one in zip(reasons, seed[kept].tolist(), strict=True) if reason)
