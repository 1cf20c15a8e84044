"""Learn the lexicon from a sample of the corpus, then link every shard."""

from functools import partial
from pathlib import Path

import pandas as pd

from kb.atomic import temporary_path
from kb.knowledge import KnowledgeBase
from pipeline.data.documents import Skipped
from pipeline.data.shard import MapShards, Shard, ShardFiles
from pipeline.data.tokens import Tokens
from pipeline.job.shard_files import LEXICON, load_lexicon, save_shard_list
from pipeline.job.workdir import token_files
from pipeline.label.pairing import paired_in_part
from pipeline.link.learning import learn_lexicon
from pipeline.link.lexicon import Lexicon
from pipeline.link.link import link
from pipeline.link.own_types import with_terms
from pipeline.link.survey import SURVEY_SHARDS, Survey
from pipeline.text.shards import read_documents, read_manifest, write_skipped


def survey_corpus(
    kb: KnowledgeBase,
    written: pd.DataFrame,
    text: Path,
    tokens: Path,
    find_terms: bool,
    map_shards: MapShards,
    out: Path,
) -> Lexicon:
    """`out` is a folder that the workers can read."""
    by_digest = {shard.digest: file for shard, file in zip(read_manifest(text), token_files(tokens), strict=True)}
    sample = [by_digest[key] for key in sorted(by_digest)[:SURVEY_SHARDS]]  # a random order that repeats

    def survey(spellings: Lexicon) -> Survey:
        with temporary_path(out / LEXICON) as scratch:
            spellings.save(scratch)
            return Survey.join(list(map_shards(_survey_shard, [(file, scratch) for file in sample], "Surveying")))

    lexicon = learn_lexicon(kb, written, survey)
    if find_terms:
        lexicon = with_terms(lexicon, kb, [partial(Tokens.load, file) for file in sample], map_shards)
    return lexicon


def link_corpus(text: Path, tokens: Path, map_shards: MapShards, out: Path) -> None:
    """With the lexicon that lies in `out`."""
    annotated, types = zip(read_manifest(text), token_files(tokens), strict=True), load_lexicon(out).type_names
    shards = [ShardFiles(text / shard.file, file, out / shard.file, types) for shard, file in annotated]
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
