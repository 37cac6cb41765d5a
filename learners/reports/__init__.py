"""Figures put into words and tables."""
