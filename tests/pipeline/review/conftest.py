import re
import subprocess
import sys
from pathlib import Path

import pytest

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
