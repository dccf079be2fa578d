"""Word count in Polars. Arguments: INPUT OUTPUT OTHER_SEPARATORS FIELD, which may be empty."""

import sys

import polars as pl

source, destination, other_separators, field = sys.argv[1:]

column, *inner = (field or "line").split(".")
if not field:
    rows = pl.scan_lines(source, name=column)
elif ".jsonl" in source:
    kind = pl.Struct({inner[0]: pl.String}) if inner else pl.String
    rows = pl.scan_ndjson(source, schema={column: kind})
else:
    rows = pl.scan_csv(source, separator="\t" if ".tsv" in source else ",", infer_schema=False)

line = pl.col(column).struct.field(inner[0]) if inner else pl.col(column)
for separator in other_separators:
    line = line.str.replace_all(separator, " ", literal=True)

counts = (
    rows.select(word=line.str.split(" ").explode())
    .filter(pl.col("word") != "")
    .group_by("word")
    .len()
    .sort("word")
)
counts.sink_csv(
    destination, separator="\t", quote_style="never", include_header=False, engine="streaming"
)
