"""XML documents, and feeds whose items are records."""

import json
from xml.etree import ElementTree

import pytest

SCREEN = "screen", "--terms", "terms.txt"
EXPORT = """<?xml version="1.0"?>
<rss xmlns:content="urn:content" xmlns:wp="urn:wp"><channel>
<title>zorp news</title>
<item><title>zorp</title><guid>g1</guid><tag>a</tag><tag>b</tag>
<content:encoded><![CDATA[<p class="zorp">蓝<strong>莓</strong></p>]]></content:encoded></item>
<item><title>second</title><guid>g2</guid>
<description>&lt;p&gt;&amp;#x84DD;莓&lt;/p&gt;</description><wp:status>zorp</wp:status></item>
<item><title>third</title><guid>g3</guid></item>
</channel></rss>
"""


@pytest.fixture(autouse=True)
def terms(write):
    write("terms.txt", "zorp\n蓝莓\nfoo bar\n")


def count_hits(millrace, *args):
    return millrace.rows(*SCREEN, "--by", "term", *args, status=1)


def list_hits(millrace, *args):
    return [row.split("\t")[:4] for row in millrace.text(*SCREEN, *args, status=1).splitlines()]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<a k='v'>x</a><c>y</c><!-- z -->", "x y"),
        ("a<x>b<y>c</y></x><x>d</x>e", "abcde"),
        ("<b>a</b><i>b</i>", "ab"),
        ("a<br/>b<p>c</p>d", "a b c d"),
        ("<![CDATA[<a>]]>&#x84DD;&eacute;", "<a>蓝é"),
    ],
)
def test_count_reads_character_data(millrace, write, content, expected):
    write("a.xml", f"<root>{content}</root>")
    assert millrace.rows("count", "a.xml") == dict.fromkeys(expected.split(), 1)


@pytest.mark.parametrize(
    ("content", "term"),
    [
        ("<x>蓝</x><y k='v'>莓</y>", "蓝莓"),
        ("<x>a</x><x>zo</x><y>rp</y><x>b</x>", "zorp"),
        ("<x>a</x><y>zorp</y><x>b</x>", "zorp"),
        ("<b>a</b><b>zorp</b><b>b</b>", "zorp"),
        ("a zorp<note>1</note>", "zorp"),
        ("a<x>zorp</x><x>b</x>", "zorp"),
        ("a zo<x>rp</x>", "zorp"),
        ("<x>foo</x><y>bar</y>", "foo bar"),
        ("<x>foo</x>\n<y>bar</y>", "foo bar"),
        ("<b>f</b><i>oo</i> bar", "foo bar"),
        ("<x a='1' k='&lt;zorp'/>", "zorp"),
        ("<x k='foo&nbsp;bar'/>", "foo bar"),
        ("<![CDATA[蓝<b>莓</b>]]>", "蓝莓"),
        ("a &lt;zorp&gt;", "zorp"),
        ("zo<![CDATA[r]]>&#112;", "zorp"),
        ("&z;", "zorp"),
    ],
)
def test_screen_finds_and_masks_each_hit_once(millrace, write, content, term):
    doctype = '<!DOCTYPE root [<!ENTITY z "a zorp b">]>' if "&z;" in content else ""
    write("a.xml", f"{doctype}<root>{content}</root>")
    assert count_hits(millrace, "--mask", "masked", "a.xml") == {term: 1}
    assert millrace.text(*SCREEN, "masked/a.xml") == ""


@pytest.mark.parametrize("encoding", ["UTF-8", "utf-8-sig", "GBK", "UTF-16"])
def test_positions_and_masks_refer_to_the_source(millrace, write, tmp_path, encoding):
    source = f'\r\n<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n'
    source += "<a k='中 zorp'>\x08\r\n中&amp;<b>蓝</b>莓</a>"
    write("a.xml", source.encode(encoding))
    assert list_hits(millrace, "--mask", "masked", "a.xml") == [
        ["a.xml", "3", "9", "zorp"],
        ["a.xml", "4", "10", "蓝莓"],
    ]
    expected = source.replace("zorp", "****").replace("蓝", "*").replace("莓", "*")
    assert (tmp_path / "masked/a.xml").read_bytes() == expected.encode(encoding)


def test_a_mask_leaves_indentation_unchanged(millrace, write, tmp_path):
    write("a.xml", "<a>\n  <x>foo</x>\n  <y>bar</y>\n</a>")
    assert count_hits(millrace, "--mask", "masked", "a.xml") == {"foo bar": 1}
    assert (tmp_path / "masked/a.xml").read_text() == "<a>\n  <x>***</x>\n  <y>***</y>\n</a>"


@pytest.mark.parametrize("label", ["UTF-8", "ISO-8859-1"])
def test_a_wrong_declaration_never_screens_clean(millrace, write, label):
    write("a.xml", f'<?xml version="1.0" encoding="{label}"?><a>快来买蓝莓</a>'.encode("gbk"))
    assert "--encoding" in millrace.error(*SCREEN, "a.xml")
    assert count_hits(millrace, "--encoding", "gbk", "a.xml") == {"蓝莓": 1}


def test_items_are_records(millrace, write):
    write("a.xml", EXPORT)
    expected = "second\t1\t1\nthird\t1\t1\nzorp\t1\t1\n蓝莓\t2\t2\n"
    assert millrace.text("count", "--documents", "a.xml") == expected
    assert list_hits(millrace, "a.xml") == [
        ["a.xml:1", "3", "8", "zorp"],
        ["a.xml:4", "4", "14", "zorp"],
        ["a.xml:4", "5", "43", "蓝莓"],
        ["a.xml:6", "7", "23", "蓝莓"],
        ["a.xml:6", "7", "71", "zorp"],
    ]
    write("b.rss", EXPORT.replace("\n", ""))
    assert millrace.text("count", "--documents", "b.rss") == expected


def test_fields_are_child_elements(millrace, write):
    write("a.xml", EXPORT)
    options = "--field", "content:encoded", "--id-field", "guid", "--keep-field", "tag"
    output = millrace.text(*SCREEN, *options, "--format", "json", "a.xml", status=1)
    assert [(row["document"], row["tag"]) for row in map(json.loads, output.splitlines())] == [
        ("g1", "a, b"),
        *[("g2", "")] * 2,  # An item without the field is screened whole.
    ]
    message = millrace.error("count", "--field", "body", "a.xml")
    assert 'no item has the element "body"' in message
    write("b.xml", "<a><body>x</body></a>")
    assert "not an RSS or Atom feed" in millrace.error("count", "--field", "body", "b.xml")


def test_atom_entries(millrace, write):
    write(
        "a.atom",
        '<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:entry><a:link href="u1"/>'
        '<a:content type="xhtml"><div><p>蓝<b>莓</b></p><p>x</p></div></a:content></a:entry>'
        '<a:entry><a:link rel="self" href="s"/><a:link href="u2"/>'
        '<a:title type="html">zo&lt;i>rp</a:title></a:entry></a:feed>',
    )
    assert millrace.rows("count", "a.atom") == {"蓝莓": 1, "x": 1, "zorp": 1}
    assert [hit[0] for hit in list_hits(millrace, "--id-field", "link", "a.atom")] == ["u1", "u2"]


def test_a_replacement_keeps_the_xml_and_its_html_valid(millrace, write, tmp_path):
    write("terms.csv", "term,replacement\n蓝莓,<]]>&\n")
    write("a.xml", EXPORT)
    millrace("screen", "--terms", "terms.csv", "--replace", "--mask", "masked", "a.xml", status=1)
    assert len(ElementTree.parse(tmp_path / "masked/a.xml").findall("channel/item")) == 3
    assert millrace.rows("count", "masked/a.xml")["<]]>&"] == 2


@pytest.mark.parametrize("template", ["<rss><channel>{}</channel></rss>", "<a>{}</a>"])
def test_a_large_file_is_streamed(millrace, write, tmp_path, template):
    item = f"<item k='zorp'><title>{'x ' * 500}蓝<b>莓</b></title></item>\n"
    source = template.format(item * 3000)
    write("a.xml", source)
    hits = count_hits(millrace, "--memory", "64M", "--mask", "masked", "a.xml")
    assert hits == {"zorp": 3000, "蓝莓": 3000}
    expected = source.replace("zorp", "****").replace("蓝", "*").replace("莓", "*")
    assert (tmp_path / "masked/a.xml").read_text() == expected


def test_an_external_entity_is_not_read(millrace, write):
    write("other.txt", "zorp")
    write("a.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><a>x&e;y</a>')
    assert millrace.rows("count", "a.xml") == {"x": 1, "y": 1}
    assert "entity &e; is not in this file" in millrace.error(*SCREEN, "a.xml")


def test_invalid_bytes_can_be_replaced(millrace, write):
    write("a.xml", b"<a>x\xff zorp</a>")
    assert "byte offset 4: invalid UTF-8" in millrace.error("count", "a.xml")
    assert millrace.rows("count", "--bad-bytes", "replace", "a.xml") == {"x\ufffd": 1, "zorp": 1}


ENTITIES = "".join(f'<!ENTITY e{level} "{f"&e{level + 1};" * 10}">' for level in range(9))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (EXPORT[:-30], "truncated"),
        ("<a>\n<b></a>", "a.xml:2:6: the XML is malformed"),
        ("<a>" * 1100, "nested more than 1024"),
        (f'<!DOCTYPE a [{ENTITIES}<!ENTITY e9 "{"x " * 99}">]><a>&e0;</a>', "entities"),
        (f"<rss><item><title>{'x ' * 4_000_000}</title></item></rss>", "an item is too large"),
    ],
    ids=["truncated", "malformed", "nesting", "entities", "item"],
)
def test_corruption_and_limits(millrace, write, content, cause):
    write("a.xml", content)
    message = millrace.error(*SCREEN, "--memory", "64M", "a.xml")
    assert "a.xml" in message
    assert cause in message
