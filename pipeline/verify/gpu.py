"""Tell whether the verifier can run on a GPU here."""

import shutil
from importlib.util import find_spec


def has_gpu() -> bool:
    if not (shutil.which("nvidia-smi") and find_spec("torch") and find_spec("transformers")):
        return False  # without the seconds that importing PyTorch takes
    import torch

    return torch.cuda.is_available()
