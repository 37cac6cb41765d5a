"""Everything in Secateur that a person touches."""

from typing import TYPE_CHECKING

from learners.support import lazy_imports

if TYPE_CHECKING:
    from workbench.shell.showing import show
else:
    __getattr__, __all__ = lazy_imports(__name__)
