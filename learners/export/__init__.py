"""One file a format, all over one description of the leaves' conditions."""
