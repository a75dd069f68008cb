"""Fitting models and applying them, against scikit-learn."""
