"""The lists and the report of `count` and `screen` stay within the memory budget."""

import json
import re
import subprocess

import pytest

BUDGET_MIB = 64
PROCESS_OVERHEAD_MIB = 32


@pytest.fixture
def run_with_budget(millrace, sanitized, tmp_path):
    """Runs the command, checks its exit status and peak RSS, and returns its standard error."""

    def run(*arguments, status, budget_mib=BUDGET_MIB):
        command = millrace.command(*arguments, "--memory", f"{budget_mib}M")
        result = subprocess.run(
            ["/usr/bin/time", "-q", "-f", "%M", "-o", "peak", *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            cwd=tmp_path,
            check=False,
        )
        assert result.returncode == status, result.stderr
        peak_mib = int((tmp_path / "peak").read_text()) / 1024
        assert sanitized or peak_mib <= budget_mib + PROCESS_OVERHEAD_MIB
        return result.stderr

    return run


@pytest.mark.parametrize(
    "command",
    [
        ["screen", "--terms"],
        ["screen", "--terms", "a.txt", "--allow"],
        ["count", "--stop-words"],
    ],
)
def test_a_list_over_the_budget_is_rejected_before_it_is_allocated(run_with_budget, write, command):
    write("list.txt", "".join(f"term{index}x\n" for index in range(1_000_000)))
    write("a.txt", "zorp")
    message = run_with_budget(*command, "list.txt", "a.txt", status=2)
    assert int(re.search(r"give --memory (\d+)M", message)[1]) > BUDGET_MIB


@pytest.mark.parametrize("options", [[], ["--report", "out.html"]])
def test_a_term_with_thousands_of_categories(run_with_budget, write, options):
    write("list.csv", "term,category\n" + "".join(f"zorp,category{n}\n" for n in range(5000)))
    write("a.txt", "zorp " * 1000)
    run_with_budget("screen", "--terms", "list.csv", *options, "a.txt", status=1)


@pytest.mark.parametrize(("record_count", "hits_per_record"), [(1, 1000), (600, 1)])
def test_a_report_of_records_with_long_ids(run_with_budget, write, record_count, hits_per_record):
    write("terms.txt", "zorp")
    record = {"id": "i" * 200_000, "text": "zorp " * hits_per_record}
    write("a.jsonl", (json.dumps(record) + "\n") * record_count)
    options = "--field", "text", "--id-field", "id", "--report", "out.html", "a.jsonl"
    run_with_budget("screen", "--terms", "terms.txt", *options, status=1)
