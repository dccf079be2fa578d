"""Word documents: their text, positions, masks, faults and limits."""

import gzip

import docx
import pytest

from tests.office_files import (
    make_docx,
    make_paragraph,
    make_runs,
    make_text_box,
    make_xlsx,
    make_zip,
    read_zip,
    save_article,
)

SCREEN = "screen", "--terms", "terms.txt"


@pytest.fixture(autouse=True)
def terms(write):
    write("terms.txt", "zorp\n蓝莓\n")


def count_hits(millrace, *args, **options):
    return millrace.rows(*SCREEN, "--by", "term", *args, status=1, **options)


def test_an_article_is_counted_screened_and_masked(millrace, tmp_path):
    save_article(tmp_path / "a.docx")
    once = "first", "a", "&", "蓝莓", "end", "box", "蓝", "莓", "header", "footer", "comment"
    assert millrace.rows("count", "a.docx") == {"zorp": 6, **dict.fromkeys(once, 1)}
    assert count_hits(millrace, "--mask", "masked", "a.docx") == {"zorp": 7, "蓝莓": 1}
    masked = docx.Document(tmp_path / "masked/a.docx")
    assert [run.text for run in masked.paragraphs[1].runs if run.text] == [
        "a & *",
        "* **",
        "** end",
    ]
    original, copy = read_zip(tmp_path / "a.docx"), read_zip(tmp_path / "masked/a.docx")
    assert list(copy) == list(original)
    assert copy["word/styles.xml"] == original["word/styles.xml"]
    assert not any(b"zorp" in content for content in copy.values())


def test_a_superscript_number_hides_no_hit_and_shifts_no_column(millrace, write):
    citation = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>12</w:t></w:r>'
    write("a.docx", make_docx(f"<w:p>{make_runs('zorp')}{citation}{make_runs('蓝莓')}</w:p>"))
    rows = millrace.text(*SCREEN, "--mask", "masked", "a.docx", status=1).splitlines()
    assert [row.split("\t")[2:4] for row in rows] == [["1", "zorp"], ["7", "蓝莓"]]
    assert millrace.rows("count", "masked/a.docx") == {"****12**": 1}


def test_positions_are_the_paragraph_and_the_character(millrace, write):
    write("a.docx", make_docx(f"{make_paragraph('x')}<w:p/>{make_paragraph('é &amp; z', 'orp')}"))
    assert millrace.text(*SCREEN, "a.docx", status=1).startswith("a.docx\t3\t5\tzorp\t")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<w:r><w:t>a</w:t><w:tab/><w:t>b</w:t><w:br/><w:t>c</w:t></w:r>", "a b c"),
        (
            "<w:r><w:t>a</w:t><w:noBreakHyphen/><w:t>b</w:t><w:softHyphen/><w:t>c</w:t></w:r>",
            "a-bc",
        ),
        ("A<w:del><w:r><w:delText>x</w:delText><w:tab/></w:r></w:del><w:ins>B</w:ins>", "ab"),
        ("A<w:moveFrom>A</w:moveFrom><w:moveTo>B</w:moveTo>", "ab"),
        ("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>A</w:p><w:p>B", "ab"),
        ("A<w:r><w:fldChar/><w:instrText> PAGE </w:instrText></w:r>B", "ab"),
        ("A<w:r><w:rPr><w:vanish/></w:rPr><w:t>x</w:t></w:r>B", "ab"),
        ('A<w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>x</w:t></w:r>', "ax"),
        ("<w:r><w:ruby><w:rt>B</w:rt><w:rubyBase>A</w:rubyBase></w:ruby></w:r>B", "ab"),
        (
            "A<mc:AlternateContent><mc:Choice/><mc:Fallback>B</mc:Fallback></mc:AlternateContent>",
            "ab",
        ),
    ],
)
def test_count_reads_what_word_shows(millrace, write, content, expected):
    content = content.replace(">B", ">" + make_runs("b")).replace(">A<", f">{make_runs('a')}<")
    content = make_runs("a") + content[1:] if content.startswith("A") else content
    write("a.docx", make_docx(f"<w:p>{content}</w:p>"))
    assert millrace.rows("count", "a.docx") == dict.fromkeys(expected.split(), 1)


@pytest.mark.parametrize(
    ("content", "type_name", "part"),
    [
        ("<w:del><w:r><w:delText>zo</w:delText><w:delText>rp</w:delText></w:r></w:del>", "", ""),
        ("<w:r><w:instrText>HYPERLINK zorp</w:instrText></w:r>", "", ""),
        ("<w:r><w:rPr><w:vanish/></w:rPr><w:t>zorp</w:t></w:r>", "", ""),
        ("<w:r><docPr id='1' descr='a &quot;zorp'/></w:r>", "", ""),
        (make_text_box("other", "zorp"), "", ""),
        ("", "footnotes", f"<w:footnotes>{make_paragraph('zo', 'rp')}</w:footnotes>"),
        ("", "endnotes", f"<w:endnotes>{make_paragraph('zo', 'rp')}</w:endnotes>"),
        ("", "chart", "<c:chart><c:strCache><c:v>zorp</c:v><c:v>y</c:v></c:strCache></c:chart>"),
        ("", "diagramData", "<d:t><a:p><a:r><a:t>zorp</a:t></a:r></a:p></d:t>"),
        ("", "hyperlink", ""),
    ],
)
def test_screen_finds_and_masks_text_outside_the_body(
    millrace, write, tmp_path, content, type_name, part
):
    target = "https://example.com/zorp" if type_name == "hyperlink" else "../word/part.xml"
    body = f"<w:p>{make_runs('蓝')}{content}{make_runs('莓')}</w:p>"
    write("a.docx", make_docx(body, {target: type_name}, {"word/part.xml": part}))
    assert count_hits(millrace, "--mask", "masked", "a.docx") == {"zorp": 1, "蓝莓": 1}
    assert millrace.text(*SCREEN, "masked/a.docx") == ""


def test_any_namespace_prefix_is_read(millrace, write):
    document = (
        '<document xmlns="http://purl.oclc.org/ooxml/wordprocessingml/main"><body>'
        "<p><r><t>zo</t></r><r><t>rp</t></r></p></body></document>"
    )
    write("a.docx", make_docx("", parts={"word/document.xml": document.encode("utf-16")}))
    assert count_hits(millrace, "a.docx") == {"zorp": 1}


def test_a_pipe_and_a_compressed_file_are_read(millrace, write):
    content = make_docx(make_paragraph("zorp"))
    write("a.docx.gz", gzip.compress(content))
    assert count_hits(millrace, "a.docx.gz") == {"zorp": 1}
    assert count_hits(millrace, "--input-format", "docx", "-", stdin=content) == {"zorp": 1}


def test_a_clean_document_is_copied_unchanged(millrace, write, tmp_path):
    original = write("a.docx", make_docx(make_paragraph("x")))
    millrace(*SCREEN, "--mask", "masked", "a.docx")
    assert (tmp_path / "masked/a.docx").read_bytes() == original.read_bytes()


def test_a_replacement_is_escaped(millrace, write):
    write("terms.csv", "term,replacement\nzorp,<a&b>\n")
    write("a.docx", make_docx(make_paragraph("zo", "rp")))
    millrace("screen", "--terms", "terms.csv", "--replace", "--mask", "masked", "a.docx", status=1)
    assert millrace.rows("count", "masked/a.docx") == {"<a&b>": 1}


def test_an_embedded_workbook_is_screened_but_not_masked(millrace, write):
    workbook = make_xlsx('<row><c t="str"><v>zorp</v></c></row>')
    write("a.docx", make_docx("", {"b.xlsx": "package"}, {"word/b.xlsx": workbook}))
    assert count_hits(millrace, "a.docx") == {"zorp": 1}
    result = millrace(*SCREEN, "--mask", "masked", "a.docx", status=2)
    assert "embedded workbook word/b.xlsx" in result.stderr


@pytest.mark.parametrize("type_name", ["aFChunk", "oleObject", "package"])
def test_unread_text_does_not_screen_clean(millrace, write, type_name):
    write("a.docx", make_docx("", {"other.bin": type_name}, {"word/other.bin": "zorp"}))
    assert "word/other.bin" in millrace.error(*SCREEN, "a.docx")


def test_a_lock_file_is_not_a_document(millrace, write):
    write("in/~$a.docx", b"\x04user".ljust(162))
    write("in/a.docx", make_docx(make_paragraph("zorp")))
    assert count_hits(millrace, "--mask", "masked", "in") == {"zorp": 1}


VALID = make_docx(make_paragraph("zorp"))
CHECKSUM_OFFSET = VALID.rindex(b"word/document.xml") - 30


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<html>zorp", "not a zip package"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "encrypted"),
        (VALID[:-40], "truncated or corrupt"),
        (VALID[:CHECKSUM_OFFSET] + bytes(4) + VALID[CHECKSUM_OFFSET + 4 :], "CRC"),
        (make_zip({"a.txt": "zorp"}), "without an Office document"),
        (make_xlsx(""), "not a Word document"),
        (make_docx("<w:p>"), "malformed"),
        (make_docx("", {"header.xml": "header"}), "word/header.xml is missing"),
        (make_docx("", parts={"word/document.xml": "<!DOCTYPE a><a/>"}), "DOCTYPE"),
        (make_docx("<a>" * 1100), "nested more than 1024"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_corrupt_file_is_an_error_that_names_it(millrace, write, content, cause):
    write("a.docx", content)
    message = millrace.error(*SCREEN, "a.docx")
    assert "a.docx" in message
    assert cause in message


def test_a_long_document_is_streamed(millrace, write):
    write("a.docx", make_docx(make_paragraph("x " * 400 + "zo", "rp") * 4000))
    assert count_hits(millrace, "--memory", "64M", "--mask", "masked", "a.docx") == {"zorp": 4000}
    assert millrace.rows("count", "masked/a.docx") == {"x": 1_600_000, "****": 4000}


@pytest.mark.parametrize(
    ("template", "mebibytes", "cause"),
    [
        ("<w:p>{}</w:p>", 100, "expands to more than 250 times"),
        ("<w:p a='{}'/>", 8, "a tag, a comment or the table of names is too large"),
        (make_text_box("{}", ""), 8, "nested or hidden text is too large"),
    ],
    ids=["expansion", "tag", "text-box"],
)
def test_limits(millrace, write, template, mebibytes, cause):
    write("a.docx", make_docx(template.format(" " * (mebibytes << 20))))
    assert cause in millrace.error("count", "--memory", "64M", "a.docx")
