"""The manual is true: its examples run, its links lead somewhere, and it leaves nothing out."""
