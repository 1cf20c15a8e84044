import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from pipeline.review.app import create_app
from tests.results import found, store


@pytest.fixture
def database(tmp_path):
    markup = "<img src=x onerror=alert(1)>'\"&"
    facts = [found(f"firm{n} supplies hub", 0.9 - n / 100) for n in range(45)]
    facts += [found("a/b?c#d runs hub", 0.99, f"🎉 [{markup}] runs {{Hub}}</script>"), found("zoe runs firm1", 0.95)]
    names = {"a/b?c#d": markup, "zoe": "Zoë O’Neil|The Chief", "hub": "The Hub"}
    (tmp_path / "irmie-work").mkdir()
    return store(tmp_path / "irmie-work" / "kb.sqlite", facts, ["zoe runs firm1"], names=names)


@pytest.fixture
def server(database):
    """The installed command on a free port, with its address as `url`."""
    command = [Path(sys.executable).with_name("irmie-review"), database.parent, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.url = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            yield process
        finally:
            process.kill()


@pytest.fixture
def serve():
    """Serve a database from this process, which starts sooner than the command. Gives the server, with its `url`."""
    with ExitStack() as stack:

        def serve(database):
            server = make_server("127.0.0.1", 0, create_app(database), threaded=True)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            server.url = f"http://127.0.0.1:{server.port}"
            return server

        yield serve


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("no chromium on PATH")
    assert chromium, "CI must install chromium"
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
