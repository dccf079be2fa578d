"""Rows as input. tests/integration has the same for PostgreSQL and MariaDB."""

import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

INFINITE_SERIES = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture(autouse=True)
def database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection:
        connection.execute("CREATE TABLE posts (id INTEGER, body)")
        rows = [(1, "zorp 蓝莓\nzorp"), (2, None), (3, ""), (4, b"blix"), (5, 12)]
        connection.executemany("INSERT INTO posts VALUES (?, ?)", rows)
        connection.commit()


def make_query(sql, *options):
    return "count", "--db", "sqlite:a.db", "--query", sql, *options


def test_one_column_needs_no_field(millrace):
    expected = {"zorp": 2, "蓝莓": 1, "blix": 1, "12": 1}
    assert millrace.rows(*make_query("SELECT body FROM posts; -- all"), stdin="unread") == expected
    assert (
        millrace.rows(*make_query("SELECT * FROM posts", "--field", "BODY", "--id-field", "id"))
        == expected
    )
    assert millrace.rows(*make_query("SELECT * FROM posts", "--id-field", "id")) == expected
    assert millrace.counters(*make_query("SELECT body FROM posts"))["Map input records"] == 5


def test_rows_and_files_are_read_together(millrace, write):
    assert millrace.rows(*make_query("SELECT 'zorp'"), write("a.txt", "zorp")) == {"zorp": 2}


def test_wordcount_needs_only_its_output(millrace, tmp_path):
    millrace("wordcount", *make_query("SELECT 'zorp'")[1:], "out")
    assert (tmp_path / "out/part-r-00000").read_text() == "zorp\t1\n"


def test_many_rows(millrace):
    rows = millrace.rows(
        *make_query(INFINITE_SERIES + "SELECT 'w' || (i % 7) FROM n LIMIT 140000", "-j", "4")
    )
    assert rows == {f"w{i}": 20000 for i in range(7)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["SELECT * FROM posts"], 'holds text with --field; the columns are "id", "body"'),
        (["SELECT * FROM posts WHERE 0", "--field", "text"], 'no column is named "text"'),
        (["SELECT body FROM nowhere"], "sqlite:a.db: no such table: nowhere"),
        (['SELECT "bdy" FROM posts'], "no such column: bdy"),
        (["SELECT 'a'; SELECT 'b'"], "one statement"),
        (["DELETE FROM posts RETURNING body"], "only reads"),
        (["SELECT 'a' UNION ALL SELECT x'ff'"], "row 2"),
        ([INFINITE_SERIES + "SELECT iif(i < 99999, 'a', json('{' || i)) FROM n"], "malformed JSON"),
        (["SELECT zeroblob(9000000)", "--memory", "64M"], "--memory"),
        (
            ["SELECT 'a' AS t" + ", zeroblob(900000)" * 5, "--field", "t", "--memory", "64M"],
            "row 1, with all the columns",
        ),
    ],
)
def test_failures_leave_no_output_and_no_change(millrace, tmp_path, arguments, message):
    before = (tmp_path / "a.db").read_bytes()
    assert message in millrace.error(*make_query(*arguments, "-o", "out"))
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a.db", before)]


def test_bad_bytes_can_be_replaced(millrace):
    assert millrace.rows(*make_query("SELECT x'61ff'", "--bad-bytes", "replace")) == {"a\ufffd": 1}


def test_usage_errors(millrace, tmp_path):
    assert "--query" in millrace.error("count", "--db", "sqlite:a.db")
    assert "--db" in millrace.error("count", "--query", "SELECT 1")
    assert "sqlite:b.db" in millrace.error("count", "--db", "sqlite:b.db", "--query", "SELECT 1")
    assert not (tmp_path / "b.db").exists()


def test_the_client_loads_on_demand_and_a_signal_ends_its_query(millrace):
    assert "sqlite" not in subprocess.check_output(["ldd", millrace.path], text=True)
    with millrace.start(*make_query(INFINITE_SERIES + "SELECT max(i) FROM n")) as process:
        while "libsqlite3" not in Path(f"/proc/{process.pid}/maps").read_text():
            assert process.poll() is None
        process.send_signal(signal.SIGTERM)
        assert process.wait() == -signal.SIGTERM


needs_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can run as a second user")


@pytest.fixture
def wal_database(millrace, monkeypatch):
    """A WAL database in a directory that all can write, beside a copy of the program."""
    with tempfile.TemporaryDirectory(prefix="millrace ?#%41") as directory:
        os.chmod(directory, 0o777)
        for library in Path(millrace.path).parent.glob("src/libmillrace.so*"):
            shutil.copy(library, directory)
        monkeypatch.setenv("LD_LIBRARY_PATH", directory, prepend=os.pathsep)
        millrace.path = shutil.copy(millrace.path, directory)
        path = Path(directory, "data", "a.db")
        path.parent.mkdir()
        path.parent.chmod(0o777)
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(
                "PRAGMA journal_mode = WAL; CREATE TABLE posts AS SELECT 'zorp' AS body"
            )
        path.chmod(0o644)
        yield path


AS_OTHER_USER = {"user": "nobody", "group": "nogroup", "extra_groups": []}


@needs_root
@pytest.mark.parametrize("state", ["closed", "open", "copied without -shm"])
def test_reading_another_users_wal_database_creates_no_files(millrace, wal_database, state):
    def list_owners():
        return {path.name: path.stat().st_uid for path in wal_database.parent.iterdir()}

    with closing(sqlite3.connect(wal_database, autocommit=True)) as writer:
        writer.execute("INSERT INTO posts VALUES ('blix')")
        path = wal_database
        if state == "closed":
            writer.close()
        elif state != "open":
            path = wal_database.with_name("copy.db")
            for suffix in "", "-wal":
                shutil.copy(f"{wal_database}{suffix}", f"{path}{suffix}")
        owners = list_owners()
        arguments = "count", "--db", f"sqlite:{path}", "--query", "SELECT body FROM posts"
        assert millrace.rows(*arguments, **AS_OTHER_USER) == {"zorp": 1, "blix": 1}
        assert list_owners() == owners


@needs_root
def test_a_checkpoint_during_another_users_query_fails_the_job(millrace, wal_database):
    def run_as_owner(script):
        with closing(sqlite3.connect(wal_database, autocommit=True)) as writer:
            writer.executescript(script + "; PRAGMA wal_checkpoint")

    # The table exceeds the page cache, and the query rescans it until it sees the update.
    run_as_owner(
        f"CREATE TABLE flags AS {INFINITE_SERIES} SELECT 0 flag, zeroblob(999) FROM n LIMIT 5000"
    )
    sql = INFINITE_SERIES + "SELECT i FROM n WHERE (SELECT max(flag * i) FROM flags) > 0 LIMIT 1"
    arguments = "count", "--db", f"sqlite:{wal_database}", "--query", sql
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with millrace.start(*arguments, **pipes, **AS_OTHER_USER) as process:
        # The second descriptor is opened after the modification time is recorded.
        while count_descriptors(process.pid, wal_database) < 2:
            assert process.poll() is None
        run_as_owner("UPDATE flags SET flag = 1")
        output, errors = process.communicate()
    assert (process.returncode, output) == (2, b"")
    assert b"modified during the query" in errors


def count_descriptors(process_id, path):
    try:
        return [link.readlink() for link in Path(f"/proc/{process_id}/fd").iterdir()].count(path)
    except FileNotFoundError:  # A descriptor was closed during the scan.
        return 0
