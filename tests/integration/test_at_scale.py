"""Tests that need gigabytes, or a file system of their own."""

import os
import subprocess


def test_one_line_with_more_than_two_to_the_32_copies_of_a_word(millrace):
    chunk = b"a " * (1 << 19)
    chunks = (1 << 13) + 1
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with millrace.start("count", "--memory", "64M", **pipes) as job:
        for _ in range(chunks):
            job.stdin.write(chunk)
        job.stdin.close()
        assert job.stdout.read() == b"a\t%d\n" % (chunks << 19)
    assert job.returncode == 0


def test_a_full_disk_is_named_and_left_empty(millrace, write, tmp_path):
    write("words", os.urandom(20_000_000).hex("\n", 20))
    (tmp_path / "small").mkdir()
    script = 'mount -t tmpfs -o size=1M none small && "$@"; status=$?; ls -A small; exit $status'
    for options, full in [
        (["-o", "small/out"], "/small/.out.millrace-staging/part-r-00000"),
        (["--memory", "32M", "--temp-dir", "small", "-o", "out"], "a spill file in small"),
    ]:
        in_own_mounts = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
        command = [*in_own_mounts, *millrace.command("count", "words", *options)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert (result.returncode, result.stdout) == (2, ""), result.stderr
        assert full in result.stderr
        assert "No space left on device" in result.stderr
        assert sorted(os.listdir(tmp_path)) == ["small", "words"]
