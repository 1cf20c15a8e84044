"""However the work is spread, the results are those of one process."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from urllib.request import ProxyHandler, build_opener

import pytest
from distributed import Client

from kb.errors import IrmieError
from pipeline.job.workers import Workers


def test_luigi_workers_and_processes(sharded, luigi, flags, contents, leftovers, tmp_path):
    luigi("FullIRMIE", *flags(tmp_path, corpus=sharded[0], workers=2, processes=2))
    assert contents(tmp_path) == contents(sharded[1])
    assert not leftovers(tmp_path)


def test_a_central_scheduler(example_workdir, luigi, serve, port, contents, tmp_path):
    serve("luigid", "--address=127.0.0.1", f"--port={port}", f"--state-path={tmp_path / 'state'}", port=port)
    command = ["FullIRMIE", "--workdir", example_workdir, "--scheduler-host=127.0.0.1", f"--scheduler-port={port}"]
    first = contents(example_workdir)
    luigi(*command, "--system=multir")
    assert contents(example_workdir) != first
    luigi(*command)
    assert contents(example_workdir) == first
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api/graph") as response:
        tasks = json.load(response)["response"].values()
    assert {"FullIRMIE", "Train"} <= {task["name"] for task in tasks if task["status"] == "DONE"}


def test_a_dask_cluster_that_loses_a_worker(sharded, luigi, flags, serve, port, wait_until, contents, tmp_path):
    address, workdir = f"tcp://127.0.0.1:{port}", tmp_path / "work"
    local = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"
    serve("dask", "scheduler", *local, f"--port={port}", port=port)
    workers = {
        name: serve("dask", "worker", address, *local, "--no-nanny", "--nthreads=1", f"--name={name}") for name in "ab"
    }
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=300)
        victim = next(key for key, worker in client.scheduler_info()["workers"].items() if worker["name"] == "a")
        run = luigi("FullIRMIE", *flags(workdir, corpus=sharded[0], dask_scheduler=address), wait=False)
        wait_until(
            lambda: (
                run.poll() is not None or (any(workdir.glob("cache/tokens-*.parquet")) and client.processing()[victim])
            )
        )
        assert run.poll() is None, run.communicate()
        workers["a"].kill()
        assert (run.communicate(timeout=900)[1], run.returncode) == ("", 0)
    assert contents(workdir) == contents(sharded[1])


def test_a_run_whose_last_dask_worker_dies_says_that_it_waits(serve, port, wait_until, caplog):
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"),
    )
    serve("dask", "scheduler", *local, f"--port={port}", port=port)
    start_worker = partial(serve, "dask", "worker", address, *local, "--no-nanny", "--nthreads=1")
    first, workers = start_worker(), Workers(scheduler=address)
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=300)
    results = workers.map(abs, [(-number,) for number in range(30)], "")
    assert next(results) == 0
    first.kill()
    with ThreadPoolExecutor(1) as pool, closing(workers):
        rest = pool.submit(list, results)
        wait_until(lambda: "Waiting for one" in caplog.text or rest.done())
        start_worker()
        assert rest.result(timeout=300) == list(range(1, 30))
    assert caplog.text.count("lost its last worker") == 1


def test_a_dask_scheduler_that_is_absent_or_has_no_workers(serve, port, monkeypatch):
    monkeypatch.setattr("pipeline.job.workers._CONNECT_SECONDS", 2)
    workers = Workers(scheduler=f"tcp://127.0.0.1:{port}")
    with pytest.raises(IrmieError, match="no Dask scheduler answers"):
        list(workers.map(abs, [(-1,)], ""))
    serve(
        "dask",
        "scheduler",
        "--host=127.0.0.1",
        f"--port={port}",
        "--dashboard-address=127.0.0.1:0",
        "--no-dashboard",
        port=port,
    )
    with pytest.raises(IrmieError, match="has no workers"):
        list(workers.map(abs, [(-1,)], ""))
    workers.close()
