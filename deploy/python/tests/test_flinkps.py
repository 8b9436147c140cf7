"""Runs the real launcher. It needs the package to be installed, or its src folder on PYTHONPATH."""

import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV

import flinkps
from flinkps._launcher import launcher
from flinkps.sklearn import Classifier, Regressor


@pytest.fixture(scope="module")
def frame():
    chance = np.random.default_rng(1)
    size = 3000
    users, items, prices = chance.integers(40, size=size), chance.integers(30, size=size), chance.lognormal(size=size)
    margins = np.where(users % 2 == items % 2, 2, -2) - 0.5 * np.log(prices)
    return pd.DataFrame(
        {
            "user": [f"ü{user}" for user in users],
            "item": [f"{item:03}" for item in items],
            "price": np.where(chance.random(size) < 0.05, np.nan, prices),
            "tags": [["a", "b"][: item % 3] for item in items],
            "mixed": [7 if user % 2 else "a7" for user in users],
            "click": (chance.random(size) < 1 / (1 + np.exp(-margins))).astype(int),
        },
        index=chance.permutation(size) + 100,
    )


@pytest.fixture(scope="module")
def model(frame, tmp_path_factory):
    return flinkps.train(frame, model="fm", rank=4, cross=["user:item"], output=tmp_path_factory.mktemp("fm") / "m")


def test_scores_are_those_of_predict_under_the_frames_index(frame, model, tmp_path):
    frame.to_json(tmp_path / "rows.jsonl", orient="records", lines=True, double_precision=15)
    printed = subprocess.check_output(
        [launcher(), "predict", "--model-dir", model.path, "--data", tmp_path / "rows.jsonl"]
    )
    scores = model.predict(frame.drop(columns="click"))
    assert scores.index.equals(frame.index)
    assert scores.tolist() == pytest.approx([float(line) for line in printed.split()], abs=1e-6)
    assert model.summary["examples"] >= len(frame) * 0.8


def test_figures_and_explanations_agree_with_the_scores(frame, model):
    scores = model.predict(frame)
    loss = -np.log(np.where(frame["click"] == 1, scores, 1 - scores))
    assert model.evaluate(frame)["logloss"].item() == pytest.approx(loss.mean(), abs=1e-5)
    assert model.evaluate(frame, by="mixed").loc["a7", "logloss"] == pytest.approx(
        loss[frame["mixed"] == "a7"].mean(), abs=1e-5
    )
    margins = model.explain(frame.head(20)).groupby("row", sort=False)["contribution"].sum()
    assert (1 / (1 + np.exp(-margins))).to_dict() == pytest.approx(scores.head(20).to_dict(), abs=1e-5)


def test_heads_have_a_column_each_and_classes_stay_texts(frame):
    rows = frame[["user", "price", "click"]].assign(shelf=np.where(frame["mixed"] == 7, "7", "8"))
    model = flinkps.train(rows, heads={"click": {"weight": 2}, "shelf": {"kind": "class"}}, quiet=True)
    scores = model.predict(rows)
    assert scores["shelf"].tolist() == rows["shelf"].tolist()
    assert scores["click"].between(0, 1).all()
    assert model.evaluate(rows).index.tolist() == ["click", "shelf"]


@pytest.mark.parametrize("kind", ["two-tower", "mf"])
def test_recommendations_and_embeddings_keep_the_ids(frame, kind):
    rows = frame[frame["click"] == 1][["user", "item"]] if kind == "two-tower" else frame[["user", "item", "click"]]
    model = flinkps.train(rows.head(400), model=kind, rank=4, quiet=True)
    best = model.recommend(["ü1", "ü2"], top=3)
    assert best["user"].tolist() == ["ü1"] * 3 + ["ü2"] * 3
    assert set(best["item"]) <= set(frame["item"])
    assert "user=ü1" in set(model.embeddings()["name"])


def test_errors_have_the_commands_message(frame, model):
    with pytest.raises(flinkps.BadInputError, match='^there is no setting "epoch". The nearest is "epochs"'):
        flinkps.train(frame, epoch=3)
    with pytest.raises(ValueError, match='lacks the model\'s column "user"'):
        model.predict(frame.rename(columns={"user": "visitor"}))


def test_bins_commas_and_codes_are_read_as_people_mean_them(frame, tmp_path):
    rows = frame[["user", "price", "click"]].assign(
        band=pd.cut(frame["price"], [0, 1, 1000]),
        region=np.resize(["NA", "EU", None], len(frame)),
        **{"leak, late": frame["click"]},
    )
    flinkps.train(rows, ignore=["leak, late"], output=tmp_path / "m", quiet=True)
    model = flinkps.Model(tmp_path / "m")
    with pytest.raises(flinkps.BadInputError, match="has learned a DataFrame"):
        model.embeddings()
    names = set(model.embeddings(rows)["name"])
    assert any(name.startswith("band=(0") for name in names)
    assert not any(name.startswith("leak") for name in names)
    assert model.evaluate(rows, by="region").loc["NA", "examples"] == len(frame) / 3
    with pytest.raises(flinkps.BadInputError, match=r"^The DataFrame at iloc\[1\]: .*cheap"):
        model.predict(rows.head(2).assign(price=["1.5", "cheap"]))


def test_a_grid_search_finds_that_the_pairs_need_factors(frame):
    search = GridSearchCV(
        Classifier(), {"model": ["logistic", "fm"]}, cv=2, scoring="neg_log_loss", error_score="raise"
    )
    search.fit(frame[["user", "item"]], frame["click"].map({0: "no", 1: "yes"}))
    assert search.best_params_ == {"model": "fm"}
    copy = pickle.loads(pickle.dumps(search.best_estimator_))
    del search
    assert (copy.predict(frame[["user", "item"]]) == frame["click"].map({0: "no", 1: "yes"})).mean() > 0.8


def test_a_regressor_takes_an_array():
    X = np.random.default_rng(2).normal(size=(2000, 3))
    y = X @ [2, -1, 0.5] + 10
    assert Regressor().fit(X, y).score(X, y) > 0.99


def test_ctrl_c_saves_a_stream_and_leaves_no_process(frame, tmp_path):
    (tmp_path / "in").mkdir()
    frame[["user", "click"]].to_csv(tmp_path / "in/rows.csv", index=False)
    script = (
        # A shell's background job inherits a SIGINT that is ignored.
        "import flinkps, signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "flinkps.train('in', watch=True, output='m', predictions='p', checkpoint_interval='500ms')"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as python:
        while not list(tmp_path.glob("p/*/part-*.jsonl")):
            assert python.poll() is None
            time.sleep(0.2)
        (child,) = Path(f"/proc/{python.pid}/task/{python.pid}/children").read_text().split()
        python.send_signal(signal.SIGINT)
        said = python.communicate()[1]
    assert "Columns:" in said and "KeyboardInterrupt" in said
    assert (tmp_path / "m/manifest.json").exists()
    with pytest.raises(ProcessLookupError):
        os.killpg(int(child), 0)
