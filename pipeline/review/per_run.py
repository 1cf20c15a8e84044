"""Keep what is slow to work out for as long as the database holds the same results."""

import threading
from collections.abc import Callable
from typing import Any

import xxhash
from sqlalchemy import Connection

from kb.edits import merges_in_force
from kb.runs import list_runs


def run_name(connection: Connection) -> str:
    """Changes whenever the found facts do: with a run, a merge, and when a relation is dropped."""
    if "run_name" not in connection.info:  # a page asks many times, within one transaction
        runs = [(run.get("digest"), run["relations"]) for run in list_runs(connection)]
        connection.info["run_name"] = xxhash.xxh3_64_hexdigest(repr((runs, merges_in_force(connection))).encode())
    return connection.info["run_name"]


class PerRun:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._run = ""
        self._built: dict[object, Any] = {}

    def get[T](self, build: Callable[..., T], connection: Connection, *arguments: str) -> T:
        """The result of `build(connection, *arguments)`."""
        run = run_name(connection)
        with self._lock:
            if run != self._run:
                self._run, self._built = run, {}
            if (build, arguments) not in self._built:
                self._built[build, arguments] = build(connection, *arguments)
            return self._built[build, arguments]
