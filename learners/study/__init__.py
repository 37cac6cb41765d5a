"""The document: data, partition, tree, cuts and history."""
