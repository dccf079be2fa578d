"""HTML, Markdown and markup inside records, as docs/web-pages.md describes them."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

CASES = json.loads((Path(__file__).parents[1] / "cases/web_pages.json").read_text())
REFERENCE_PAGES = Path("/usr/share/debian-reference")
BLOCK_ELEMENTS = "title,p,div,h1,h2,h3,h4,h5,h6,li,dt,dd,ul,ol,dl,pre,table,caption,td,th,br,hr"
CJK = "\u2e80-\ua4cf\uff01-\uff9f"


@pytest.fixture
def screen(millrace, write):
    """Returns the line, column and term of each hit."""
    write("terms.txt", "zorp blix\nquen\n蓝莓\n")

    def run(*args, status=1):
        text = millrace.text("screen", "--terms", "terms.txt", *args, status=status)
        rows = (line.split("\t") for line in text.splitlines())
        return sorted((int(row[1]), int(row[2]), row[3]) for row in rows)

    return run


@pytest.fixture
def mask(screen, write, tmp_path):
    """Returns the masked copy of a file, which must have no hits."""

    def run(name, content, *args, replaces=False):
        write(name, content)
        screen("--mask", "masked", name, *args, *(["--replace"] if replaces else []))
        screen(f"masked/{name}", *args, status=0)
        return (tmp_path / "masked" / name).read_bytes()

    return run


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_cases(millrace, write, case):
    for name, content in case["files"].items():
        write(name, content["text"] if "text" in content else bytes.fromhex(content["hex"]))
    status = 1 if case["args"][0] == "screen" else 0
    assert millrace.rows(*case["args"], status=status) == case["expected"]


def extract_words_with_lexbor(page):
    tree = LexborHTMLParser(page.read_text())
    tree.strip_tags(["script", "style"])
    for separator, selector in (("\t\x01\t", BLOCK_ELEMENTS), ("\n", "img"), ("\x02", "pre")):
        for node in tree.css(selector):
            node.insert_before(separator)
            node.insert_after(separator)
    # Every second part is preformatted, and keeps its line ends.
    parts = tree.root.text().split("\x02")
    soft_wrap = re.compile(f"(?<=[{CJK}])[ \t]*\n[ \t\n]*(?=[{CJK}])")
    parts[::2] = (soft_wrap.sub("", part) for part in parts[::2])
    return re.findall("[^ \t\n\r\f\x01]+", "".join(parts))


@pytest.mark.parametrize("language", ["en", "zh-cn"])
def test_real_pages_have_the_words_that_lexbor_finds(millrace, language):
    pages = sorted(REFERENCE_PAGES.glob(f"*.{language}.html"))
    assert pages, f"install the Debian package debian-reference-{language}"
    expected = Counter(word for page in pages for word in extract_words_with_lexbor(page))
    rows = millrace.text("count", "--format", "json", "--delimiter", r" \t", *pages).split("\n")
    assert {row["word"]: row["count"] for row in map(json.loads, rows[:-1])} == expected


def test_a_soft_wrap_ends_no_ngram_but_a_block_does(millrace, write):
    write("a.html", "<p>a\n<i>b</i><p>c")
    write("a.md", "a\n*b*\n\nc")
    assert millrace.rows("count", "--ngram", "2", "a.html", "a.md") == {"a b": 2}
    assert millrace.rows("count", "--input-format", "text", "a.md") == {"a": 1, "*b*": 1, "c": 1}


@pytest.mark.parametrize("line_count", [0, 40_000], ids=["one chunk", "many chunks"])
def test_html_positions_and_masks_refer_to_the_source(screen, mask, line_count):
    start = "\ufeff<p>" + "好 <i>ok</i>\r\n" * line_count
    page = start + '<a title=quen href="%E8%93%9D莓">zo<b>rp\r\n bl&#105;x</b></a> <hr width=quen>'
    masked = start + '<a title=**** href="**">**<b>**\r\n ****</b></a> <hr width=quen>'
    assert mask("a.html", page) == masked.encode()
    line = line_count + 1
    indent = 0 if line_count else 3
    assert screen("a.html") == [
        (line, indent + 10, "quen"),
        (line, indent + 21, "蓝莓"),
        (line, indent + 33, "zorp blix"),
    ]


@pytest.mark.parametrize(
    ("page", "column", "term", "expected"),
    [
        (
            '蓝<span style="display:none">x</span>莓',
            1,
            "蓝莓",
            '*<span style="display:none">x</span>*',
        ),
        ("a<b hidden>quen</b>", 12, "quen", "a<b hidden>****</b>"),
        ("<a>Home</a><a>zorp blix</a>", 15, "zorp blix", "<a>Home</a><a>*********</a>"),
        ("<a>qu</a><a>en</a>", 4, "quen", "<a>**</a><a>**</a>"),
        ("a quen<span class=n>12</span>", 3, "quen", "a ****<span class=n>12</span>"),
        ("<span>qu</span><span>en</span>", 7, "quen", "<span>**</span><span>**</span>"),
    ],
)
def test_hidden_and_adjacent_elements_hide_no_hit(screen, mask, page, column, term, expected):
    assert mask("a.html", page) == expected.encode()
    assert screen("a.html") == [(1, column, term)]


def test_a_word_with_hits_in_both_readings_is_masked_once(screen, mask):
    record = '{"a": "<a>qu</a><a>en</a>"}\n'
    options = "--term", "qu", "--field", "a"
    assert mask("a.jsonl", record, *options) == b'{"a": "<a>**</a><a>**</a>"}\n'
    assert screen("a.jsonl", *options) == [(1, 4, "qu"), (1, 4, "quen")]


@pytest.mark.parametrize(
    ("name", "template", "escaped"),
    [
        ("a.html", "<a title={}>x</a>", "&#34;a&#32;&#60;b"),
        ("a.md", "[x](/{})", r"\"a&#32;\<b"),
        ("a.md", "<div>{}</div>", "&#34;a &#60;b"),
        ("a.md", '---\ntitle: "{}"\n---\n', r"\"a <b"),
    ],
)
def test_a_replacement_is_escaped_for_its_context(mask, write, name, template, escaped):
    write("replacements.csv", 'term,replacement\nplonk,"""a <b"\n')
    options = "--terms", "replacements.csv"
    assert (
        mask(name, template.format("plonk"), *options, replaces=True)
        == template.format(escaped).encode()
    )


def test_markdown_masks_are_escaped_except_in_code(screen, mask):
    page = "---\ntitle: quen\n---\nquen\n\n`quen` [蓝](a '蓝莓')莓\n"
    masked = "---\ntitle: ####\n---\n####\n\n`****` [#](a '##')#\n".replace("#", r"\*")
    assert mask("a.md", page) == masked.encode()
    assert [hit[:2] for hit in screen("a.md")] == [(2, 8), (4, 1), (6, 2), (6, 9), (6, 15)]


def test_a_masked_page_keeps_its_declared_encoding(mask):
    page = "<meta charset=gb2312><p>买蓝<b>莓</b>"
    assert mask("a.htm", page.encode("gbk")) == re.sub("[蓝莓]", "*", page).encode("gbk")


@pytest.mark.parametrize(("label", "encoding"), [("gbk", "gbk"), ("gb2312", "utf-8")])
def test_a_declaration_may_follow_a_long_script(mask, label, encoding):
    page = f"<script>{'x;' * 20_000}</script><meta charset={label}><p>快来买蓝莓"
    assert mask("a.html", page.encode(encoding)) == page.replace("蓝莓", "**").encode(encoding)


@pytest.mark.parametrize("script_size", [0, 40_000])
@pytest.mark.parametrize("label", ["utf-8", "iso-8859-1", "big5", "utf-16"])
def test_a_wrong_declaration_never_screens_clean(millrace, screen, write, label, script_size):
    script = f"<script>{'x' * script_size}</script>"
    write("a.html", f"<meta charset={label}>{script}<p>{'快来买' * 9}蓝莓".encode("gbk"))
    assert "--encoding" in millrace.error("screen", "--terms", "terms.txt", "a.html")
    assert len(screen("--encoding", "gbk", "a.html")) == 1


def test_bad_bytes_are_an_error_or_end_a_phrase(millrace, mask, write):
    write("a.html", b"<p>\nqu\xffen quen")
    assert "a.html: line 2, byte offset 6: invalid UTF-8" in millrace.error("count", "a.html")
    assert mask("a.html", b"qu\xffen quen", "--bad-bytes", "replace") == b"qu\xffen ****"


def test_a_record_is_screened_as_written_and_as_rendered(screen, mask):
    record = '{"a": "quen <i class=quen>\\u84dd</i>莓<!--", "b": "zorp&#32;blix"}\n'
    fields = "--field", "a", "--field", "b"
    masked = mask("a.jsonl", record, *fields)
    assert masked == b'{"a": "**** <i class=****>*</i>*<!--", "b": "****&#32;****"}\n'
    written = [(1, 1, "quen"), (1, 15, "quen")]
    rendered = [(1, 1, "quen"), (1, 20, "蓝莓"), (3, 1, "zorp blix")]
    assert screen("a.jsonl", *fields) == sorted({*written, *rendered})
    assert screen("a.jsonl", *fields, "--markup", "none") == written
    assert screen("a.jsonl", *fields, "--markup", "html") == rendered


def test_markup_html_strips_the_tags_of_a_field(millrace, mask):
    table = 'id,body\n1,"<p class=""quen"">qu<b>en</b>, ok"\n'
    options = "--field", "body", "--markup", "html"
    assert mask("a.csv", table, *options) == table.replace("qu<b>en", "**<b>**").encode()
    assert millrace.rows("count", "a.csv", *options) == {"quen,": 1, "ok": 1}


@pytest.mark.parametrize("start", ["<script>", "<!--", "<p>"])
def test_text_scripts_and_comments_have_no_size_limit(screen, write, start):
    write("a.html", start + "a - b < c " * 400_000 + "--></script> quen")
    assert len(screen("--memory", "32M", "a.html")) == 1


@pytest.mark.parametrize(
    ("name", "start", "repeated"),
    [("a.html", "<a b='", "data "), ("a.html", "a", "<a href=b>"), ("a.md", "", "word ")],
)
def test_limits_name_the_file_and_the_remedy(millrace, write, name, start, repeated):
    write("terms.txt", "quen")
    write(name, start + repeated * 500_000)
    message = millrace.error("screen", "--terms", "terms.txt", "--memory", "32M", name)
    assert f"{name}: " in message
    assert "--memory" in message
