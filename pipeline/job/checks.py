"""Have the verifier check passages on all workers, and keep each answer, so that no check is made twice."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xxhash

from pipeline.code_digest import code_digest, digest
from pipeline.data.shard import MapShards
from pipeline.verify.runtime import Check
from pipeline.verify.source import provide_verifier

_ANSWER = np.dtype([("key", "<u8"), ("log_odds", "<f4")])
_BATCHES, _MAX_BATCH = 8, 200  # a call's checks are cut into about this many batches, of at most this size


class CachedVerifier:
    """The answers are appended to one file as they come in. Only the process that holds the workdir writes it."""

    def __init__(self, name: str, cache: Path, map_shards: MapShards) -> None:
        self.name, self.map_shards = name, map_shards
        self.path = cache / f"checks-{digest(provide_verifier(name).version, code_digest(_run.__code__))}.bin"
        stored = self.path.read_bytes() if self.path.is_file() else b""
        self.size = len(stored) - len(stored) % _ANSWER.itemsize  # a killed run may have left half an answer
        self.answers = dict(np.frombuffer(stored[: self.size], _ANSWER).tolist())

    def __call__(self, checks: Sequence[Check]) -> np.ndarray:
        keys = [xxhash.xxh3_64_intdigest(f"{passage}\0{statement}".encode()) for passage, statement in checks]
        missing = {key: check for key, check in zip(keys, checks, strict=True) if key not in self.answers}
        new_keys, new_checks = list(missing), list(missing.values())
        size = min(len(missing) // _BATCHES + 1, _MAX_BATCH)
        starts = range(0, len(missing), size)
        calls = [(self.name, new_checks[start : start + size]) for start in starts]
        for start, log_odds in zip(starts, self.map_shards(_run, calls, "Verifying"), strict=True):
            self._keep(list(zip(new_keys[start : start + size], log_odds.tolist(), strict=True)))
        return np.array([self.answers[key] for key in keys], np.float32)

    def _keep(self, answers: list[tuple[int, float]]) -> None:
        self.answers.update(answers)
        with self.path.open("ab") as file:
            file.truncate(self.size)
            self.size += file.write(np.array(answers, _ANSWER).tobytes())


def _run(name: str, checks: Sequence[Check]) -> np.ndarray:
    from pipeline.verify.runtime import run_checks

    return run_checks(name, checks)
