"""Time a `luigi` command, and sample the memory of all its processes."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.common import markdown

_SAMPLE_SECONDS = 0.2
_STAGE = re.compile(r"^([\d.]+) (\w+) +([\d.]+) s$", re.MULTILINE)
_LOGGING = """
[loggers]
keys = root, irmie
[handlers]
keys = errors
[formatters]
keys = stamped
[logger_root]
level = WARNING
handlers = errors
[logger_irmie]
level = INFO
qualname = irmie
handlers =
[handler_errors]
class = StreamHandler
formatter = stamped
[formatter_stamped]
format = %(created)f %(message)s
"""


class Cost(NamedTuple):
    seconds: float
    peak: int  # resident bytes, summed over the processes, so what they share counts for each

    def cells(self) -> list[str]:
        return [f"{self.seconds:,.1f} s", f"{self.peak / 1e9:.2f} GB"]


class Timing(NamedTuple):
    total: Cost
    stages: dict[str, Cost]

    def table(self) -> str:
        rows = [[stage, *cost.cells()] for stage, cost in {**self.stages, "**whole command**": self.total}.items()]
        return markdown(["Stage", "Time", "Peak memory"], rows)


def luigi(task: str, flags: Mapping[str, object]) -> Timing:
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w+", encoding="utf-8") as log:
        Path(scratch, "logging.ini").write_text(_LOGGING, encoding="utf-8")
        command = [str(Path(sys.executable).with_name("luigi")), "--module", "tasks", task]
        command += [f"--{name}={value}" for name, value in {**flags, "logging-conf-file": "logging.ini"}.items()]
        start, samples = time.time(), []
        with subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL, stderr=log) as process:
            while process.returncode is None:
                samples.append((time.time(), _resident(process.pid)))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SAMPLE_SECONDS)
        total = Cost(time.time() - start, max(size for _, size in samples))
        log.seek(0)
        printed = log.read()
    if process.returncode:
        raise SystemExit(f"{task} failed:\n{printed}")

    def cost(end: float, seconds: float) -> Cost:
        during = (size for at, size in samples if end - seconds - 2 * _SAMPLE_SECONDS <= at <= end)
        return Cost(seconds, max(during, default=0))

    return Timing(total, {stage: cost(float(end), float(seconds)) for end, stage, seconds in _STAGE.findall(printed)})


def cold(flags: Mapping[str, str], workdir: Path, task: str = "FullIRMIE") -> Timing:
    """From an empty workdir, after the example has fetched the spaCy pipeline and filled numba's cache."""
    for inputs_ in ({"verifier": flags.get("verifier", "")}, flags):
        shutil.rmtree(workdir, ignore_errors=True)
        timing = luigi(task, {**inputs_, "workdir": workdir})
    return timing


def _resident(pid: int) -> int:
    size = 0
    with suppress(psutil.NoSuchProcess):
        for process in [root := psutil.Process(pid), *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                size += process.memory_info().rss
    return size


def peer_seconds(command: list[str]) -> float:
    """Run another program, which prints the seconds that it measured as its last word."""
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()[-1])


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text(encoding="utf-8")) if info.exists() else None
    processor = model[1] if model else platform.machine()
    return f"Measured on {os.cpu_count()} cores ({processor}) with Python {platform.python_version()}."
