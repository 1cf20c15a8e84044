"""Features: what the learners see of a candidate, as hashes. `versions` says how to change one."""
