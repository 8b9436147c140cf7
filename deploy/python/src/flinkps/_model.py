"""Training, and what a model can be asked."""

import csv
import io
import json
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from flinkps._inputs import Data, flags_of, location_of, spec_of
from flinkps._launcher import BadInputError, run


def train(
    data: "Data | None" = None,
    *,
    output: "str | os.PathLike[str] | None" = None,
    config: "str | os.PathLike[str] | None" = None,
    quiet: bool = False,
    **settings: Any,
) -> "Model":
    """Trains on a DataFrame, on files or on a topic.

    The settings are the keys of a spec, with underscores for hyphens. They add to those in the file `config`.
    Without an `output`, the model lies in a temporary folder for as long as the result is in use.
    """
    folder = Path(tempfile.mkdtemp(prefix="flinkps-"))
    try:
        given = Path(config).read_text(encoding="utf-8-sig") + "\n" if config else ""
        as_ratings = settings.get("model", _model_in(given)) == "mf"
        (folder / "spec.yaml").write_text(given + spec_of(settings, folder, as_ratings), encoding="utf-8")
        place = os.fspath(output) if output is not None else _value_in(given, "output") or str(folder / "model")
        flags = {"data": None if data is None else location_of(data, folder, as_ratings), "output": place}
        try:
            summary = run(["train", "--json", *flags_of(flags | {"config": folder / "spec.yaml"})], quiet)
        except BadInputError as error:
            error.args = (_about_frames(re.sub(rf"^{re.escape(str(folder))}/spec.yaml:\d+: ", "", str(error))),)
            raise
        model = Model(place)
        model.summary = json.loads(summary)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    # The frame's file stays too, since recommend and embeddings take their names from it.
    model._own(folder)
    return model


def _about_frames(message: str) -> str:
    """The user has never seen a DataFrame's file, and cannot skip its rows."""
    file = r"\S*flinkps-[^/\s]+/[^/\s]+/frame\.(?:parquet|csv)"
    if not re.search(file, message):
        return message
    message = re.sub(file + r"(?<=parquet):(\d+)", lambda row: f"The DataFrame at iloc[{int(row[1]) - 1}]", message)
    return re.sub(file, "The DataFrame", re.sub(r" Pass --on-bad-line skip.*", "", message))


def _value_in(spec: str, key: str) -> str:
    found = re.search(rf"^{key}:[ \t]*['\"]?(.*?)['\"]?[ \t]*( #.*)?$", spec, re.MULTILINE)
    return found[1] if found else ""


def _model_in(spec: str) -> str:
    return _value_in(spec, "model")


class Model:
    """A saved model, or a directory of versions. Each method takes its command's options as keyword arguments."""

    def __init__(self, path: "str | os.PathLike[str]", version: int | None = None) -> None:
        self.path = os.fspath(path) if "://" in os.fspath(path) else os.path.abspath(path)
        self.version = version
        self.summary: dict[str, Any] = {}
        """What train has reported, if this object comes from there."""
        self._folder: Path | None = None

    def __repr__(self) -> str:
        return f"Model({self.path!r})" if self.version is None else f"Model({self.path!r}, {self.version})"

    def _own(self, folder: Path) -> None:
        self._folder = folder
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)

    def __getstate__(self) -> dict[str, Any]:
        """A temporary model travels with its files."""
        root = Path(self.path)
        is_temporary = self._folder is not None and root.parent == self._folder
        files = (
            {str(file.relative_to(root)): file.read_bytes() for file in root.rglob("*") if file.is_file()}
            if is_temporary
            else {}
        )
        return self.__dict__ | {"_folder": None, "files": files}

    def __setstate__(self, state: dict[str, Any]) -> None:
        files = state.pop("files")
        self.__dict__.update(state)
        if files:
            folder = Path(tempfile.mkdtemp(prefix="flinkps-"))
            self._own(folder)
            self.path = str(folder / "model")
            for name, content in files.items():
                Path(self.path, name).parent.mkdir(parents=True, exist_ok=True)
                Path(self.path, name).write_bytes(content)

    @cached_property
    def spec(self) -> str:
        """All that training has settled, as YAML."""
        return run(["inspect", "--config", self.path, *flags_of({"version": self.version})], quiet=True)

    def _run(self, command: str, options: Mapping[str, Any], *words: str) -> str:
        with tempfile.TemporaryDirectory(prefix="flinkps-") as folder:
            located = {
                name: location_of(value, Path(folder), _model_in(self.spec) == "mf")
                if isinstance(value, pd.DataFrame) or (name == "data" and value is not None)
                else value
                for name, value in options.items()
            }
            flags = flags_of({"model_dir": self.path, "version": self.version} | located)
            try:
                return run([command, *flags, *words], quiet=True)
            except BadInputError as error:
                error.args = (_about_frames(str(error)),)
                raise

    def predict(self, data: Data, **options: Any) -> "pd.Series | pd.DataFrame":
        """A score for each row, under the DataFrame's own index. With several heads it has a column for each."""
        lines = self._run("predict", {"data": data, "header": True} | options)
        scores = _table_of(lines, header=0, dtype=str)
        has_classes = _model_in(self.spec) == "softmax"
        for name in scores:
            # A class is a text, even if it is a number.
            is_class = has_classes or re.search(rf"^  '?{re.escape(name)}'?: .*kind: class", self.spec, re.MULTILINE)
            scores[name] = (
                scores[name] if is_class or (name == "id" and options.get("with_id")) else scores[name].astype(float)
            )
        scores = _beside(scores, data)
        return scores.iloc[:, 0] if scores.shape[1] == 1 else scores

    def evaluate(self, data: Data, **options: Any) -> pd.DataFrame:
        """A column for each figure, and a row for all the data, or one for each head or each value of `by`."""
        found = json.loads(self._run("evaluate", {"data": data, "json": True} | options))
        rows = {
            (head, value): pd.json_normalize({name: own for name, own in figures.items() if name != "by"}).iloc[0]
            for head, whole in found.get("heads", {"": found}).items()
            for value, figures in whole.get("by", {"": whole}).items()
        }
        table = pd.DataFrame(list(rows.values()), pd.MultiIndex.from_tuples(rows, names=["head", options.get("by")]))
        unused = [level for level, is_used in enumerate(("heads" in found, options.get("by"))) if not is_used]
        return table.infer_objects().reset_index(unused or [], drop=True)

    def explain(self, data: Data, **options: Any) -> pd.DataFrame:
        """What the bias and each feature add to each row's margin, in the columns row, feature and contribution."""
        records = [
            json.loads(line) for line in self._run("explain", {"data": data, "json": True} | options).split("\n")[:-1]
        ]
        index = _beside(pd.DataFrame(index=range(len(records))), data).index
        table = pd.DataFrame(
            [
                (row, head, feature, part)
                for row, record in zip(index, records, strict=True)
                for head, own in record.get("heads", {None: record}).items()
                for feature, part in (("(bias)", own["bias"]), *own["contributions"].items())
            ],
            columns=["row", "head", "feature", "contribution"],
        )
        return table if table["head"].notna().any() else table.drop(columns="head")

    def recommend(
        self, users: "str | int | Iterable[str | int] | None" = None, top: int = 10, **options: Any
    ) -> pd.DataFrame:
        """The best items of some users or of all, in the columns user, item and score. Ids are texts."""
        named = [users] if isinstance(users, (str, int)) else [] if users is None else list(users)
        asks_all = users is None and not options.keys() & {"history", "similar_to"}
        lines = self._run(
            "recommend", {"top": top, "all_users": asks_all} | options, *(f"--user={user}" for user in named)
        )
        return _table_of(lines, names=["user", "item", "score"], dtype={"user": str, "item": str, "score": float})

    def embeddings(self, data: "Data | None" = None, **options: Any) -> pd.DataFrame:
        """Each row's table, key, name, weight and factors. Names come from the data, by default that of training."""
        trained_on = Path(_value_in(self.spec, "data"))
        if data is None and not options.get("no_names") and trained_on.stem == "frame" and not trained_on.exists():
            raise BadInputError("The model has learned a DataFrame. Pass that for the names, or no_names=True.")
        with tempfile.TemporaryDirectory(prefix="flinkps-") as folder:
            self._run("export", {"data": data, "output": Path(folder, "rows.parquet")} | options)
            return pd.read_parquet(Path(folder, "rows.parquet"))


def _table_of(lines: str, **options: Any) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(lines), sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False, **options)


def _beside(results: pd.DataFrame, data: Data) -> pd.DataFrame:
    if not isinstance(data, pd.DataFrame):
        return results
    if len(results) != len(data):
        raise BadInputError(
            f"Only {len(results):,} of the {len(data):,} rows have a result, so they cannot be matched."
        )
    return results.set_axis(data.index)
