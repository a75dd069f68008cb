"""The two promises of docs/formats.md: stored data stays good, and SQL keeps working."""
