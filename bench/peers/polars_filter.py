"""Keeps the JSON Lines whose `text` has no term, in Polars. Arguments: INPUT TERMS OUTPUT."""

import sys
from pathlib import Path

import polars as pl

source, terms, destination = sys.argv[1:]

has_term = pl.col("text").str.contains_any(
    Path(terms).read_text(encoding="utf-8").split(), ascii_case_insensitive=True
)
records = pl.scan_ndjson(source, schema={"id": pl.Int64, "text": pl.String})
records.filter(~has_term).sink_ndjson(destination, engine="streaming")
