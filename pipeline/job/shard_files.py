"""Where the linked shards lie. The folder of the stage `mentions` says so, for all later stages."""

import json
from pathlib import Path

from pipeline.data.shard import ShardFiles
from pipeline.link.lexicon import Lexicon

LEXICON, SHARD_LIST = "lexicon.npz", "shard_files.json"


def save_shard_list(shards: list[ShardFiles], mentions: Path) -> None:
    """Paths are kept relative, so that a workdir can be moved."""
    text_folder, types = shards[0].text.parent.name, shards[0].types
    files = [(shard.text.name, shard.tokens.name) for shard in shards]
    (mentions / SHARD_LIST).write_text(json.dumps([text_folder, types, files]), encoding="utf-8")


def list_shards(mentions: Path) -> list[ShardFiles]:
    text_folder, types, files = json.loads((mentions / SHARD_LIST).read_bytes())
    cache = mentions.parent
    return [
        ShardFiles(cache / text_folder / name, cache / tokens, mentions / name, tuple(types)) for name, tokens in files
    ]


def load_lexicon(mentions: Path) -> Lexicon:
    return Lexicon.load(mentions / LEXICON)
