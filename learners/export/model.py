"""A chosen tree with all that is needed to apply it, and no data rows."""

from dataclasses import dataclass, field

from learners.data.options import ReadOptions
from learners.data.schema import Schema
from learners.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Model:
    tree: Tree  # compact: it has no cuts
    schema: Schema
    options: ReadOptions = field(default_factory=ReadOptions)  # for reading files to score
