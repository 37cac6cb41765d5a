"""The compiled passes of pruning."""
