"""Faults in a job's environment. Each ends with the whole result, or an error and no output."""

import os
import resource
import signal
import subprocess

import pytest

from tests.conftest import wait_until

WORDS = "".join(f"word{n}\n" for n in range(100_000))


def set_limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def test_no_library_is_loaded_from_the_current_directory(millrace, write):
    for name in ("libstdc++.so.6", "libhwy.so.1"):
        write(name, "not a library")
    assert millrace("count", write("text", "a a")).stdout == b"a\t2\n"


def start_waiting_for_input(millrace, tmp_path):
    """A job that has locked its output and will run until its standard input is closed."""
    job = millrace.start("count", "-o", "out", stdin=subprocess.PIPE)
    job.stdin.write(WORDS.encode() * 3)  # More than a pipe holds, so the job is under way.
    job.stdin.flush()
    assert sorted(os.listdir(tmp_path)) == [".out.millrace-lock", ".out.millrace-staging"]
    return job


def test_file_size_limit(millrace, tmp_path):
    small_files = set_limit(resource.RLIMIT_FSIZE, 100_000)
    message = millrace.error("count", "-o", "out", stdin=WORDS, preexec_fn=small_files)
    assert "part-r-00000: File too large" in message
    assert os.listdir(tmp_path) == []


def test_full_standard_output(millrace):
    with open("/dev/full", "wb") as full:
        message = millrace.error("count", stdin="a", stdout=full)
    assert "cannot write standard output: No space left on device" in message


def test_closed_standard_output_ends_quietly(millrace):
    reader, writer = os.pipe()
    os.close(reader)
    assert millrace("count", stdin=WORDS, stdout=writer, status=141).stderr == ""
    os.close(writer)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_cleans_up(millrace, tmp_path, sent):
    with start_waiting_for_input(millrace, tmp_path) as job:
        job.send_signal(sent)
        assert job.wait(timeout=30) == -sent
    assert os.listdir(tmp_path) == []


def test_after_kill_nothing_looks_like_a_result_and_the_next_run_cleans_up(millrace, tmp_path):
    with millrace.start("count", "-r", "50000", "-o", "out", stdin=subprocess.PIPE) as job:
        job.stdin.write(WORDS.encode())
        job.stdin.close()
        wait_until((tmp_path / ".out.millrace-staging/part-r-00003").exists)
        job.kill()
    assert sorted(os.listdir(tmp_path)) == [".out.millrace-lock", ".out.millrace-staging"]
    millrace("count", "-o", "out", stdin="a")
    assert os.listdir(tmp_path) == ["out"]
    assert sorted(os.listdir(tmp_path / "out")) == ["_SUCCESS", "part-r-00000"]


def test_a_leftover_staging_directory_does_not_become_the_output(millrace, tmp_path):
    (tmp_path / ".out.millrace-staging").mkdir()
    (tmp_path / ".out.millrace-staging").chmod(0o777)
    millrace("count", "-o", "out", stdin="a", umask=0o077)
    assert os.listdir(tmp_path) == ["out"]
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("thread_count", [0, 1, 2])
def test_a_thread_that_cannot_start_is_an_error(millrace, sanitized, thread_count):
    if sanitized:
        pytest.skip("sanitizers reserve address space of their own")

    def limit_threads():
        # Each thread maps a stack of the size of this limit, and RLIMIT_NPROC would not bind root.
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_AS, ((2 * thread_count + 1) << 29,) * 2)

    arguments = "count", "-j4", "--memory", "128M"
    message = millrace.error(*arguments, stdin="a", preexec_fn=limit_threads)
    assert "cannot start a thread" in message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--thread", "1"], "unknown option --thread; did you mean --threads?"),
        (["-q", "--mem=64M"], "unknown option --mem; did you mean --memory?"),
        (["-o", "a", "--output", "b"], "--output is given twice"),
        (["--db", "sqlite:a", "--db", "sqlite:b"], "--db is given twice"),
        (["--query", "select 1", "--query", "select 2"], "--query is given twice"),
    ],
)
def test_abbreviated_and_conflicting_options_are_errors(millrace, arguments, message):
    assert message in millrace.error("count", *arguments)


def test_of_two_runs_for_one_output_the_second_is_refused(millrace, tmp_path):
    with start_waiting_for_input(millrace, tmp_path) as first:
        assert "another run is writing out" in millrace.error("count", "-o", "out")
    assert first.returncode == 0
    assert (tmp_path / "out/part-r-00000").read_text().count("\t3\n") == 100_000


def test_a_directory_that_appears_meanwhile_is_not_replaced(millrace, tmp_path):
    with start_waiting_for_input(millrace, tmp_path) as job:
        (tmp_path / "out").mkdir()
    assert job.returncode == 2
    assert os.listdir(tmp_path) == ["out"]
    assert os.listdir(tmp_path / "out") == []


def test_an_input_that_shrinks_is_an_error(millrace, write, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    text = write("text", WORDS)
    with millrace.start("count", "-j1", "pipe", "text", "-o", "out", stderr=subprocess.PIPE) as job:
        with open(tmp_path / "pipe", "w"):  # Opens once the job has listed its inputs.
            os.truncate(text, 1000)
        assert b"text shrank while it was read" in job.stderr.read()
    assert job.returncode == 2
    assert sorted(os.listdir(tmp_path)) == ["pipe", "text"]


def test_a_read_error_is_not_the_end_of_the_file(millrace):
    assert "cannot read /proc/self/mem: Input/output" in millrace.error("count", "/proc/self/mem")


def test_a_file_is_read_past_its_listed_size(millrace):
    # Its size is listed as 0, and it comes a page at a time.
    counts = millrace.rows("count", "/proc/self/smaps")
    assert counts["[stack]"] == 1 and counts["Rss:"] == counts["VmFlags:"]


def test_an_unreadable_file_fails_the_job_unless_skipping_is_asked_for(millrace, write):
    write("in/open", "seen")
    write("in/locked", "unseen").chmod(0)
    # Root reads anything until it drops its capabilities.
    as_user = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []

    def count(*options):
        command = [*as_user, *millrace.command("count", "in", *options)]
        return subprocess.run(command, cwd=millrace.directory, capture_output=True, check=False)

    failed = count()
    assert (failed.returncode, failed.stdout) == (2, b"")
    assert b"cannot read in/locked: permission denied; --skip-unreadable" in failed.stderr
    skipped = count("--skip-unreadable")
    assert (skipped.returncode, skipped.stdout) == (0, b"seen\t1\n")
    assert b"skipped in/locked" in skipped.stderr


def test_links_that_loop_or_repeat_are_reported_and_read_once(millrace, write, tmp_path):
    write("in/sub/text", "once")
    write("elsewhere/text", "linked")
    (tmp_path / "in/sub/up").symlink_to("..")
    (tmp_path / "in/again").symlink_to("sub/text")
    (tmp_path / "in/more").symlink_to("../elsewhere")
    result = millrace("count", "in")
    assert result.stdout == b"linked\t1\nonce\t1\n"
    assert "skipped in/sub/up: it leads back to in\n" in result.stderr
    assert "skipped in/again: it leads back to in/sub/text\n" in result.stderr
    (tmp_path / "in/broken").symlink_to("nowhere")
    assert "in/broken: it is a broken link" in millrace.error("count", "in")


def test_a_named_pipe_is_read_and_one_in_a_directory_is_skipped(millrace, write, tmp_path):
    write("in/text", "file")
    os.mkfifo(tmp_path / "in/pipe")
    result = millrace("count", "in")
    assert result.stdout == b"file\t1\n"
    assert "skipped in/pipe" in result.stderr
    with millrace.start("count", "in/pipe", stdout=subprocess.PIPE) as job:
        (tmp_path / "in/pipe").write_text(WORDS)
        assert job.stdout.read().count(b"\t1\n") == 100_000


def test_output_inside_an_input_is_refused(millrace, write, tmp_path):
    text = write("in/text", "a")
    (tmp_path / "alias").symlink_to("in")
    assert "is inside input directory in" in millrace.error("wordcount", "in", "alias/new/out")
    assert os.listdir(tmp_path / "in") == ["text"]
    with open(text, "ab") as same:
        assert "is also the output" in millrace.error("count", "in/text", stdout=same)
    for _ in range(2):
        with open(tmp_path / "in/counts", "ab") as counts:
            millrace("count", "in", stdout=counts)
    assert (tmp_path / "in/counts").read_text() == "a\t1\n" * 2


def test_few_descriptors(millrace, write, tmp_path, sanitized):
    for file in range(200):
        write(f"in/{file}", "".join(f"{file}-{n:0>100}\n" for n in range(1000)))
    arguments = ["wordcount", "--memory", "64M", "-j", "2", "-r", "50", "in", "out"]
    # UBSan opens a pipe on each thread to probe an address, and reports a fault if it cannot.
    max_descriptors = 12 if sanitized else 8
    counters = millrace.counters(
        *arguments, preexec_fn=set_limit(resource.RLIMIT_NOFILE, max_descriptors)
    )
    assert counters["Reduce output records"] == 200_000
    assert len(os.listdir(tmp_path / "out")) == 51
