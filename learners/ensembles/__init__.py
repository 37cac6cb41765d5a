"""Forests, boosting, stacking, isolation and embedding, all grown by the one tree kernel."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.ensembles.committee import Committee
    from learners.ensembles.procedures import Ensemble, EnsembleProcedure
    from learners.ensembles.settings import MODELS, Ensembling
else:
    __getattr__, __all__ = lazy_imports(__name__)
