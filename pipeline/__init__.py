"""The method, usable from Python without Luigi. Subpackages are stages, in data order."""
