"""Have the verifier check passages on all workers, and keep each answer, so that no check is made twice."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xxhash

from pipeline.code_digest import code_digest, digest
from pipeline.job.workers import Workers
from pipeline.verify.answers import NO_ANSWERS, Answers, Check
from pipeline.verify.gpu import has_gpu
from pipeline.verify.source import provide_verifier

_BATCHES, _MAX_BATCH = 8, 200  # a call's checks are cut into about this many batches, of at most this size


class CachedVerifier:
    """The answers are appended to one file as they come in. Only the process that holds the workdir writes it."""

    def __init__(self, name: str, cache: Path, workers: Workers) -> None:
        self.name, self.workers, files = name, workers, provide_verifier(name)
        self.path = cache / f"checks-{digest(files.version, code_digest(_run.__code__))}.bin"
        self.record = np.dtype([("key", "<u8"), ("log_odds", "<f4"), ("vector", "<f2", files.width)])
        # A killed run may have left half an answer.
        self.count = self.path.stat().st_size // self.record.itemsize if self.path.is_file() else 0
        self.rows = {key: row for row, key in enumerate(self._stored()["key"].tolist())} if self.count else {}

    def __call__(self, checks: Sequence[Check]) -> Answers:
        if not checks:
            return NO_ANSWERS
        keys = [xxhash.xxh3_64_intdigest(f"{passage}\0{statement}".encode()) for passage, statement in checks]
        missing = {key: check for key, check in zip(keys, checks, strict=True) if key not in self.rows}
        new_keys, new_checks = list(missing), list(missing.values())
        size = min(len(missing) // _BATCHES + 1, _MAX_BATCH)
        starts = range(0, len(missing), size)
        calls = [(self.name, new_checks[start : start + size]) for start in starts]
        # Each local worker would put its own copy of the model on the one GPU.
        workers = Workers(processes=1) if calls and not self.workers.scheduler and has_gpu() else self.workers
        for start, answers in zip(starts, workers.map(_run, calls, "Verifying"), strict=True):
            self._keep(new_keys[start : start + size], answers)
        found = np.asarray(self._stored()[[self.rows[key] for key in keys]])
        return Answers(found["log_odds"], found["vector"])

    def _stored(self) -> np.ndarray:
        return np.memmap(self.path, self.record, "r", shape=self.count)

    def _keep(self, keys: list[int], answers: Answers) -> None:
        records = np.empty(len(keys), self.record)
        records["key"], records["log_odds"], records["vector"] = np.array(keys, np.uint64), *answers
        with self.path.open("ab") as file:
            file.truncate(self.count * self.record.itemsize)
            file.write(records.tobytes())
        self.rows |= {key: row for row, key in enumerate(keys, self.count)}
        self.count += len(keys)


def _run(name: str, checks: Sequence[Check]) -> Answers:
    from pipeline.verify.runtime import answer

    return answer(name, checks)
