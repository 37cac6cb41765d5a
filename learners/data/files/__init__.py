"""From a file of any supported format to named columns of text, in batches."""
