import inspect
import re

import pytest
from sklearn import datasets

import learners

ESTIMATORS = [name for name in learners.__all__ if hasattr(getattr(learners, name), "get_params")]
METHODS = ["fit", "predict", "predict_proba", "score_samples", "decision_function", "transform"]


def entries(documented, title):
    """The names in a numpydoc section that have a description, each with its type line."""
    section = inspect.getdoc(documented).split(f"{title}\n{'-' * len(title)}\n")[1].split("\n\n")[0]
    return dict(re.findall(r"^(\w+) : (.*)\n    \S", section, re.MULTILINE))


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_parameter_is_documented_with_its_default(name):
    estimator = getattr(learners, name)
    summary = estimator.__doc__.splitlines()[0]
    assert summary.endswith(".")
    assert not summary.startswith("Base class")
    documented = entries(estimator, "Parameters")
    parameters = inspect.signature(estimator).parameters
    assert documented.keys() == parameters.keys()
    for parameter in parameters.values():
        assert documented[parameter.name].endswith(f", default={parameter.default!r}")


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_fitted_attribute_and_method_argument_is_documented(name):
    estimator = getattr(learners, name)(random_state=0)
    if hasattr(estimator, "n_estimators"):
        estimator.set_params(n_estimators=2)
    if hasattr(estimator, "oob_score"):
        estimator.set_params(oob_score=True)
    estimator.fit(*datasets.load_iris(return_X_y=True, as_frame=True))
    fitted = {attribute for attribute in dir(estimator) if re.fullmatch(r"[a-z]\w*_", attribute)}
    assert fitted <= entries(type(estimator), "Attributes").keys()
    for method in (getattr(estimator, method) for method in METHODS if hasattr(estimator, method)):
        assert list(entries(method, "Parameters")) == list(inspect.signature(method).parameters)
