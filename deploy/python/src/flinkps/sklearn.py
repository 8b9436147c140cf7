"""Estimators for scikit-learn's pipelines and searches. Their parameters are the keys of a spec."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from flinkps._launcher import BadInputError
from flinkps._model import train

LABEL, WEIGHT = "sklearn_label", "sklearn_weight"


def _frame_of(X: Any) -> pd.DataFrame:
    return (
        X if isinstance(X, pd.DataFrame) else pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X).add_prefix("x")
    )


class _Estimator(BaseEstimator):
    def __init__(self, **settings: Any) -> None:
        self.settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self.settings)

    def set_params(self, **settings: Any) -> "_Estimator":
        self.settings = self.settings | settings
        return self

    def _fit(self, X: Any, labels: NDArray[Any], weights: Any, **defaults: Any) -> None:
        frame = _frame_of(X)
        columns = {LABEL: labels} | ({} if weights is None else {WEIGHT: np.asarray(weights)})
        roles = {"label": LABEL} | ({} if weights is None else {"weight": WEIGHT})
        self.n_features_in_ = frame.shape[1]
        settings: dict[str, Any] = {"quiet": True, **defaults, **self.settings, **roles}
        self.model_ = train(frame.assign(**columns), **settings)

    def _scores(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self, "model_")
        return np.asarray(self.model_.predict(_frame_of(X)), dtype=float)


def _has_probabilities(estimator: "Classifier") -> bool:
    return estimator.settings.get("model") not in ("softmax", "pa") and len(getattr(estimator, "classes_", ())) <= 2


class Classifier(ClassifierMixin, _Estimator):
    """By default logistic regression, or softmax for more than two classes."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "Classifier":
        check_classification_targets(y)
        self.classes_, numbers = np.unique(column_or_1d(y), return_inverse=True)
        if len(self.classes_) < 2 or (len(self.classes_) > 2 and self.settings.get("model", "softmax") != "softmax"):
            raise BadInputError(f"y has {len(self.classes_)} classes. Softmax takes two or more, and other models two.")
        self._fit(X, numbers, sample_weight, model="logistic" if len(self.classes_) == 2 else "softmax")
        return self

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        scores = self._scores(X)
        return np.column_stack([1 - scores, scores])

    def predict(self, X: Any) -> NDArray[Any]:
        numbers = np.rint(self._scores(X)).astype(int)
        return np.asarray(self.classes_[numbers])


class Regressor(RegressorMixin, _Estimator):
    """By default linear regression."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "Regressor":
        model = self.settings.get("model", "linear")
        if model != "linear" and not model.endswith("-regression"):
            raise BadInputError(f"A Regressor takes the model linear or one such as fm-regression, and not {model}.")
        self._fit(X, column_or_1d(y).astype(float), sample_weight, model=model)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        return self._scores(X)
