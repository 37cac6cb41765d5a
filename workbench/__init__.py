"""Everything in Secateur that a person touches."""
