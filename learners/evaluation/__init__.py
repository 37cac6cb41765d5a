"""Partitions, errors on sets of rows, and cross-validation."""
