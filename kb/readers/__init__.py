"""Read facts, entities and seeds from the files and databases that users have."""
