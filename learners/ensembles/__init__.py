"""Forests, boosting, stacking, isolation and embedding, all grown by the one tree kernel."""
