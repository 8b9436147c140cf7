#!/usr/bin/env python3
"""Writes the files of this folder. Run it here, with pyarrow and pandas."""

import uuid
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


def write(name: str, columns: dict, **options: object) -> None:
    pq.write_table(
        pa.table(columns), f"{name}.parquet", **{"store_schema": False, "write_statistics": False, **options}
    )


def then_null(value: object, kind: pa.DataType) -> pa.Array:
    return pa.array([value, None], kind)


moment = datetime(2024, 2, 29, 13, 5, 7, 250000)
write(
    "types",
    {
        "Int8": then_null(-8, pa.int8()),
        "int64": then_null(-(2**63), pa.int64()),
        "uint32": then_null(2**32 - 1, pa.uint32()),
        "uint64": then_null(2**64 - 1, pa.uint64()),
        "half": pa.array([-1.5, float("nan")], pa.float32()).cast(pa.float16()),
        "float": pa.array([0.1, float("nan")], pa.float32()),
        "double": [2e23, float("nan")],
        "decimal": then_null(Decimal("-0.000000012"), pa.decimal128(30, 9)),
        "flag": [True, None],
        "text": ["Zoë", ""],
        "category": pa.array(["red", None]).dictionary_encode(),
        "bytes": [b"\x00\xff", None],
        "uuid": then_null(uuid.UUID(int=1).bytes, pa.uuid()),
        "date": [date(1969, 12, 31), None],
        "time_ms": then_null(time(13, 5), pa.time32("ms")),
        "time_ns": then_null(moment.time(), pa.time64("ns")),
        "ms": then_null(moment, pa.timestamp("ms")),
        "us": then_null(moment.replace(tzinfo=timezone(timedelta(hours=2))), pa.timestamp("us", "+02:00")),
        "ns": then_null(-1, pa.timestamp("ns")),
        "nothing": pa.nulls(2),
    },
)
write(
    "spark",
    {"at": [moment], "price": pa.array([Decimal("12.50")], pa.decimal128(9, 2))},
    use_deprecated_int96_timestamps=True,
    store_decimal_as_integer=True,
)
write(
    "nested",
    {
        "tags": [["a", None, "b"], [], None, ["c"]],
        "grid": [[[1, 2], [3]], [[]], None, [None, [4]]],
        "user": [{"age": 7, "home": {"city": "Oslo"}}, {"age": None, "home": None}, None, {"age": 9, "home": None}],
        "cart": [[{"sku": "x"}, {"sku": "y"}], [], None, [None]],
        "seen": pa.array([[("A", 1), ("b", None), ("c", 3)], [], None, [("c", 4)]], pa.map_(pa.string(), pa.int32())),
        "deep": pa.array(
            [[(1, [("p", ["q", "r"])]), (2, []), (3, [("s", []), ("t", ["u"])])], None, None, None],
            pa.map_(pa.int32(), pa.map_(pa.string(), pa.list_(pa.string()))),
        ),
    },
)
pd.DataFrame({"label": [1, 0, 1], "ad": [17, None, 18]}).iloc[[2, 0, 1]].to_parquet("pandas.parquet")

# The same 60 rows in groups of 25, with several pages in each.
numbers = range(60)
rows = {
    "n": list(numbers),
    "word": [None if n % 7 == 0 else f"word{n % 5}" for n in numbers],
    "half": [n / 2 for n in numbers],
    "even": [n % 2 == 0 for n in numbers],
    "list": [[f"e{n + i}" for i in range(n % 3)] for n in numbers],
}
small = {"row_group_size": 25, "data_page_size": 1, "write_batch_size": 10}
for codec in "none", "snappy", "gzip", "zstd", "lz4":
    write(f"rows-{codec}", rows, compression=codec, **small)
write("rows-checksums", rows, compression="none", write_page_checksum=True, **small)
write("rows-v2", rows, data_page_version="2.0", **small)
write(
    "rows-delta",
    rows,
    compression="none",
    data_page_version="2.0",
    use_dictionary=False,
    **small,
    column_encoding={
        "n": "DELTA_BINARY_PACKED",
        "word": "DELTA_BYTE_ARRAY",
        "half": "BYTE_STREAM_SPLIT",
        "list.list.element": "DELTA_LENGTH_BYTE_ARRAY",
    },
)

write("empty", {"n": pa.array([], pa.int64())})
write("brotli", {"n": [1]}, compression="brotli")
write("same-names", {"ad": [1], "AD": [2]})
write("long-list", {"list": pa.array([[None] * (2**20 + 1)], pa.list_(pa.int8()))})
write("long-text", {"text": ["x" * (2**24 + 1), "short"], "n": [1, 2]}, compression="zstd")
write("huge-page", {"text": ["x" * 2**28]}, compression="zstd", use_dictionary=False)
write(
    "shapes",
    {
        "label": [1, 0, 1],
        "city": [b"Z\xc3\xbcrich", b"\x00\x05", b"\xff"],
        "items": [[1e7, 12345678.0], [None], [17.0]],
        "sizes": [[1.5, float("nan"), 190.5], [None, 2.5], None],
        "params": [[{"key": "home", "value": "de"}, {"key": "shop", "value": "fr"}], [{"key": "x", "value": None}], []],
        "features": [
            {"type": 0, "size": 4, "indices": [1, 3], "values": [0.5, 2.0]},
            {"type": 1, "size": None, "indices": None, "values": [1.0, 3.0, 0.0, 4.0]},
            None,
        ],
    },
)
write("only-nested", {"label": [1, 0], "cart": [[{"sku": "x"}, {"sku": "y"}], [{"sku": "z"}]]})
write(
    "map",
    {"label": [1, 0, 1], "seen": pa.array([[("a", 1)], [("a", 2)], [("a", 3)]], pa.map_(pa.string(), pa.int32()))},
)
write("float-id", {"label": [1, 0], "shop_id": pa.array([69884928.0, 12345678848.0], pa.float32())})
many = range(1500)
write(
    "flat",
    {
        "label": [n % 2 for n in many],
        "n": many,
        "city": [None if n % 7 == 0 else f"city{n * n % 23}" for n in many],
        "user": [None if n % 5 == 0 else f"user{n * 7 % 601}" for n in many],
        "visits": [None if n % 3 == 0 else float(n % 40) for n in many],
        "note": [f"a\r\r\nb{n % 3}" for n in many],
        "nothing": pa.nulls(len(many), pa.string()),
    },
    row_group_size=1000,
    data_page_size=300,
    write_batch_size=130,
    dictionary_pagesize_limit=2000,
)
write(
    "counted",
    {"label": [1] * 270_000, "n": range(270_000), "kind": ["a"] * 270_000},
    compression="zstd",
    use_dictionary=["label", "kind"],
    column_encoding={"n": "DELTA_BINARY_PACKED"},
    row_group_size=200_000,
)
write("five-groups", {"label": [1] * 15, "n": range(15), "kind": ["a"] * 15}, row_group_size=3)
