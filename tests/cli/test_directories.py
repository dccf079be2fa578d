"""Which files of a directory or glob are read, and how the others are reported."""

import os
import subprocess

import pytest

NAMES = [
    "a.txt",
    "b.md",
    ".c.txt",
    "_logs/S",
    "_posts/d.md",
    "drafts/e.txt",
    "old/drafts/f.md",
    ".git/g",
]


@pytest.fixture(autouse=True)
def site(write):
    """Each file holds the letter that names it."""
    for name in NAMES:
        write(f"site/{name}", name.rpartition("/")[2].strip("._")[0])


@pytest.mark.parametrize(
    ("options", "letters"),
    [
        ([], "abdef"),
        (["--hidden"], "Sabcdefg"),
        (["--hidden", "--exclude", ".git"], "Sabcdef"),
        (["--include", "*.md"], "bdf"),
        (["--include", "*.md", "--include", "a.*"], "abdf"),
        (["--include", "{a,b}.{txt,md}"], "ab"),
        (["--include", "_posts"], "d"),
        (["--include", "*.md", "--exclude", "old"], "bd"),
        (["--exclude", "drafts/"], "abd"),
        (["--exclude", "drafts/*"], "abd"),
        (["--exclude", "site/drafts"], "abdf"),
        (["--exclude", "**/*.md"], "ae"),
    ],
)
def test_options_choose_the_files(millrace, options, letters):
    assert "".join(millrace.rows("count", "site", *options)) == letters


def test_globs_are_filtered_and_named_files_are_not(millrace):
    assert "".join(millrace.rows("count", "site/*.*", "--exclude", "*.md")) == "a"
    assert "".join(millrace.rows("count", "site/b.md", "site/.c.txt", "--exclude", "*.md")) == "bc"


def test_the_summary_says_what_was_skipped_and_why(millrace):
    options = "count", "site", "--include", "*.md", "--exclude", "old"
    assert (
        "read 2 files and skipped 6: 2 hidden, 1 marker, 1 excluded, 2 not included"
        in millrace(*options).stderr
    )
    counters = millrace.counters(*options)
    assert (counters["Files read"], counters["Files skipped"]) == (2, 6)
    assert counters["Files skipped (hidden)"] == 2
    assert millrace(*options, "--quiet").stderr == millrace("count", "site/old").stderr == ""


def test_filters_that_leave_nothing_are_an_error(millrace):
    assert "--include" in millrace.error("count", "site", "--include", "*.text")


@pytest.mark.parametrize("options", [[], ["--encoding", "gbk"], ["--field", "text"]])
def test_the_error_for_an_image_suggests_an_exclude_pattern(millrace, write, options):
    write("articles/a.csv", "text\nzorp\n")
    write("articles/logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xff")
    message = millrace.error("count", "articles", *options)
    assert "articles/logo.png" in message and "--exclude '*.png'" in message
    assert "zorp" in millrace.rows("count", "articles", *options, "--exclude", "*.png")


def test_a_file_list_over_the_memory_budget_is_an_error(millrace, write):
    deep = "/".join(["d" * 250] * 15)
    for index in range(1000):
        write(f"{deep}/{index}", "")
    message = millrace.error("count", "--memory", "32M", *["d" * 250] * 20)
    assert "the list of input files does not fit" in message


@pytest.mark.parametrize("directory_count", [1, 20])
def test_batched_small_files_stay_separate_and_ordered(millrace, write, directory_count):
    names = sorted(f"many/{index % directory_count:02}/{index}.txt" for index in range(1100))
    for name in names:
        write(name, name)
    rows = millrace.text("count", "many", "--threads", "4", "--reducers", "0")
    assert rows == "".join(f"{name}\t1\n" for name in names)


def screen_documents(millrace, write, *args):
    """Returns the names of the documents that contain "zorp"."""
    screen = "screen", "--terms", write("terms.txt", "zorp"), "--by", "document"
    return set(millrace.rows(*screen, *args, status=1))


@pytest.mark.parametrize("operand", ["web", "web/*"])
def test_screen_reads_hidden_files_but_not_tool_metadata(millrace, write, operand):
    expected = {"web/.a.txt", "web/.well-known/a", "web/_logs/a", "web/out/_index.md"}
    skipped = [".git/a", ".svn/a", ".DS_Store", "._a", "out/_SUCCESS", "out/_logs/a", "out/.a.crc"]
    for path in [*expected, *(f"web/{name}" for name in skipped)]:
        write(path, "zorp")
    write("web/._a", "\0\5\26\7 and then zorp")
    write("web/out/.a.crc", "crc\0 zorp")
    write("web/out/_SUCCESS", "")
    assert screen_documents(millrace, write, operand) == expected
    assert len(screen_documents(millrace, write, operand, "--hidden")) == 10


@pytest.mark.parametrize("operand", ["table", "table/", "table/*", "."])
def test_count_skips_underscore_names_in_a_job_output(millrace, write, operand):
    write("table/_SUCCESS", "")
    write("table/day=1/part-00000", "zorp")
    write("table/_spark_metadata/0", "v1")
    write("table/_committed_1", "v1")
    assert millrace.rows("count", operand, "--exclude", "site") == {"zorp": 1}


@pytest.mark.parametrize("operand", ["in", "in/*", "in/{a,.*}"])
def test_staging_names_are_neither_read_nor_reported(millrace, write, operand):
    for name in "a", ".b", ".out.millrace-staging/part-r-00000", ".out.millrace-lock":
        write(f"in/{name}", "zorp")
    counters = millrace.counters("count", operand, "--hidden")
    assert (counters["Files read"], counters["Files skipped"]) == (2, 0)


@pytest.mark.parametrize(
    ("pattern", "letters"),
    [
        ("site/{a.txt,b.md}", "ab"),
        ("site/{a.*,*.txt}", "a"),
        ("s?te/*/[d-e].*", "de"),
        ("site/*/drafts/", "f"),
        ("site//o*/", "f"),
        (r"site/\a.txt", "a"),
    ],
)
def test_glob_syntax(millrace, tmp_path, pattern, letters):
    for prefix in "", f"{tmp_path}/":
        assert millrace.rows("count", prefix + pattern) == dict.fromkeys(letters, 1)


@pytest.mark.parametrize("pattern", ["site/{a,x}.txt", "site/{drafts,x}/*"])
def test_each_alternative_of_a_glob_must_match(millrace, pattern):
    assert "no file matches the pattern site/x" in millrace.error("count", pattern)
    millrace("wordcount", pattern, "out")


@pytest.mark.parametrize("pattern", ["site/*/e.txt", "site/*/*.txt"])
def test_a_glob_fails_on_an_unreadable_directory(millrace, tmp_path, pattern):
    def run(*args):
        # Without these capabilities, permissions apply to root too.
        wrapper = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
        command = [*(wrapper if os.geteuid() == 0 else []), *millrace.command("count", *args)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    (tmp_path / "site/old").chmod(0)
    failed, continued = run(pattern), run(pattern, "--skip-unreadable")
    (tmp_path / "site/old").chmod(0o700)
    assert failed.returncode == 2
    assert "cannot read site/old/" in failed.stderr
    assert continued.stdout == "e\t1\n"
    assert "1 unreadable" in continued.stderr


def test_glob_matches_count_against_the_memory_budget(millrace, write, tmp_path):
    """The links make 20,000 matches of about 3.5 KB each."""
    deep = "/".join(["d" * 250] * 14)
    for index in range(142):
        write(f"{deep}/files/{index}", "")
        (tmp_path / deep / f"link{index}").symlink_to("files")
    message = millrace.error("count", "--memory", "32M", f"{deep}/link*/*", "--exclude", "*")
    assert "the list of input files does not fit" in message


def test_splits_count_against_the_memory_budget(millrace, write):
    write("a.txt", "the mill\n" * 1_000_000)
    message = millrace.error("count", "--memory", "32M", "--max-split", "1", "a.txt")
    assert "the list of splits does not fit" in message
