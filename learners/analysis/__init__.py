"""What is worked out from a TreeState: curves, node statistics and comparisons."""
