"""The stage that learns the lexicon from a sample of the corpus, then links every shard."""

from pathlib import Path

from kb.knowledge import KnowledgeBase
from pipeline.annotate.tokens import Tokens
from pipeline.job.job import Job
from pipeline.label.candidates import MAX_MENTIONS_APART, Shard, ShardFiles
from pipeline.link.lexicon import LEXICON, Lexicon, untyped_lexicon
from pipeline.link.link import link
from pipeline.link.survey import SURVEY_SHARDS, Survey, survey_shard
from pipeline.link.typing import infer_types
from pipeline.text.documents import Skipped
from pipeline.text.shards import read_documents, write_skipped


def link_mentions(job: Job, out: Path) -> None:
    kb, shards = KnowledgeBase.load(job.folder("kb")), job.shards(out)
    job.workers.forget_spacy()
    spellings, untyped = out / "spellings.npz", untyped_lexicon(kb)
    untyped.save(spellings)
    sample = sorted({shard.tokens for shard in shards})[:SURVEY_SHARDS]  # named by digest, so in random order
    survey = Survey.join(list(job.workers.map(survey_shard, [(tokens, spellings) for tokens in sample], "Surveying")))
    spellings.unlink()
    infer_types(kb, untyped, survey).save(out / LEXICON)
    crowded = job.workers.map(link_shard, [(shard, out / LEXICON) for shard in shards], "Linking")
    write_skipped([item for part in crowded for item in part], out)


def link_shard(files: ShardFiles, lexicon: Path) -> list[Skipped]:
    """Write the shard's mentions, and name the documents whose pairs will not all be read."""
    documents, tokens = read_documents(files.text), Tokens.load(files.tokens)
    shard = Shard(tokens, link(documents, tokens, Lexicon.load(lexicon)), ())
    shard.mentions.save(files.mentions)
    cause = f"read in part: names more than {MAX_MENTIONS_APART} apart in one sentence are not paired"
    return [Skipped(documents[row].id, cause) for row in sorted(set(shard.sentence_span(shard.crowded)[0]))]
