"""Turns DataFrames into files, and keyword arguments into a spec or flags."""

import json
import os
import tempfile
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from flinkps._launcher import BadInputError

Data: TypeAlias = "pd.DataFrame | str | os.PathLike[str]"

# Under each of their names, these settings have keys of their own.
NESTED = ("heads", "features", "feeds")


def location_of(data: Data, folder: Path, as_ratings: bool = False) -> str:
    """A DataFrame is written into the folder, without its index."""
    if isinstance(data, (str, os.PathLike)):
        return os.fspath(data)
    if not isinstance(data, pd.DataFrame):
        raise BadInputError(f"Data must be a DataFrame or a path, and not {type(data).__name__}.")
    frame = data.rename(columns=str)
    if frame.columns.has_duplicates:
        raise BadInputError(f"Two columns are called {frame.columns[frame.columns.duplicated()][0]!r}.")
    file = Path(tempfile.mkdtemp(dir=folder)) / ("frame.csv" if as_ratings else "frame.parquet")
    if as_ratings:
        frame.to_csv(file, index=False)
    else:
        for name in [name for name in frame if _needs_texts(frame[name])]:
            frame[name] = frame[name].astype(object).map(str, na_action="ignore")
        try:
            frame.to_parquet(file, index=False)
        except (pa.ArrowException, OverflowError) as error:
            raise BadInputError(f"The DataFrame cannot be read: {'. '.join(map(str, error.args))}") from error
    return str(file)


def _needs_texts(column: pd.Series) -> bool:
    """Parquet has no intervals or periods. It has one type for a column, while objects may hold 7 beside "a7"."""
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    if isinstance(values.dtype, (pd.IntervalDtype, pd.PeriodDtype)):
        return True
    values = values.dropna() if values.dtype == object else ()
    return any(isinstance(value, str) for value in values) and not all(isinstance(value, str) for value in values)


def key_of(name: str) -> str:
    return name.rstrip("_").replace("_", "-")


def _plain(value: Any) -> Any:
    if isinstance(value, timedelta):
        return f"{round(value.total_seconds() * 1000)}ms"
    if isinstance(value, (np.generic, np.ndarray, pd.Index, pd.Series)):
        return value.tolist()
    return os.fspath(value) if isinstance(value, os.PathLike) else list(value)


def spec_of(settings: Mapping[str, Any], folder: Path, as_ratings: bool) -> str:
    """A line of YAML for each setting that is not None."""

    def value_of(key: str, value: Any) -> Any:
        if isinstance(value, pd.DataFrame):
            return location_of(value, folder, as_ratings)
        if key in NESTED and isinstance(value, Mapping):
            return {
                name: {key_of(own): value_of(own, entry) for own, entry in (entries or {}).items()}
                for name, entries in value.items()
            }
        return value

    return "".join(
        f"{key_of(name)}: {json.dumps(value_of(name, value), default=_plain, ensure_ascii=False)}\n"
        for name, value in settings.items()
        if value is not None
    )


def flags_of(options: Mapping[str, Any]) -> list[str]:
    flags = []
    for name, value in options.items():
        if isinstance(value, (list, tuple)):
            value = ",".join(str(element).replace(",", "\\,") for element in value) or None
        if value is not None and value is not False:
            flags.append(f"--{key_of(name)}" if value is True else f"--{key_of(name)}={value}")
    return flags
