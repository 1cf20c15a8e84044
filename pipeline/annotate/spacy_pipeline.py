"""Find the spaCy pipeline that the settings name, fetching the default one if need be."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from kb.errors import IrmieError
from kb.readers.fingerprint import fingerprint
from pipeline.code_digest import digest, library_versions

DEFAULT_PIPELINE = "en_core_web_sm"
_ARCHIVE = "spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
_TIMEOUT = 300  # seconds for the whole download, of 12 MB


class SpacyPipeline(NamedTuple):
    folder: Path
    version: str  # of all its files, patterns and rules among them, and of the libraries that run it

    @classmethod
    def named(cls, name: str) -> SpacyPipeline:
        folder = locate(name)
        return cls(folder, digest(fingerprint(str(folder)), library_versions("spacy", "thinc")))

    @property
    def language(self) -> str:
        return json.loads((self.folder / "meta.json").read_bytes())["lang"]


def locate(name: str) -> Path:
    """The folder with the pipeline's config.cfg, for a folder or the name of an installed package."""
    spec = find_spec(name) if name.isidentifier() else None
    folder = Path(spec.origin).parent if spec and spec.origin else Path(name).expanduser()
    if name == DEFAULT_PIPELINE and not folder.exists():
        folder = user_cache_path("irmie") / _ARCHIVE
    for config in [*folder.glob("config.cfg"), *folder.glob("*/config.cfg")]:
        return config.parent.resolve()
    remedy = f"Install it with `python -m spacy download {name}`, or give a pipeline's folder."
    raise IrmieError("this spaCy pipeline is not installed", remedy, name)


def provide(name: str) -> Path:
    """Like `locate`, but fetch the default pipeline if it is missing."""
    try:
        return locate(name)
    except IrmieError:
        if name != DEFAULT_PIPELINE:
            raise
    try:
        _fetch_default(user_cache_path("irmie", ensure_exists=True))
    except Exception as error:
        remedy = f"Check the connection and the cache folder, or install it with `python -m spacy download {name}`."
        raise IrmieError(f"could not fetch it ({error})", remedy, name) from error
    return locate(name)


def _fetch_default(cache: Path) -> None:
    import asyncio

    with FileLock(cache / "fetch.lock"), tempfile.TemporaryDirectory(dir=cache) as scratch:
        if not (cache / _ARCHIVE).exists():
            # In a thread of its own, because a notebook's thread already runs an event loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _download(Path(scratch, "package"))).result()
            Path(scratch, "package", "site-packages", DEFAULT_PIPELINE).rename(cache / _ARCHIVE)


async def _download(target: Path) -> None:
    from rattler import Channel, Client, package_streaming

    url = f"{Channel('conda-forge').base_url}noarch/{_ARCHIVE}.conda"
    client = Client(timeout=_TIMEOUT)
    digest, _ = await package_streaming.download_and_extract(client, url, target, bytes.fromhex(_SHA256))
    if digest.hex() != _SHA256:
        raise ValueError("the download has the wrong checksum")
