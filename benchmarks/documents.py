"""The default system where its users stand: few facts, plain names and the text of their own field."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.accuracy import job_for
from benchmarks.common import markdown

SETS = "deals", "births", "articles", "side-effects"
_FIGURES = {"facts": "Gold facts", "found": "Found", "precision": "Precision", "recall": "Recall", "f1": "F1"}
_FIGURES |= {"calibration_error": "Calibration error"}


def run(data: Path, work: Path) -> str:
    """`score_facts.py`, beside the data's folder, judges `new_facts`. Its last line holds the figures."""
    rows = []
    for name in SETS:
        with job_for(data, work, name) as job:
            files = next((data / name).glob("gold.*")), job.settings.corpus, job.run()
        command = [sys.executable, data.parent / "score_facts.py", *files]
        printed = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
        rows.append([name, *map(json.loads(printed.splitlines()[-1]).get, _FIGURES)])
    return markdown(["Data", *_FIGURES.values()], rows)
