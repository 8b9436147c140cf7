"""Trains and scores flink-ps models by running its launcher. The scikit-learn estimators are in flinkps.sklearn."""

from flinkps._launcher import BadInputError, FlinkPsError
from flinkps._model import Model, train

__all__ = ["BadInputError", "FlinkPsError", "Model", "train"]
