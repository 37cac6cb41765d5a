"""Reading files, column kinds, and the encoded Dataset with its Schema."""
