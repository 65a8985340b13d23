"""Saves orders.csv again with each program, in each typed format that it writes.

It needs pandas, Polars, DuckDB, openpyxl, odfpy, XlsxWriter, `soffice` and `sqlite3`. Run it in this folder.
"""

import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import pandas
import polars

SCHEMA = "item TEXT, code TEXT, due DATE, cost DECIMAL(12,2), count INTEGER, sent TIMESTAMP"


def by_pandas() -> None:
    frame = pandas.read_csv("orders.csv", parse_dates=["due", "sent"], keep_default_na=False, na_values=[""])
    # Rows that were filtered or sorted have labels, which pandas stores in a Parquet file.
    frame.iloc[[2, 0, 1, 4, 3]].to_parquet("pandas.parquet")
    frame.astype({"code": "category"}).to_parquet("pandas-brotli.parquet", compression="brotli")
    frame.to_json("pandas.json", orient="records", date_format="iso", indent=1)
    frame.to_json("pandas.jsonl", orient="records", date_format="iso", lines=True)
    frame.to_excel("pandas.xlsx", index=False, engine="openpyxl")
    frame.to_excel("pandas.ods", index=False)
    with closing(sqlite3.connect("pandas.sqlite")) as database:
        database.execute("PRAGMA page_size = 512")
        frame.to_sql("orders", database, index=False)


def by_polars() -> None:
    frame = polars.read_csv("orders.csv", try_parse_dates=True, schema_overrides={"cost": polars.Decimal(12, 2)})
    frame.write_parquet("polars.parquet")
    frame.write_parquet("polars-lz4.parquet", compression="lz4", row_group_size=2)
    frame.write_json("polars.json")
    frame.write_ndjson("polars.jsonl")
    frame.write_excel("polars.xlsx")


def by_duckdb() -> None:
    duckdb.sql(f"CREATE TABLE orders ({SCHEMA}); COPY orders FROM 'orders.csv' (HEADER)")
    duckdb.sql("COPY orders TO 'duckdb.parquet'; COPY orders TO 'duckdb-gzip.parquet' (COMPRESSION gzip)")
    duckdb.sql("COPY orders TO 'duckdb.json'; COPY orders TO 'duckdb-array.json' (ARRAY true)")


def by_libreoffice() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for extension in ("xlsx", "ods"):
            # Commas, double quotes, UTF-8, and dates are detected.
            options = "--infilter=CSV:44,34,76,1,,1033,false,true"
            command = ["soffice", "--headless", options, "--convert-to", extension, "--outdir", folder, "orders.csv"]
            subprocess.run(command, check=True)
            Path(f"libreoffice.{extension}").write_bytes(Path(folder, f"orders.{extension}").read_bytes())


def by_sqlite_shell() -> None:
    script = f"""PRAGMA page_size = 512; CREATE TABLE orders ({SCHEMA});
.import --csv --skip 1 orders.csv orders
.mode json
.once shell.json
SELECT * FROM orders;
"""
    subprocess.run(["sqlite3", "shell.db"], input=script, text=True, check=True)


if __name__ == "__main__":
    for old in ("pandas.sqlite", "shell.db"):
        Path(old).unlink(missing_ok=True)
    by_pandas()
    by_polars()
    by_duckdb()
    by_libreoffice()
    by_sqlite_shell()
