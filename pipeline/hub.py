"""Pretrained models from the Hugging Face hub. Each is fetched once. Later runs do not need the hub."""

import os
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from kb.atomic import atomically
from pipeline.code_digest import digest

_TIMEOUT = 20  # seconds for the hub to answer. The hub's client has its own for a download that stalls


def fetched_folder(name: str, revision: str | None) -> Path | None:
    """The hub names the folder by its revision."""
    note = _note(name, revision)
    return folder if note.is_file() and (folder := Path(note.read_text("utf-8"))).is_dir() else None


def fetch(name: str, revision: str | None, files: list[str]) -> Path:
    """Raises whatever the hub's client does."""
    from huggingface_hub import model_info, snapshot_download  # slow to import

    reachable = True
    try:
        model_info(name, revision=revision, timeout=_TIMEOUT)  # the download's own first request would wait for ever
    except Exception:
        reachable = False  # another program may have fetched it
    folder = snapshot_download(name, revision=revision, allow_patterns=files, local_files_only=not reachable)
    note = _note(name, revision)
    note.parent.mkdir(parents=True, exist_ok=True)
    with atomically(note) as scratch:
        scratch.write_text(str(folder), "utf-8")
    return Path(folder)


def onnx_session(graph: Path) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read on import. Otherwise it reports to its makers
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # shards and batches are the unit of parallel work
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _note(name: str, revision: str | None) -> Path:
    """The file that says where a fetched model lies."""
    return user_cache_path("irmie") / "verifiers" / f"{digest(name, revision)}.txt"
