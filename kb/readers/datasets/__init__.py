"""The formats of relation extraction data sets, each of which is both a corpus and a set of facts."""
