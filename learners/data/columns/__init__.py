"""From a column of text to its kind and its encoded values."""
