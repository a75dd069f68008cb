"""Tests of what needs a whole server: COPY, dumps, plans, TOAST, processes and signals."""
