"""A model: an extractor and a scorer, put together by a system, trained, stored and applied."""
