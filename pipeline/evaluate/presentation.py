"""The outcomes of several systems as tables, as JSON and as a precision-recall plot."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from kb.atomic import atomically
from pipeline.console import table
from pipeline.evaluate.metrics import Outcome, mcnemar

NO_FEEDBACK = "default, no feedback"
_WITHOUT_FEEDBACK = {"default": NO_FEEDBACK, "irmie": "multir", "irmielex": "multirlex"}
_HEADINGS = {"precision": "P", "recall": "R", "f1": "F1", "average_precision": "AP"}
_CURVE_POINTS = 200


def describe(outcomes: Mapping[str, Outcome]) -> str:
    figures = {name: np.array(_headline(outcome)) for name, outcome in outcomes.items()}
    headings = list(_HEADINGS.values())
    parts = [table(["system", *headings], [(name, *row.tolist()) for name, row in figures.items()], digits=3)]

    gains = []
    for name, base in _WITHOUT_FEEDBACK.items():
        if name in outcomes and base in outcomes:
            wins, losses, p = mcnemar(outcomes[name], outcomes[base])
            changes = (f"{change:+.3f}" for change in figures[name] - figures[base])
            gains.append((name, base, *changes, wins, losses, f"{p:.2g}"))
    if gains:
        header = ["system", "over", *headings, "better", "worse", "McNemar p"]
        parts.append(f"Gain from feedback:\n{table(header, gains)}")

    wanted = next(iter(outcomes.values())).wanted
    rows = [
        (relation, wanted[relation], name, *_headline(outcome.only(relation)))
        for relation in sorted(wanted)
        for name, outcome in outcomes.items()
    ]
    parts.append(f"By relation:\n{table(['relation', 'facts', 'system', *headings], rows, digits=3)}")
    return "\n\n".join(parts)


def _headline(outcome: Outcome) -> list[float]:
    return [*map(outcome.figures().__getitem__, _HEADINGS)]


def save(outcomes: Mapping[str, Outcome], about: Mapping[str, Any], folder: Path) -> Path:
    """Write evaluation.json, which starts with the keys of `about`, and the plot, whose path is returned."""
    systems = {
        name: {
            **outcome.figures(),
            "relations": {relation: outcome.only(relation).figures() for relation in sorted(outcome.wanted)},
            "curve": _thinned(outcome.curve()).round(4).tolist(),
        }
        for name, outcome in outcomes.items()
    }
    folder.mkdir(exist_ok=True)
    with atomically(folder / "evaluation.json") as scratch:
        scratch.write_text(json.dumps({**about, "systems": systems}), encoding="utf-8")
    with atomically(folder / "precision-recall.png") as scratch:
        _plot(systems, about["labels"], scratch)
    return folder / "precision-recall.png"


def _thinned(curve: np.ndarray) -> np.ndarray:
    """Points spread evenly over recall: most scores lie in the tail, where little more is found."""
    if len(curve) <= _CURVE_POINTS:
        return curve
    return curve[np.unique(np.searchsorted(curve[:, 0], np.linspace(0, curve[-1, 0], _CURVE_POINTS)))]


def _plot(systems: Mapping[str, dict], labels: str, out: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 5), layout="constrained")
    axes = figure.subplots()
    for name, system in systems.items():
        style = "--" if name in _WITHOUT_FEEDBACK.values() else "-"
        label = f"{name} (AP {system['average_precision']:.2f})"
        (line,) = axes.plot(*np.reshape(system["curve"], (-1, 2)).T, style, label=label)
        axes.plot(system["recall"], system["precision"], "o", color=line.get_color())
    title = f"On {labels} labels; a dot marks what each system accepts"
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02), title=title)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(out, format="png", dpi=120)
