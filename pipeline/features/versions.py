"""The version of each feature set.

A model holds features only as hashes, so it scores rightly only with the very code that made them. It records these
versions, and is refused under others. tests/pipeline/features/test_versions.py fails if a set's hashes change.

A released set must go on working for the models that users have stored. To improve one, add a set with a new name.
"""

FEATURE_VERSIONS = {
    "fine": 1,  # fine.py
    "mintz": 1,  # mintz.py
    "passage": 1,  # passage.py
    "cues": 1,  # cues.py
    "words": 1,  # what the kernels of seeds/ compare
}
