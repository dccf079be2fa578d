"""Part files and counters against those that real Hadoop wrote."""

import json

import pytest
from conftest import golden_results


@pytest.mark.parametrize("options", [[], ["--max-split", "13", "-j", "3"]], ids=["whole", "split"])
def test_matches_hadoop(millrace, tmp_path, hadoop_case, options):
    case = json.loads((hadoop_case / "case.json").read_text())
    arguments = [*case["args"], *options, "-r", str(case["reducers"]), hadoop_case / "input", "out"]
    counters = millrace.counters("wordcount", *arguments)

    parts, expected_counters = golden_results(hadoop_case)
    assert {part.name: part.read_bytes() for part in (tmp_path / "out").iterdir()} == parts
    assert {name: counters[name] for name in expected_counters} == expected_counters
