"""The small SQL-like language of derived columns and filters. A formula is data, and is never run as code."""
