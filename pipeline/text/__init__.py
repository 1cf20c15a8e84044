"""Read text: a corpus becomes documents, and documents become shards."""
