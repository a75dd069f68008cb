"""Tensors under load, through crashes, and on their way to other servers."""
