"""Rows from Debian's PostgreSQL and MariaDB, started on loopback in a temporary directory."""

import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.conftest import wait_until

PASSWORD = "tiger/l@ly"
POSTS = """
    CREATE TABLE posts (id INTEGER, body TEXT);
    INSERT INTO posts VALUES (1, 'zorp 𠮷莓 zorp'), (2, NULL), (3, '');
"""
COUNTS = {"zorp": 2, "𠮷莓": 1}

# Neither server will run as root.
AS_SERVER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.getuid() == 0 else {}


def make_certificate(directory, name):
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    command += f" -subj /CN=localhost -keyout {name}.key -out {name}.pem"
    subprocess.run(command.split(), cwd=directory, check=True, capture_output=True, **AS_SERVER)
    return f"{directory}/{name}.pem"


class Server:
    def __init__(self, directory):
        self.directory = directory
        self.socket = f"{directory}/socket"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def get_url(self, password=PASSWORD):
        return f"{self.scheme}://reader{':' * bool(password)}{password}@127.0.0.1:{self.port}/blog"

    def make_query(self, sql, *options):
        return "count", "--db", self.get_url(), "--query", sql, *options

    def run_as_admin(self, sql):
        return subprocess.run(
            self.get_client_command(), input=sql, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def is_ready(self):
        return (
            subprocess.run(
                self.get_client_command(), input=b"SELECT 1", capture_output=True
            ).returncode
            == 0
        )

    def is_running(self, sql_fragment):
        return bool(self.run_as_admin(self.sessions.format(sql_fragment)).strip())

    @contextmanager
    def running(self):
        options = {"cwd": self.directory, **AS_SERVER}
        subprocess.run(self.get_install_command(), check=True, **options)
        with subprocess.Popen(self.get_server_command(), **options) as process:
            try:
                wait_until(lambda: process.poll() is not None or self.is_ready())
                self.run_as_admin(self.accounts + POSTS)
                yield self
            finally:
                process.send_signal(self.stop_signal)


class PostgreSQL(Server):
    scheme = "postgresql"
    stop_signal = signal.SIGQUIT
    password_variable = "PGPASSWORD"
    accounts = f"""
        CREATE USER reader PASSWORD '{PASSWORD}';
        CREATE DATABASE blog OWNER reader;
        \\connect blog
        SET ROLE reader;
    """
    numbers = "generate_series(1, {}) AS seq"
    sleep = "pg_sleep"
    binary = "SELECT convert_to('蓝莓', 'UTF8')"
    sessions = "SELECT pid FROM pg_stat_activity WHERE usename = 'reader' AND query LIKE '%{}%'"
    end_session = "SELECT pg_terminate_backend({})"

    @staticmethod
    def find_program(name):
        return max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))

    def get_install_command(self):
        access = "--username=admin", "--auth-local=trust", "--auth-host=scram-sha-256"
        return (
            self.find_program("initdb"),
            *access,
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync",
            "data",
        )

    def get_server_command(self):
        return (
            self.find_program("postgres"),
            "-F",
            "--logging-collector=on",
            "--log-filename=server.log",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            self.directory,
        )

    def get_client_command(self):
        options = f"host={self.directory} port={self.port} user=admin dbname=postgres"
        options += " client_encoding=UTF8"
        return self.find_program("psql"), "-XqtA", "--set=ON_ERROR_STOP=1", options

    def get_password_file(self):
        return ".pgpass", f"*:*:*:reader:{PASSWORD}\n"


class MariaDB(Server):
    scheme = "mysql"
    stop_signal = signal.SIGKILL
    password_variable = "MYSQL_PWD"
    accounts = f"""
        CREATE DATABASE blog CHARACTER SET utf8mb4;
        GRANT ALL ON blog.* TO reader@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';
        GRANT ALL ON blog.* TO reader@localhost IDENTIFIED BY '{PASSWORD}';
        USE blog;
    """
    numbers = "seq_1_to_{}"
    sleep = "sleep"
    binary = "SELECT CAST('蓝莓' AS BINARY)"
    sessions = (
        "SELECT id FROM information_schema.processlist WHERE user = 'reader' AND info LIKE '%{}%'"
    )
    end_session = "KILL {}"

    def configure_tls(self):
        """Creates a certificate that is valid only for localhost. Returns the server's options."""
        self.certificate = make_certificate(self.directory, "server")
        return f"--ssl-cert={self.certificate}", f"--ssl-key={self.directory}/server.key"

    def get_settings(self):
        return (
            "--no-defaults",
            f"--datadir={self.directory}/data",
            "--skip-name-resolve",
            "--innodb-log-file-size=8M",
        )

    def get_install_command(self):
        return (
            "mariadb-install-db",
            *self.get_settings(),
            "--auth-root-authentication-method=normal",
            "--skip-test-db",
        )

    def get_server_command(self):
        options = (
            "--bind-address=127.0.0.1",
            f"--port={self.port}",
            f"--socket={self.socket}",
        )
        return "/usr/sbin/mariadbd", *self.get_settings(), *options, *self.configure_tls()

    def get_client_command(self):
        options = (
            f"--socket={self.socket}",
            "--user=root",
            "--default-character-set=utf8mb4",
        )
        return "mariadb", "--no-defaults", *options, "--batch", "--skip-column-names"

    def get_password_file(self):
        return ".my.cnf", f'[client]\npassword="{PASSWORD}"\n'


class PlaintextMariaDB(MariaDB):
    def configure_tls(self):
        return ("--skip-ssl",)


def start_server(server_class):
    with tempfile.TemporaryDirectory(prefix="millrace-database-") as directory:
        if AS_SERVER:
            shutil.chown(directory, AS_SERVER["user"])
        with server_class(directory).running() as running:
            yield running


@pytest.fixture(scope="module")
def postgresql():
    yield from start_server(PostgreSQL)


@pytest.fixture(scope="module")
def mariadb():
    yield from start_server(MariaDB)


@pytest.fixture(scope="module")
def plaintext_mariadb():
    yield from start_server(PlaintextMariaDB)


@pytest.fixture(params=["postgresql", "mariadb"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def make_mysql_query(write):
    """Returns the arguments for a query with `options` as the only option file."""

    def make_arguments(url, parameters, options, sql):
        option_file = write("my.cnf", f"[client]\n{options}\n")
        url += f"?defaults-file={option_file}&{parameters}"
        return "count", "--db", url, "--query", sql

    return make_arguments


def test_columns_become_documents(millrace, server):
    assert millrace.rows(*server.make_query("SELECT body FROM posts;")) == COUNTS
    both = server.make_query("SELECT * FROM posts", "--field", "Body", "--id-field", "id")
    assert millrace.rows(*both) == COUNTS
    assert millrace.counters(*both)["Map input records"] == 3
    assert millrace.rows(*server.make_query(server.binary)) == {"蓝莓": 1}
    assert millrace.rows(*server.make_query("SELECT body FROM posts WHERE id = 0")) == {}
    assert '"id", "body"' in millrace.error(*server.make_query("SELECT * FROM posts WHERE id = 0"))


def test_a_port_is_used_even_with_localhost(millrace, server, write, tmp_path):
    url = server.get_url().replace("127.0.0.1", "localhost")
    if server.scheme == "mysql":
        defaults = write("my.cnf", f"[client]\nsocket={tmp_path}/none\n")
        url += f"?defaults-file={defaults}"
    assert millrace.rows("count", "--db", url, "--query", "SELECT body FROM posts") == COUNTS


def test_rows_stream_in_bounded_memory(millrace, server):
    sql = f"SELECT repeat('z', 2000) FROM {server.numbers.format(100_000)}"
    command = millrace.command(*server.make_query(sql, "--memory", "64M"))
    result = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    assert result.stdout == b"z" * 2000 + b"\t100000\n"
    assert int(result.stderr) < 96 * 1024


def test_a_row_past_the_limit_is_rejected_whichever_column_is_long(millrace, server):
    sql = "SELECT 'zorp' AS body, repeat('z', {}) AS other"
    options = "--field", "body", "--memory", "64M", "-j", "2"
    assert millrace.rows(*server.make_query(sql.format(1_000_000), *options)) == {"zorp": 1}
    assert "row 1, with all" in millrace.error(*server.make_query(sql.format(9_000_000), *options))


def test_an_error_after_many_rows_fails_the_job(millrace, server, tmp_path):
    rows = server.numbers.format(99999)
    sql = f"SELECT (SELECT id FROM posts WHERE id = 1 OR seq = 90000) FROM {rows}"
    assert "more than" in millrace.error(*server.make_query(sql, "-o", "out"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM posts RETURNING body",
        "DROP TABLE posts",
        "COMMIT; DELETE FROM posts",
        "COMMIT",
        "-- nothing",
    ],
)
def test_only_one_reading_statement_runs(millrace, server, sql):
    assert server.get_url("") in millrace.error(*server.make_query(sql))
    assert millrace.rows(*server.make_query("SELECT body FROM posts")) == COUNTS


def test_a_lost_connection_fails_the_job(millrace, server):
    sql = f"SELECT 'lost' FROM {server.numbers.format(2_000_000_000)}"
    if server.scheme == "postgresql":
        sql = (
            "SELECT generate_series(1, 2000000000) % 2 AS lost"  # In FROM it would be stored first.
        )
    with millrace.start(*server.make_query(sql), stdout=subprocess.PIPE) as process:
        wait_until(lambda: server.is_running("lost"))
        server.run_as_admin(
            server.end_session.format(server.run_as_admin(server.sessions.format("lost")))
        )
        assert (process.stdout.read(), process.wait()) == (b"", 2)


def test_a_signal_ends_the_wait_and_the_query(millrace, server):
    with millrace.start(*server.make_query(f"SELECT {server.sleep}(3600)")) as process:
        wait_until(lambda: server.is_running("3600"))
        process.send_signal(signal.SIGTERM)
        assert process.wait() == -signal.SIGTERM
    wait_until(lambda: not server.is_running("3600"))


def test_passsql_fragment_come_from_the_clients_default_sources(millrace, server, write, tmp_path):
    arguments = "count", "--db", server.get_url(""), "--query", "SELECT body FROM posts"
    home = {"HOME": str(tmp_path)}
    assert server.get_url("") in millrace.error(*arguments, env=home)
    assert millrace.rows(*arguments, env={**home, server.password_variable: PASSWORD}) == COUNTS
    write(*server.get_password_file()).chmod(0o600)
    assert millrace.rows(*arguments, env=home) == COUNTS


def test_passsql_fragment_are_never_shown(millrace, server, write, tmp_path):
    for url in (
        server.get_url("tiger@wrong"),
        server.get_url("") + "?password=tiger",
        server.get_url() + "?x=1",
    ):
        assert "tiger" not in millrace.error("count", "--db", url, "--query", "SELECT 1", "--stats")
    arguments = server.make_query("SELECT body FROM posts", "--stats", "--report", "report.html")[
        1:
    ]
    result = millrace("screen", "--terms", write("terms.txt", "zorp"), *arguments, status=1)
    output = result.stdout.decode() + result.stderr + (tmp_path / "report.html").read_text()
    assert server.get_url("") + ":1" in output and "tiger" not in output


def test_the_url_selects_the_server_whatever_the_option_file_says(
    millrace, mariadb, plaintext_mariadb, make_mysql_query
):
    def get_port(address, parameters, options):
        url = f"mysql://reader:{PASSWORD}@{address}/blog"
        (port,) = millrace.rows(*make_mysql_query(url, parameters, options, "SELECT @@port"))
        return int(port)

    other = plaintext_mariadb
    by_socket = f"socket={other.socket}\nport={other.port}\nuser=nobody\ndatabase=none"
    for options in by_socket, f"{by_socket}\nhost=127.0.0.1", f"{by_socket}\nprotocol=tcp":
        assert get_port("", "", options) == other.port
        assert get_port("", f"socket={mariadb.socket}", options) == mariadb.port
        assert get_port("localhost", f"socket={mariadb.socket}", options) == mariadb.port
        assert get_port(f"localhost:{mariadb.port}", "", options) == mariadb.port


def test_ambiguous_mysql_parameters_are_rejected(millrace, mariadb, tmp_path):
    for parameters, message in {
        f"socket={mariadb.socket}": "both a host and a socket",
        "ssl-mode=REQUIRED&ssl-mode=DISABLED": "once, with a value",
        "ssl-ca=": "once, with a value",
        "ssl-mode=REQUIRE": "unknown ssl-mode",
        f"defaults-file={tmp_path}/none": "cannot read defaults-file",
        f"defaults-file={tmp_path}": "cannot read defaults-file",
    }.items():
        url = f"{mariadb.get_url()}?{parameters}"
        assert message in millrace.error("count", "--db", url, "--query", "SELECT 1")


SELECT_TRANSPORT = """
    SELECT IF(variable_value = '', 'plaintext', 'tls') FROM information_schema.session_status
    WHERE variable_name = 'ssl_cipher'
"""


@pytest.mark.parametrize(
    ("host", "parameters", "options", "expected"),
    [
        ("127.0.0.1", "", "", "tls"),
        ("127.0.0.1", "ssl-mode=required", "", "tls"),
        ("127.0.0.1", "ssl-mode=REQUIRED", "ssl-mode=DISABLED", "tls"),
        ("127.0.0.1", "ssl-mode=DISABLED", "ssl-mode=REQUIRED\nssl-ca={ca}", "plaintext"),
        ("127.0.0.1", "", "ssl-mode=DISABLED", "plaintext"),
        ("127.0.0.1", "", "skip-ssl", "plaintext"),
        ("127.0.0.1", "ssl-mode=VERIFY_CA&ssl-ca={ca}", "", "tls"),
        ("127.0.0.1", "ssl-mode=VERIFY_CA&ssl-ca={wrong_ca}", "", "error"),
        ("127.0.0.1", "ssl-mode=VERIFY_CA", "", "error"),
        ("127.0.0.1", "", "ssl-mode=VERIFY_IDENTITY\nssl-ca={ca}", "error"),
        ("127.0.0.1", "", "ssl-verify-server-cert\nssl-ca={ca}", "error"),
        ("127.0.0.1", "ssl-ca={ca}", "ssl-verify-server-cert=0", "error"),
        ("localhost", "", "ssl-mode=VERIFY_IDENTITY\nssl-ca={ca}", "tls"),
        ("localhost", "ssl-ca={ca}", "ssl-ca={wrong_ca}", "tls"),
        ("localhost", "ssl-ca={wrong_ca}", "ssl-ca={ca}", "error"),
    ],
)
def test_ssl_mode_with_a_tls_server(
    millrace, mariadb, make_mysql_query, host, parameters, options, expected
):
    paths = {"ca": mariadb.certificate, "wrong_ca": make_certificate(mariadb.directory, "wrong")}
    url = mariadb.get_url().replace("127.0.0.1", host)
    arguments = make_mysql_query(
        url, parameters.format(**paths), options.format(**paths), SELECT_TRANSPORT
    )
    if expected == "error":
        assert "TLS/SSL error" in millrace.error(*arguments)
    else:
        assert millrace.rows(*arguments) == {expected: 1}


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ("ssl-mode=REQUIRED", ""),
        ("ssl-mode=VERIFY_CA&ssl-ca={ca}", ""),
        ("ssl-ca={ca}", "skip-ssl"),
        ("", "ssl_mode = required  # policy"),
        ("", "!includedir {directory}"),
        ("", "ssl"),
        ("", "ssl-ca={ca}"),
        ("", "ssl-verify-server-cert"),
    ],
)
def test_required_tls_fails_before_authentication(
    millrace, mariadb, plaintext_mariadb, make_mysql_query, write, parameters, options
):
    included = write("conf.d/tls.cnf", "[client]\nssl-mode=REQUIRED\n")
    paths = {"ca": mariadb.certificate, "directory": included.parent}
    url = plaintext_mariadb.get_url("wrong")  # Authentication would give "Access denied".
    arguments = make_mysql_query(
        url, parameters.format(**paths), options.format(**paths), "SELECT 1"
    )
    assert "SSL is required" in millrace.error(*arguments)


def test_tls_is_optional_by_default(millrace, plaintext_mariadb):
    assert millrace.rows(*plaintext_mariadb.make_query(SELECT_TRANSPORT)) == {"plaintext": 1}


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT GROUP_CONCAT(repeat('z ', 500)) FROM seq_1_to_2000", "group_concat_max_len"),
        ("SELECT repeat('zorp ', 10000000)", "max_allowed_packet"),
        ("SELECT CAST('blix zorp' AS CHAR(4))", "warning 1292"),
        ("SELECT CONVERT('蓝莓' USING latin1)", "warning 1977"),
        ("SELECT seq FROM seq_1_to_2000 LIMIT ROWS EXAMINED 10", "warning 1931"),
        ("SELECT IF(seq < 999, 1 / 0, CAST(seq AS CHAR(1))) FROM seq_1_to_999", "warning 1292"),
        ("SELECT IF(seq < 70000, 1 / 0, CAST(seq AS CHAR(1))) FROM seq_1_to_70000", "only 65535"),
    ],
)
def test_a_warning_about_lost_text_fails_the_job(millrace, mariadb, sql, message):
    assert message in millrace.error(*mariadb.make_query(sql))


def test_harmless_warnings_are_ignored(millrace, mariadb):
    sql = "SELECT 'zorp' FROM seq_1_to_200 WHERE concat('a', seq) = 0 AND 1 / 0 IS NULL"
    assert millrace.rows(*mariadb.make_query(sql)) == {"zorp": 200}


def test_session_defaults_cannot_drop_rows_or_allow_a_second_statement(
    millrace, mariadb, make_mysql_query
):
    prefix = mariadb.get_url(), "", "init-command=SET sql_select_limit = 1\nmulti-statements=1"
    assert millrace.rows(*make_mysql_query(*prefix, "SELECT 'a' FROM seq_1_to_3")) == {"a": 3}
    assert "SQL syntax" in millrace.error(*make_mysql_query(*prefix, "SELECT 1; COMMIT"))


def test_postgresql_settings_are_local_to_the_transaction(millrace, postgresql):
    postgresql.run_as_admin("ALTER ROLE reader SET log_statement = 'all'")
    sql = "SELECT current_setting('client_connection_check_interval')"
    assert millrace.rows(*postgresql.make_query(sql)) == {"1s": 1}
    log = Path(postgresql.directory, "data/log/server.log")
    wait_until(lambda: sql in log.read_text())
    assert set(re.findall(r"statement: (SET \w+)", log.read_text())) == {"SET LOCAL"}


@pytest.mark.parametrize("type_name", ["json", "jsonb"])
def test_postgresql_json_escapes_are_decoded(millrace, postgresql, type_name):
    sql = rf"""SELECT '{{"text": "\u84dd\u8393\nzorp"}}'::{type_name}"""
    assert millrace.rows(*postgresql.make_query(sql)) == {"蓝莓": 1, "zorp": 1}
