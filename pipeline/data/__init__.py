"""What the stages hand on: documents, and the tokens, mentions and candidates of a shard, as columns."""
