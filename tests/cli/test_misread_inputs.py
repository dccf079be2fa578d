"""`screen` finds the term or refuses the input, however the text is named, encoded or escaped."""

import gzip
import json
import sqlite3
import zlib

import pytest

SCREEN = ("screen", "--terms", "terms.txt")
RECORD = json.dumps({"text": "蓝莓 x\nzorp"}) + "\n"
RECORD_HITS = {"蓝莓": 1, "zorp": 1}
CHINESE = "这里有蓝莓网站，欢迎光临。" * 60


@pytest.fixture(autouse=True)
def terms(write):
    write("terms.txt", "zorp\n蓝莓\ncafé\n")


@pytest.fixture
def count_hits(millrace):
    return lambda *args, **options: millrace.rows(
        *SCREEN, "--by", "term", *args, status=1, **options
    )


@pytest.mark.parametrize(("encoding", "term"), [("gbk", "蓝莓"), ("latin1", "café")])
def test_utf8_is_detected_under_another_encoding(count_hits, write, encoding, term):
    write("in/a.txt", term)
    write("in/b.txt", term.encode(encoding))
    assert count_hits("in", "--encoding", encoding) == {term: 2}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("gbk", "a é b"), ("latin1", "a\n" * 20_000 + "a é b"), ("utf-16le", "a zorp b\n\n")],
    ids=["ambiguous", "after the prefix", "ASCII"],
)
def test_undetected_utf8_is_refused(millrace, write, encoding, text):
    message = millrace.error(*SCREEN, write("a.txt", text), "--encoding", encoding)
    assert "a.txt is valid both as UTF-8" in message


def test_the_suggested_exclude_pattern_keeps_other_articles(millrace, count_hits, write):
    write("in/a.txt", "蓝莓".encode("gbk"))
    write("in/b/a.txt", "zorp")
    for operand in "in", "./in", str(write("in/c.txt", "").parent):
        pattern = f"{operand}/a.txt"
        assert f"--exclude '{pattern}'" in millrace.error(*SCREEN, operand)
        assert count_hits(operand, "--exclude", pattern) == {"zorp": 1}


def test_json_is_decoded_under_any_name(count_hits, write):
    assert count_hits("-", stdin=RECORD) == RECORD_HITS
    assert count_hits("-", stdin=json.dumps("蓝莓\nzorp")) == RECORD_HITS
    assert count_hits(write("a.gz", gzip.compress(RECORD.encode()))) == RECORD_HITS
    assert count_hits(write("a.txt", RECORD.encode("utf-16"))) == RECORD_HITS
    name = write("a.jsonl.1", '{"text":"zorp"}\n' * 2000 + RECORD)
    assert count_hits(name, "--max-split", "1K") == {"蓝莓": 1, "zorp": 2001}


@pytest.mark.parametrize("start", ['[2024-01-01] "C:\\new"', "[link](a)", "[1]", '{"a": 1}\n'])
def test_text_that_starts_with_a_bracket_is_plain(count_hits, write, start):
    assert count_hits(write("a.txt", start + " C:\\zorp")) == {"zorp": 1}


def test_escaped_json_followed_by_text_is_refused(millrace, write):
    assert "--input-format" in millrace.error(*SCREEN, write("a.txt", RECORD + "other text"))


def test_a_link_that_selects_another_format_is_read(millrace, count_hits, write, tmp_path):
    write("in/blob", RECORD)
    (tmp_path / "in/a.jsonl").symlink_to("blob")
    assert millrace.rows("count", "in")["蓝莓"] == 1
    write("other/a.gz", gzip.compress(b"zorp"))
    (tmp_path / "other/latest").symlink_to("a.gz")
    assert count_hits("other") == {"zorp": 1}


def test_json_in_a_json_string_is_decoded(millrace, count_hits, write):
    name = write("a.jsonl", json.dumps({"body": RECORD}))
    assert count_hits(name) == count_hits(name, "--field", "body") == RECORD_HITS
    assert "itself JSON" in millrace(*SCREEN, name, "--mask", "out", status=2).stderr


def test_a_null_field_is_absent(count_hits, write):
    name = write("a.jsonl", '{"text":null,"body":"zorp"}')
    assert count_hits(name, "--field", "text") == {"zorp": 1}


@pytest.mark.parametrize("cell", ["t", "json(t)", "t->'text'", "json_object('body', t)"])
def test_json_in_any_sqlite_cell_is_decoded(count_hits, tmp_path, cell):
    sqlite3.connect(tmp_path / "a.db").close()
    query = f"SELECT {cell} FROM (SELECT '{RECORD}' AS t)"
    assert count_hits("--db", "sqlite:a.db", "--query", query) == RECORD_HITS


@pytest.mark.parametrize("blob", ["a zorp".encode("utf-16le"), gzip.compress(b"zorp", mtime=0)])
def test_a_blob_that_is_not_text_is_refused(millrace, tmp_path, blob):
    sqlite3.connect(tmp_path / "a.db").close()
    query = "--db", "sqlite:a.db", "--query", f"SELECT x'{blob.hex()}'"
    assert "row 1: a value is" in millrace.error(*SCREEN, *query, "--bad-bytes", "replace")


@pytest.mark.parametrize("encoding", ["latin1", "gb18030", "utf-16be"])
def test_chinese_utf16_is_refused_under_another_encoding(millrace, count_hits, write, encoding):
    name = write("a.txt", CHINESE.encode("utf-16le"))
    options = "--encoding", encoding, "--bad-bytes", "replace"
    assert "appears to be UTF-16" in millrace.error(*SCREEN, name, *options)
    assert count_hits(name, "--encoding", "utf-16le") == {"蓝莓": 60}


@pytest.mark.parametrize(("wbits", "trailer"), [(15, b"\n"), (12, b""), (9, b"\r\n")])
def test_every_zlib_header_is_refused(millrace, write, wbits, trailer):
    name = write("a.txt", zlib.compress(b"a zorp " * 9, wbits=wbits) + trailer)
    assert "holds zlib data" in millrace.error(*SCREEN, name, "--encoding", "latin1")


def test_a_note_about_mhtml_is_plain_text(count_hits, write):
    name = write("a.txt", "Subject: about multipart/related mail\n\nzorp")
    assert count_hits(name) == {"zorp": 1}


@pytest.mark.parametrize("operand", ["in", "in/*"])
def test_text_under_a_marker_name_is_read(count_hits, write, operand):
    names = [".config.crc", "._notes.txt", "_SUCCESS/a", "_logs/a", "b/_SUCCESS"]
    for name in names:
        write(f"in/{name}", "zorp")
    assert count_hits(operand) == {"zorp": len(names)}


def test_json_with_comments_is_decoded_and_masked(millrace, count_hits, write, tmp_path):
    content = '// a "b\n{\n  /* [ %s */\n  "a": "%s",\n}\n'
    name = write("tsconfig.json", content % ("zorp", r"x\n\u84dd\u8393"))
    assert millrace.rows("count", name)["蓝莓"] == 1
    assert count_hits(name, "--mask", "out") == RECORD_HITS
    assert (tmp_path / "out/tsconfig.json").read_text() == content % ("****", r"x\n**")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", '2,蓝,莓\n"a 蓝",莓\n', '2,*,*\n"a *",*\n'),
        ("a.tsv", "蓝\t莓\n", "*\t*\n"),
        ("a.log", RECORD, '{"text": "** x\\n****"}\n'),
    ],
)
def test_a_masked_copy_keeps_its_syntax(millrace, write, tmp_path, name, content, expected):
    millrace(*SCREEN, "--loose", write(name, content), "--mask", "out", status=1)
    assert (tmp_path / "out" / name).read_text() == expected
    millrace(*SCREEN, "--loose", "out")


UNPUNCTUATED = "今天我们在市场上买了很多新鲜的蓝莓准备回家做成果酱送给朋友"


@pytest.mark.parametrize("encoding", ["latin1", "gbk", "gb18030", "big5", "shift_jis"])
@pytest.mark.parametrize("order", ["le", "be"])
def test_unpunctuated_utf16_is_refused(millrace, count_hits, write, encoding, order):
    for text in "蓝莓", "快来买蓝莓", UNPUNCTUATED, UNPUNCTUATED * 50, "블루베리蓝莓":
        name = write("a.txt", text.encode(f"utf-16{order}"))
        options = "--encoding", encoding, "--bad-bytes", "replace"
        assert "appears to be UTF-16" in millrace.error(*SCREEN, name, *options), text
        assert count_hits(name, "--encoding", f"utf-16{order}") == {"蓝莓": text.count("蓝莓")}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", UNPUNCTUATED),
        ("gbk", "學校 位 T恤 一些"),
        ("big5", "今天我們在市場上買了很多新鮮的藍莓"),
        ("shift_jis", "今日は市場で新鮮な果物を買いました"),
        ("cp949", "오늘시장에서과일을샀습니다"),
        ("cp1251", "Её ні привет"),
        ("latin1", "«\u00a0été\u00a0» Größe déjà"),
        ("latin1", "Größen"),
    ],
)
def test_text_in_the_declared_encoding_is_clean(millrace, write, encoding, text):
    write("other.txt", "zorp")
    for copies in 1, 300:
        name = write("a.txt", (text * copies).encode(encoding))
        millrace("screen", "--terms", "other.txt", name, "--encoding", encoding)


@pytest.mark.parametrize(
    ("encoding", "other", "term"),
    [("gbk", "今天天气", "蓝莓"), ("latin1", "déjà vu", "café"), ("latin1", "déjà vu", "蓝莓")],
)
@pytest.mark.parametrize("line_count", [1, 5000])
def test_utf8_after_another_encoding_is_refused(millrace, write, encoding, other, term, line_count):
    start = f"log {other}\n".encode(encoding) * line_count + b"log "
    name = write("a.log", start + f"{term}\n".encode())
    for options in [], ["--bad-bytes", "replace"]:
        message = millrace.error(*SCREEN, name, "--encoding", encoding, *options)
        offset = len(start) + (len("caf") if term == "café" else 0)
        assert f"byte offset {offset} appears to be UTF-8" in message


@pytest.mark.parametrize(("encoding", "term"), [("gbk", "蓝莓"), ("latin1", "café")])
@pytest.mark.parametrize("options", [[], ["--max-split", "1K"], ["--encoding", "gbk"]])
def test_replacement_does_not_hide_another_encoding(millrace, write, encoding, term, options):
    name = write("a.log", "log 今天天气\n".encode() * 2000 + f"log {term}\n".encode(encoding))
    assert "appears to be" in millrace.error(*SCREEN, name, "--bad-bytes", "replace", *options)


def test_corrupt_utf8_is_still_replaced(count_hits, write):
    text = "今天天气".encode()
    name = write("a.txt", text[:-1] + b" zorp \xff\xfe " + text[1:] + b" a\x80b\n")
    assert count_hits(name, "--bad-bytes", "replace") == {"zorp": 1}


ESCAPED_LOG_LINE = r'INFO {"text": "a \u84dd\u8393 caf\u00E9 \ud83d\ude00 \ud83d \u12"}' + "\n"


@pytest.mark.parametrize("start", ["", "INFO nothing\n" * 30_000], ids=["first", "later"])
@pytest.mark.parametrize("options", [[], ["--max-split", "1K"]])
def test_escapes_in_plain_text_are_decoded(millrace, write, start, options):
    name = write("a.log", start + ESCAPED_LOG_LINE + "zorp\n").name
    output = millrace.text(*SCREEN, name, "--format", "json", *options, status=1)
    line = start.count("\n") + 1
    hits = [(hit["term"], hit["line"]) for hit in map(json.loads, output.splitlines())]
    assert hits == [("蓝莓", line), ("café", line), ("zorp", line + 1)]


def test_escapes_across_blocks_are_decoded_and_masked(millrace, count_hits, write, tmp_path):
    unit = r"\u597d" * 7 + r"x\\u84dd\\u8393"
    name = write("a.log", "\ufeffINFO\n" + unit * 12_000)
    assert count_hits(name, "--mask", "out") == {"蓝莓": 12_000}
    expected = "\ufeffINFO\n" + (r"\u597d" * 7 + "x**") * 12_000
    assert (tmp_path / "out/a.log").read_text() == expected


def test_escapes_stay_raw_as_text_and_in_counts(millrace, write):
    name = write("a.log", ESCAPED_LOG_LINE)
    millrace(*SCREEN, name, "--input-format", "text")
    assert r"\u84dd\u8393" in millrace.rows("count", name)
    millrace(*SCREEN, write("a.py", r'print("\u00a0\u2014", "C:\users")'))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("gbk", "ok哦，app么? ios没bug"), ("gbk", "項目 %s 指針無效"), ("big5", "描繪\n可讀\n")],
)
def test_cjk_that_is_partly_valid_utf8_is_read(count_hits, write, encoding, text):
    name = write("a.txt", f"{text} zorp".encode(encoding))
    assert count_hits(name, "--encoding", encoding) == {"zorp": 1}


def test_an_accented_utf8_word_in_gbk_is_refused(millrace, write):
    name = write("a.log", "今天天气 ".encode("gbk") + "café".encode())
    assert "appears to be UTF-8" in millrace.error(*SCREEN, name, "--encoding", "gbk")


@pytest.mark.parametrize("line_count", [20, 40_000])
def test_appended_utf16_is_refused(millrace, count_hits, write, line_count):
    start = b"log line\r\n" * line_count
    name = write("a.log", start + "a zorp b\r\n".encode("utf-16le"))
    assert f"byte offset {len(start)} appears to be UTF-16" in millrace.error(*SCREEN, name)
    assert count_hits(write("b.log", start + bytes(99) + b"a\0b\0zorp\0")) == {"zorp": 1}


def test_the_suggested_pre_glob_matches_an_upper_case_suffix(millrace, count_hits, write):
    name = write("a.PDF", "%PDF-1.4 zorp")
    assert "--pre-glob '*.{pdf,PDF}'" in millrace.error(*SCREEN, name)
    assert count_hits(name, "--pre", "tail -c 4", "--pre-glob", "*.{pdf,PDF}") == {"zorp": 1}


@pytest.mark.parametrize("name", ["about", "index.php?id=3", "-"])
def test_a_page_is_screened_as_html_whatever_its_name(millrace, write, name):
    page = ' <!DOCTYPE html><meta charset="gbk"><p>快来买蓝<b>莓</b>'.encode("gbk")
    write(name, page)
    options = "screen", "--term", "蓝莓", "--by", "term", "--max-split", "20", name
    assert millrace.rows(*options, stdin=page, status=1) == {"蓝莓": 1}


def test_the_code_of_a_template_is_screened(millrace, write):
    write("a.php", '<html><?php echo "zorp" ?>')
    millrace("screen", "--term", "zorp", "a.php", status=1)


def test_a_table_with_html_needs_its_columns_named(millrace, write):
    write("a.csv", "id,body\n1,蓝<b>莓</b>\n")
    assert "with --field" in millrace.error("screen", "--term", "蓝莓", "a.csv")
    millrace("screen", "--term", "蓝莓", "--field", "body", "a.csv", status=1)
    millrace("screen", "--term", "蓝莓", "--markup", "none", "a.csv")
