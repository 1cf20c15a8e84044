"""Learn the lexicon from a sample of the corpus, then link every shard."""

from __future__ import annotations

from pathlib import Path

from kb.knowledge import KnowledgeBase
from pipeline.data.documents import Skipped
from pipeline.data.shard import MapShards, Shard, ShardFiles
from pipeline.data.tokens import Tokens
from pipeline.job.shard_files import LEXICON, save_shard_list
from pipeline.job.workdir import token_files
from pipeline.label.pairing import paired_in_part
from pipeline.link.entity_types import infer_types
from pipeline.link.lexicon import Lexicon, untyped_lexicon
from pipeline.link.link import link
from pipeline.link.survey import SURVEY_SHARDS, Survey
from pipeline.text.shards import read_documents, read_manifest, write_skipped


def link_corpus(kb: KnowledgeBase, text: Path, tokens: Path, map_shards: MapShards, out: Path) -> None:
    annotated = list(zip(read_manifest(text), token_files(tokens), strict=True))
    untyped, spellings = untyped_lexicon(kb), out / "spellings.npz"
    untyped.save(spellings)
    by_digest = {shard.digest: file for shard, file in annotated}
    calls = [(by_digest[key], spellings) for key in sorted(by_digest)[:SURVEY_SHARDS]]  # a random order that repeats
    lexicon = infer_types(kb, untyped, Survey.join(list(map_shards(_survey_shard, calls, "Surveying"))))
    spellings.unlink()
    lexicon.save(out / LEXICON)

    shards = [ShardFiles(text / shard.file, file, out / shard.file, lexicon.type_names) for shard, file in annotated]
    in_part = map_shards(_link_shard, [(shard, out / LEXICON) for shard in shards], "Linking")
    write_skipped([document for part in in_part for document in part], out)
    save_shard_list(shards, out)


def _survey_shard(tokens: Path, lexicon: Path) -> Survey:
    return Survey.of(Tokens.load(tokens), Lexicon.load(lexicon))


def _link_shard(files: ShardFiles, lexicon: Path) -> list[Skipped]:
    documents, tokens = read_documents(files.text), Tokens.load(files.tokens)
    shard = Shard(tokens, link(documents, tokens, Lexicon.load(lexicon)), files.types)
    shard.mentions.save(files.mentions)
    return paired_in_part(shard, documents)
