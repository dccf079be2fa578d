"""The benchmark must not report a time for a wrong result."""

import pytest

from bench import report
from bench.command import BenchError, BenchmarkCommand, Measurement, measure_command, run_once
from bench.corners import repeat_at_each_size
from bench.metrics import Metric, Result, Settings, compare_speed, compare_time
from bench.programs import make_shell_command
from bench.runner import Runner, Suite


def stub_measurements(seconds):
    """Replaces `measure_command`: `seconds` maps each command's name to its duration."""
    return lambda command: Measurement(command, seconds[command.name], 0, 0, 1, "same")


def test_ratios_use_the_fastest_peer_and_the_sum_of_baselines():
    ours, slow, fast = (BenchmarkCommand(name, ()) for name in ("ours", "slow", "fast"))
    measure_stub = stub_measurements({"ours": 2, "slow": 10, "fast": 6})

    speed = compare_speed("", ours, slow, fast, min_value=4)
    assert speed.evaluate(measure_stub).value == 3
    assert (speed.meets_target(3), speed.meets_target(4)) == (False, True)

    cost = compare_time("", ours, slow, fast, max_value=1)
    assert cost.evaluate(measure_stub).value == 0.125
    assert (cost.meets_target(1), cost.meets_target(1.01)) == (True, False)


@pytest.mark.parametrize(
    ("script", "reason"),
    [("echo b", "the outputs of ours and peer differ"), ("echo a; exit 3", "peer exited with 3")],
)
def test_a_wrong_peer_fails_its_metric_and_the_run_continues(script, reason, capsys):
    def case(_settings):
        ours = make_shell_command("ours", "echo a")
        yield compare_speed("first", ours, make_shell_command("peer", script), min_value=0)
        yield compare_speed("second", ours, make_shell_command("twin", "echo a"), min_value=0)

    runner = Runner(Settings())
    runner.run(Suite("suite", "Title", {"case": case}))
    assert runner.failure_count == 1
    first, second = capsys.readouterr().out.splitlines()[5:7]
    assert reason in first and first.endswith("| **failed** |")
    assert second.endswith("| met |")


def test_a_case_that_cannot_prepare_fails_and_the_run_continues(tmp_path, capsys):
    def failing(_settings):
        yield (tmp_path / "missing").read_text()

    def passing(_settings):
        yield compare_speed(
            "",
            make_shell_command("ours", "echo a"),
            make_shell_command("twin", "echo a"),
            min_value=0,
        )

    runner = Runner(Settings())
    runner.run(Suite("suite", "Title", {"failing": failing, "passing": passing}))
    assert runner.failure_count == 1
    first, second = capsys.readouterr().out.splitlines()[5:7]
    assert "FileNotFoundError" in first and first.endswith("| **failed** |")
    assert second.endswith("| met |")


def test_the_ranking_starts_with_the_slowest_at_the_largest_size(capsys):
    def make_constant_metric(title, value):
        return Metric(title, (), lambda _: Result(value, "1 s", "peer"), min_value=2)

    def yield_metrics(size):
        yield make_constant_metric("fast", 3)
        yield make_constant_metric("slow", 1.5 if size > 10**7 else 9)

    runner = Runner(Settings())
    runner.run(Suite("suite", "Title", {"case": repeat_at_each_size(yield_metrics)}))
    report.print_ranking(runner.corner_results)
    assert capsys.readouterr().out.splitlines()[-2:] == [
        "| suite/case | slow | 9.00x | 9.00x | **1.50x** | 1 GB | 1 s | peer |",
        "| suite/case | fast | 3.00x | 3.00x | 3.00x | 1 GB | 1 s | peer |",
    ]


def test_an_output_that_varies_or_is_missing_is_a_failure():
    with pytest.raises(BenchError, match="from run to run"):
        measure_command(make_shell_command("ours", "pwd"))
    with pytest.raises(BenchError, match="wrote no result"):
        measure_command(BenchmarkCommand("ours", ("true",), output="result"))


def test_peak_memory_excludes_the_parent_process():
    parent_buffer = b"x" * (64 << 20)
    assert run_once(BenchmarkCommand("ours", ("true",))).peak_bytes < len(parent_buffer) / 4
    allocating = BenchmarkCommand(
        "ours", ("dd", "if=/dev/zero", "of=/dev/null", "bs=64M", "count=1")
    )
    assert run_once(allocating).peak_bytes > len(parent_buffer)
