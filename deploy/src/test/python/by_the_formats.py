"""Scores JSON records by nothing but what docs/formats.md specifies. Its arguments are the records and the models."""

import datetime
import decimal
import itertools
import json
import math
import pathlib
import re
import struct
import sys

import numpy as np
from safetensors.numpy import load_file

MASK = 2**64 - 1


def key_of(name):
    key = 0xCBF29CE484222325
    for byte in name.encode():
        key = (key ^ byte) * 0x100000001B3 & MASK
    return key


def amount(column, name, x, bins):
    bits = struct.unpack("<I", struct.pack("<f", x + 0.0))[0]
    found = [((key_of(name) + (shift << 32 | bits >> shift) * 0x9E3779B97F4A7C15) & MASK, 1) for shift in bins]
    if column.get("spread"):
        fraction, exponent = math.frexp(1 + abs(x))
        z = (math.copysign(exponent + 2 * fraction - 2, x) - column["center"]) / column["spread"]
        found += [(key_of(name), max(-3, min(3, z)))] if z else []
    return found


def text_of(column, cell):
    text = str(cell).strip()
    if column.get("codes") and text in ("NA", "NAN", "NONE"):
        return text
    for name, spellings in zip(
        column.get("flag", []),
        (("false", "f", "no", "n", "0", "0.0"), ("true", "t", "yes", "y", "1", "1.0")),
        strict=False,
    ):
        if text.lower() in spellings:
            return name
    if text.lower() in ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "?", "-") or text == "NaT":
        return None
    return text.lower() if text.lower() in ("true", "false") else re.sub(r"^(-?\d+)\.0$", r"\1", text)


def features_of(column, cell):
    name, kind, text = column["name"], column["kind"], text_of(column, cell)
    if text is None or kind in ("label", "id", "weight", "ignored"):
        return []
    if column.get("single") and isinstance(cell, list):
        raise ValueError(f"{name} must have a single value")
    if kind in ("list", "weighted"):
        elements = text.split(column.get("spelling", "|")) if isinstance(cell, str) else cell
    if kind == "weighted":
        pairs = [one.rsplit(":", 1) if ":" in one[1:] else (one, 1) for one in map(str, elements)]
        return [
            (key_of(f"{name}={text_of(column, one)}"), float(x))
            for one, x in pairs
            if text_of(column, one) and float(x)
        ]
    if kind == "list":
        left_out = (None, column["padding"], "-1") if "padding" in column else (None,)
        names = [text_of(column, one) for one in elements if text_of(column, one) not in left_out]
        return [(key_of(f"{name}={one}"), len(names) ** -0.5) for one in names]
    if kind == "vector":
        return [one for i, x in enumerate(cell) for one in amount(column, f"{name}.{i}", x, (23, 20))]
    if kind == "time":
        time = datetime.datetime.fromisoformat(text).utctimetuple()
        return [(key_of(f"{name}.hour={time.tm_hour}"), 1), (key_of(f"{name}.weekday={time.tm_wday + 1}"), 1)]
    if kind == "category" or (kind in ("numbered", "open") and not re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d\d?)?", text)):
        return [(key_of(f"{name}={text}"), 1)]
    x, named = float(text), [(key_of(f"{name}={decimal.Decimal(text).normalize():f}"), 1)]
    if kind == "numbered":
        return named
    if kind == "number" or x % 1:
        return amount(column, name, x, (23, 20))
    return named + amount(column, name, x, (23, 20)[: (abs(x) >= 2) + (abs(x) >= 32)])


def features(options, record):
    columns = json.loads(options["schema"])["columns"]
    record = {name.lower(): cell for name, cell in record.items()}
    cells = [features_of(column, record.get(column["name"])) for column in columns]
    crossed = {
        column["name"]: own if column["kind"] in ("list", "weighted", "time", "vector") else own[:1]
        for column, own in zip(columns, cells, strict=False)
    }
    typed = {re.sub(r":(token|float)(_seq)?$", "", name): name for name in reversed(crossed)}
    for cross in filter(None, options.get("cross", "").lower().split(",")):
        cells.append([])
        names = [name if name in crossed else typed[name] for name in cross.split(":")]
        for parts in itertools.product(*(crossed[name] for name in names)):
            key = key_of(":".join(names))
            for part, _ in parts:
                key = (key ^ part) * 0xBF58476D1CE4E5B9 & MASK
                key ^= key >> 31
            cells[-1].append((key, math.prod(value for _, value in parts)))
    return [(field, key, value) for field, own in enumerate(cells) for key, value in own]


class Scorer:
    def __init__(self, folder):
        manifest = json.loads(pathlib.Path(folder, "manifest.json").read_text())
        self.options = {
            name.removeprefix("spec.").removeprefix("--"): text for name, text in manifest["properties"].items()
        }
        if (
            self.options.get("amounts") == "true"
            or {"heads", "sharing", "field-ranks", "experts", "net", "features"} & self.options.keys()
        ):
            raise ValueError("This scorer does not know the model's heads, histories, features, ranks or net")
        self.tables = {}
        for table in manifest["tables"]:
            parts = [load_file(pathlib.Path(folder, part["file"])) for part in table["parts"]]
            rows = {
                key & MASK: row.astype(float)
                for part in parts
                for key, row in zip(part["keys"].tolist(), part["values"], strict=False)
            }
            if shape := table["tensor_shape"]:
                rows = np.concatenate([rows[key] for key in sorted(rows)])[: math.prod(shape)].reshape(shape)
            self.tables[table["name"]] = rows
            if table["name"] == "weights":
                self.zeros = np.zeros(table["width"])

    def layer(self, name, x):
        return self.tables[name][:, :-1] @ x + self.tables[name][:, -1]

    def net(self, model, terms):
        fields = [[row[1:] for field, row in terms if field == int(own)] for own in self.options["fields"].split(",")]
        inputs = np.array([sum(rows, self.zeros[1:]) / max(1, len(rows)) ** 0.5 for rows in fields])
        if model == "ffm":
            parts = inputs.reshape(len(fields), len(fields), -1)
            return np.triu((parts * parts.transpose(1, 0, 2)).sum(2), 1).sum()
        hidden = crossed = inputs.ravel()
        for i in range(len(self.options["hidden"].split(","))):
            hidden = np.maximum(0, self.layer(f"layer{i + 1}", hidden))
        for i in range(int(self.options.get("cross-layers", 0))):
            crossed = crossed + inputs.ravel() * self.layer(
                f"cross{i + 1}.up", self.layer(f"cross{i + 1}.down", crossed)
            )
        return self.layer("output", hidden)[0] + (self.layer("cross.output", crossed)[0] if model == "dcn" else 0)

    def score(self, record):
        model, _, regression = self.options["model"].partition("-")
        squashes = regression or model not in ("logistic", "fm")
        terms = [
            (
                field,
                self.tables["weights"].get(key, self.zeros)
                * (math.copysign(1 + math.log(abs(x)), x) if squashes and abs(x) > 1 else x),
            )
            for field, key, x in features(self.options, record)
        ]
        total = sum((row for _, row in terms), self.zeros)
        margin = self.tables["bias"][0][0] + total[0]
        if model in ("fm", "deepfm"):
            margin += (total[1:] @ total[1:] - sum(row[1:] @ row[1:] for _, row in terms)) / 2
        if model in ("ffm", "deepfm", "dcn"):
            margin += self.net(model, terms)
        return self.tables["moments"][0] @ [1, margin] if regression else 1 / (1 + math.exp(-margin))


for name in sys.argv[2:]:
    for line in pathlib.Path(sys.argv[1]).read_text().splitlines():
        print(Scorer(name).score(json.loads(line)))
