"""Run one function over many shards: in this process, on all cores or on a Dask cluster."""

import logging
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from kb.errors import IrmieError
from pipeline.console import progress

log = logging.getLogger("irmie")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ENVIRONMENT = _ONE_THREAD | {"ARROW_DEFAULT_MEMORY_POOL": "system"}  # see `release_memory`
_AHEAD = 8  # shards in flight for each worker: bounds the results that wait in memory
_LONG_SERVICE = 30  # shards
_CONNECT_SECONDS = 10
_POLL_SECONDS = 2
_WAITING = (
    "%s: the Dask cluster has lost its last worker. Waiting for one: start it with `dask worker`, or press Ctrl-C."
)
# Exceptions are known by name, since Dask is optional.
_LOST_WORKERS = {"BrokenProcessPool", "KilledWorker", "CancelledError", "ClosedClientError"}


def release_memory() -> None:
    """Hand freed memory back to the system. Arrow's own allocator would keep it from NumPy, so it shares NumPy's."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    pa.set_memory_pool(pa.system_memory_pool())
    pa.system_memory_pool().release_unused()


class Workers:
    """Shard functions take paths and small values, so they run unchanged wherever the workdir is visible."""

    def __init__(self, processes: int = 0, scheduler: str = "") -> None:
        self.processes, self.scheduler = processes, scheduler
        self._pool: Any = None
        self._done = 0

    def map[Result](
        self, function: Callable[..., Result], calls: Sequence[tuple], description: str
    ) -> Iterator[Result]:
        """The results of `function(*call)`, in the order of the calls."""
        with progress(description, total=len(calls), unit="shard") as bar:
            try:
                for result in self._results(function, calls):
                    bar.update()
                    self._done += 1
                    yield result
            except Exception as error:
                if not _LOST_WORKERS & {kind.__name__ for kind in type(error).__mro__}:
                    raise
                remedy = "Check its memory, or lower --processes, then run again: finished work is kept."
                if self.scheduler:
                    remedy = "Check the cluster and its workers' memory, then run again: finished work is kept."
                raise IrmieError("a worker process was killed or lost", remedy, self.scheduler) from error

    def _results[Result](self, function: Callable[..., Result], calls: Sequence[tuple]) -> Iterator[Result]:
        if not (self.scheduler or self._pool) and (len(calls) < 2 or self.cores == 1):
            yield from (function(*call) for call in calls)
            return
        self._pool = self._pool or self._start()
        width = self._cluster_threads() if self.scheduler else self.cores
        options = {"pure": False} if self.scheduler else {}
        waiting: deque = deque()
        finished = threading.Event()
        if self.scheduler:
            threading.Thread(target=_watch_cluster, args=(self._pool, self.scheduler, finished), daemon=True).start()
        try:
            for call in calls:
                waiting.append(self._pool.submit(function, *call, **options))
                if len(waiting) > _AHEAD * max(width, 1):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            finished.set()
            for future in waiting:
                future.cancel()

    def _cluster_threads(self) -> int:
        try:
            self._pool.wait_for_workers(1, timeout=3 * _CONNECT_SECONDS)
        except TimeoutError as error:
            raise IrmieError(
                "the Dask cluster has no workers", "Start one with `dask worker`.", self.scheduler
            ) from error
        return sum(self._pool.nthreads().values())

    @property
    def cores(self) -> int:
        from joblib import cpu_count

        return self.processes or cpu_count()

    def _start(self) -> Any:
        if not self.scheduler:
            from joblib.externals.loky import ProcessPoolExecutor

            return ProcessPoolExecutor(self.cores, env=_ENVIRONMENT, initializer=_follow, initargs=(os.getpid(),))
        try:
            from distributed import Client
        except ImportError as error:
            raise IrmieError("Dask is not installed", 'Run pip install ".[dask]" in your clone of irmie.') from error
        for name in ("distributed", "distributed.client"):  # they warn of each lost result that Dask makes again
            logging.getLogger(name).setLevel(logging.ERROR)
        try:
            return Client(self.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise IrmieError("no Dask scheduler answers", "Start it, or mend the address.", self.scheduler) from error

    def forget_spacy(self) -> None:
        """Replace workers that have done enough to make a second's restart worth the memory that spaCy holds."""
        if self._pool and not self.scheduler and self._done > _LONG_SERVICE:
            self.close()

    def close(self) -> None:
        if self._pool and self.scheduler:
            self._pool.close()
        elif self._pool:
            self._pool.shutdown()
        self._pool, self._done = None, 0


def _watch_cluster(client: Any, scheduler: str, finished: threading.Event) -> None:
    """Dask keeps a call until some worker can run it, and would do so without a word."""
    had_workers = True
    with suppress(Exception):  # a lost scheduler is reported by the calls that fail
        while not finished.wait(_POLL_SECONDS):
            has_workers = bool(client.nthreads())
            if had_workers and not has_workers:
                log.warning(_WAITING, scheduler)
            had_workers = has_workers


def _follow(parent: int) -> None:
    """End this worker when the run that started it is killed."""
    import gc
    import signal
    import time

    from joblib.externals.loky import process_executor

    # loky takes a loaded spaCy pipeline for a leak, and would start the worker again.
    process_executor._MAX_MEMORY_LEAK_SIZE = 2**30

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the run ends its own workers

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    gc.set_threshold(50_000)  # linking makes many small objects, none of them garbage until its shard is done
    threading.Thread(target=watch, daemon=True).start()
