"""Terms: the names of a user's own types, which NER does not know. They are learned from a few dozen."""
