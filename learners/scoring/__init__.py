"""Applying a finished tree to new rows: frames, files, and trees loaded from JSON."""
