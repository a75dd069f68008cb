"""Hostile arguments, damaged values and the limits: each gives an answer or a clear error."""
