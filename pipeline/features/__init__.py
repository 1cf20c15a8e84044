"""Features: hashed integers for each candidate."""
