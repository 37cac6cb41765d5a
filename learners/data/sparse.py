"""Sparse matrices, which are made dense because a tree reads whole columns."""

from typing import Any

from scipy.sparse import issparse

from learners.support.errors import Refusal

MOST_CELLS = 250_000_000  # 2 GB of doubles


def dense(table: Any) -> Any:
    """A sparse matrix as an array, with zeros where it has no entry. Any other table is left as it is."""
    if not issparse(table):
        return table
    if table.ndim == 2 and table.shape[0] * table.shape[1] > MOST_CELLS:
        raise Refusal(
            f"This sparse matrix has {table.shape[0]:,} rows and {table.shape[1]:,} columns, and at most "
            f"{MOST_CELLS:,} cells can be made dense. Pass categories as they are, without one-hot "
            "encoding, or fewer rows at a time."
        )
    return table.toarray()
