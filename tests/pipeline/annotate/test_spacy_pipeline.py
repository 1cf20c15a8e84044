import socket
from types import SimpleNamespace

import pytest
import rattler

from kb.errors import IrmieError
from pipeline.annotate import spacy_pipeline


def test_a_download_that_stalls_gives_up(monkeypatch, tmp_path):
    monkeypatch.setattr(spacy_pipeline, "_TIMEOUT", 1)
    monkeypatch.setattr(spacy_pipeline, "find_spec", lambda name: None)
    monkeypatch.setattr(spacy_pipeline, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        channel = SimpleNamespace(base_url=f"http://127.0.0.1:{silent.getsockname()[1]}/")
        monkeypatch.setattr(rattler, "Channel", lambda name: channel)
        with pytest.raises(IrmieError, match=r"could not fetch it.*spacy download"):
            spacy_pipeline.provide(spacy_pipeline.DEFAULT_PIPELINE)
