"""Find the verifier that the settings name: a folder, or a model of the Hugging Face hub, which is fetched once."""

import json
from pathlib import Path
from typing import NamedTuple

from kb.errors import IrmieError
from kb.readers.fingerprint import fingerprint
from pipeline.hub import fetch, fetched_folder

DEFAULT_VERIFIER, NO_VERIFIER = "cross-encoder/nli-deberta-v3-xsmall", "none"
_DEFAULT_REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]  # no pickled weights, and no code
_WIDTH_KEYS = "hidden_size", "d_model", "dim", "n_embd", "emb_dim"


class VerifierFiles(NamedTuple):
    folder: Path
    version: str

    @classmethod
    def named(cls, name: str) -> VerifierFiles:
        """Fetches nothing."""
        if (folder := Path(name).expanduser()).is_dir():
            return cls(folder.resolve(), fingerprint(str(folder)))
        if fetched := fetched_folder(name, _revision(name)):
            return cls(fetched, fetched.name)
        raise IrmieError("this verifier has not been fetched", "Run FullIRMIE or LearnFromSeeds with it.", name)

    @property
    def config(self) -> dict:
        try:
            return json.loads((self.folder / "config.json").read_bytes())
        except (OSError, ValueError) as error:
            remedy = "Give the folder of an entailment model, as Hugging Face's `save_pretrained` writes it."
            raise IrmieError("it has no readable config.json", remedy, self.folder) from error

    @property
    def width(self) -> int:
        """Of a token's vector. Architectures differ in its name."""
        return next(self.config[key] for key in _WIDTH_KEYS if key in self.config)

    @property
    def entailment_label(self) -> int:
        labels = self.config.get("id2label", {})
        for number, label in labels.items():
            if label.lower().startswith("entail"):
                return int(number)
        cause = f"it is no entailment model: its labels are {', '.join(labels.values()) or 'not named'}"
        raise IrmieError(cause, f"Choose one such as {DEFAULT_VERIFIER}.", self.folder)


def provide_verifier(name: str) -> VerifierFiles:
    """Like `VerifierFiles.named`, but fetch the model if need be. The revision fetched first is kept from then on."""
    try:
        files = VerifierFiles.named(name)
    except IrmieError:
        files = _fetch(name)
    _ = files.entailment_label  # refuses any other kind of model, before a long run starts
    return files


def _fetch(name: str) -> VerifierFiles:
    try:
        fetch(name, _revision(name), _FILES)
    except Exception as error:
        cause = "it is no folder, and could not be fetched from the Hugging Face hub"
        remedy = "Check the name and the connection, give --verifier a copy's folder, or run with --verifier none."
        raise IrmieError(cause, remedy, name) from error
    return VerifierFiles.named(name)


def _revision(name: str) -> str | None:
    return _DEFAULT_REVISION if name == DEFAULT_VERIFIER else None
