"""Find the spaCy pipeline that the settings name, fetching the default one if need be."""

from __future__ import annotations

import asyncio
import tempfile
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from kb.errors import IrmieError

DEFAULT_PIPELINE = "en_core_web_sm"
_ARCHIVE = "spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def locate(name: str) -> Path:
    """The folder with the pipeline's config.cfg, for a folder or the name of an installed package."""
    spec = find_spec(name) if name.isidentifier() else None
    folder = Path(spec.origin).parent if spec and spec.origin else Path(name)
    if name == DEFAULT_PIPELINE and not folder.exists():
        folder = _fetch_default()
    for config in [*folder.glob("config.cfg"), *folder.glob("*/config.cfg")]:
        return config.parent.resolve()
    remedy = f"Install it with `python -m spacy download {name}`, or give a pipeline's folder."
    raise IrmieError("this spaCy pipeline is not installed", remedy, name)


def _fetch_default() -> Path:
    cache = user_cache_path("irmie", ensure_exists=True)
    target = cache / _ARCHIVE
    if not target.exists():
        with FileLock(cache / "fetch.lock"), tempfile.TemporaryDirectory(dir=cache) as scratch:
            if not target.exists():
                try:
                    asyncio.run(_download(Path(scratch, "package")))
                except Exception as error:
                    remedy = f"Check the connection, or install it with `python -m spacy download {DEFAULT_PIPELINE}`."
                    raise IrmieError(f"could not fetch it ({error})", remedy, DEFAULT_PIPELINE) from error
                Path(scratch, "package", "site-packages", DEFAULT_PIPELINE).rename(target)
    return target


async def _download(target: Path) -> None:
    from rattler import Channel, Client, package_streaming

    url = f"{Channel('conda-forge').base_url}noarch/{_ARCHIVE}.conda"
    digest, _ = await package_streaming.download_and_extract(Client(), url, target, bytes.fromhex(_SHA256))
    if digest.hex() != _SHA256:
        raise ValueError("the download has the wrong checksum")
