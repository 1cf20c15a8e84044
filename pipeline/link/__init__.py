"""Link: find mentions in the tokens, and the entity that each refers to."""
