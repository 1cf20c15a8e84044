"""The tables of kb.sqlite. docs/database.md describes them for users."""

from sqlalchemy import Boolean, Column, Float, Index, Integer, MetaData, Table, Text, text

SCHEMA_VERSION = 2  # 2 only adds to 1. See `kb.migration`
APPLICATION_ID = 0x49524D49

metadata = MetaData()


def _triple(primary_key: bool = True) -> list[Column]:
    return [Column(name, Text, primary_key=primary_key, nullable=False) for name in ("head_id", "relation", "tail_id")]


# Values are JSON. `kb.runs` describes the keys.
run = Table("run", metadata, Column("key", Text, primary_key=True), Column("value", Text))

entities = Table(
    "entities",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("type", Text),
    Column("given", Boolean, nullable=False),
    Index("entities_by_name", "name"),
    sqlite_with_rowid=False,
)

aliases = Table(
    "aliases",
    metadata,
    Column("entity_id", Text, primary_key=True),
    Column("alias", Text, primary_key=True),
    sqlite_with_rowid=False,
)

relations = Table(
    "relations",
    metadata,
    Column("name", Text, primary_key=True),
    Column("signature", Text),
    Column("inverse", Text),  # its own name if the relation is symmetric
    Column("one_valued", Boolean),
    Column("given", Integer),
    Column("matched", Integer),
    Column("pos", Integer),
    Column("neg", Integer),
    Column("raw", Integer),
    Column("feedback", Integer),
    Column("threshold", Float),
    Column("supported", Boolean),
)

patterns = Table("patterns", metadata, Column("relation", Text), Column("pattern", Text), Column("weight", Float))

given_facts = Table("given_facts", metadata, *_triple(), Index("given_by_tail", "tail_id"), sqlite_with_rowid=False)

# The relations whose given facts were sought in the text. Seeds are matched in a way of their own.
sought = Table("sought", metadata, Column("relation", Text, primary_key=True))

# Those of their facts of which the text names the head or the tail, with a reason if the two share no sentence.
# The text names neither entity of most facts of a large KB, so those have no row.
named_facts = Table("named_facts", metadata, *_triple(), Column("reason", Text), sqlite_with_rowid=False)

# For an entity that the text never names, names in the text that are like its own, joined by |.
near_spellings = Table(
    "near_spellings", metadata, Column("entity_id", Text, primary_key=True), Column("spellings", Text, nullable=False)
)

feedback_facts = Table("feedback_facts", metadata, *_triple(), Column("score", Float), sqlite_with_rowid=False)

# Every fact that the extractor found, the doubtful and the already given too. Ids run from best to worst.
found_facts = Table(
    "found_facts",
    metadata,
    Column("id", Integer, primary_key=True),
    *_triple(primary_key=False),
    Column("score", Float, nullable=False),
    Column("accepted", Boolean, nullable=False),
    Column("given", Boolean, nullable=False),  # it, its mirror or its inverse is a given fact
    Column("sentence_id", Integer, nullable=False),
    Column("reason", Text),
    Index("found_by_head", "head_id", "relation", "tail_id", unique=True),
    Index("found_by_tail", "tail_id", "given", "accepted", "relation"),
    Index("found_by_relation", "relation", "given", "accepted"),
    Index("found_new", text("score DESC"), sqlite_where=text("accepted AND NOT given")),
)

sentences = Table(
    "sentences",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("document", Text, nullable=False),
    Column("start", Integer, nullable=False),
    Column("text", Text, nullable=False),
    Index("sentences_by_document", "document"),
)

# `before`, the sentence and `after` are one unbroken piece of the document.
contexts = Table(
    "contexts",
    metadata,
    Column("sentence_id", Integer, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("title", "before", "after")),
)

# Offsets count characters from the start of the document.
mentions = Table(
    "mentions",
    metadata,
    Column("fact_id", Integer, primary_key=True),
    Column("sentence_id", Integer, primary_key=True),
    *(Column(name, Integer, nullable=False) for name in ("head_start", "head_end", "tail_start", "tail_end")),
    Column("score", Float, nullable=False),
    Index("mentions_by_sentence", "sentence_id"),
    sqlite_with_rowid=False,
)

skipped = Table("skipped", metadata, Column("source", Text), Column("cause", Text))

# The user's data: no run writes here. A row holds all that the views show, so it outlives its sentence.
decisions = Table(
    "decisions",
    metadata,
    *_triple(),
    Column("verdict", Text, nullable=False),  # accept or reject
    Column("head", Text, nullable=False),
    Column("tail", Text, nullable=False),
    Column("sentence", Text),
    Column("document", Text),
    Column("spans", Text),  # of the head and the tail in the sentence, as in "0..5 12..20"
    Column("head_aliases", Text),  # joined by |
    Column("tail_aliases", Text),
    Column("origin", Text),  # queue, sample, search or import
    Column("decided_at", Text),
    sqlite_with_rowid=False,
)

# The ids that a decided fact has in this run, where they differ from those it was decided under.
carried = Table(
    "carried",
    metadata,
    *(
        Column(name, Text, primary_key=True)
        for name in ("decided_head", "decided_relation", "decided_tail", "head_id", "tail_id")
    ),
    sqlite_with_rowid=False,
)

# The user's data too. `kb.edits` describes the columns.
review_edits = Table(
    "review_edits",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("kind", "subject")),
    *(Column(name, Text, nullable=False) for name in ("target", "subject_name", "target_name", "target_aliases")),
    Column("decided_at", Text, nullable=False),
    sqlite_with_rowid=False,
)

# The ids that the results have lost to the user's merges. `into_id` may itself be among them.
merged_entities = Table(
    "merged_entities",
    metadata,
    Column("entity_id", Text, primary_key=True),
    Column("into_id", Text, nullable=False),
    sqlite_with_rowid=False,
)

# The rows that merges have taken from the results or added to them since the last run, as JSON.
merge_log = Table(
    "merge_log",
    metadata,
    Column("step", Integer, primary_key=True),
    Column("table_name", Text, nullable=False),
    Column("added", Boolean, nullable=False),
    Column("cells", Text, nullable=False),
)

# The view `verdicts` with indexes, and with the id of the found fact if there is one. See `kb.verdict_index`.
verdict_index = Table(
    "verdict_index",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("decided_head", "decided_relation", "decided_tail")),
    *_triple(),
    Column("mirrored", Boolean, primary_key=True),
    *(Column(name, Text) for name in ("verdict", "origin", "decided_at")),
    Column("fact_id", Integer),
    Index("verdicts_by_fact", "head_id", "relation", "tail_id", "verdict"),
    Index("verdicts_by_fact_id", "fact_id", "verdict", "origin", "decided_at"),
    Index("verdicts_by_time", "verdict", "mirrored", "decided_at"),
    sqlite_with_rowid=False,
)

# Where the sentence of an accepted fact starts in its document. The row outlives that of `sentences`.
accepted_sentences = Table(
    "accepted_sentences",
    metadata,
    Column("document", Text, primary_key=True),
    Column("text", Text, primary_key=True),
    Column("start", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# What review has needed since version 1.
REVIEW = [review_edits, merged_entities, merge_log, verdict_index, accepted_sentences]
# The tables that hold what runs found.
RESULTS = [table for table in metadata.sorted_tables if table not in (run, decisions, carried, *REVIEW)]
