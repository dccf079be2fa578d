"""Text that is not in UTF-8."""

import itertools
import random
import unicodedata
from collections import Counter

import pytest

rng = random.Random(1)
# In GBK and Big5 the second bytes of 功 and 許 are ASCII characters.
WORDS = ["功", "許", "中文", "zorp", "一二三四"]
TEXT = "".join(rng.choice(WORDS) + rng.choice([" ", " ", "\r\n"]) for _ in range(150000))
COUNTS = Counter(TEXT.split())


@pytest.mark.parametrize(
    "encoding", ["GBK", "gb18030", "big5", "Shift_JIS", "utf-16le", "ISO-2022-JP"]
)
def test_named_encodings(millrace, write, encoding):
    name = write("a.txt", TEXT.encode(encoding))
    assert (
        millrace.rows("count", name, "--encoding", encoding, "--max-split", "9K", "-j", "4")
        == COUNTS
    )


# Each of Python's codecs, and the labels that must decode as it does.
LABELS = {
    "cp949": "cp949 949 uhc euc-kr csEUCKR ks_c_5601-1987 korean windows-949",
    "cp950": "cp950 950 ms950 windows-950",
    "big5hkscs": "big5 csBig5 cn-big5 x-x-big5 big5-hkscs",
    "cp874": "cp874 dos-874 tis-620 iso-8859-11 windows-874",
    "cp932": "cp932 shift_jis sjis ms_kanji windows-31j",
    "euc_jp": "euc-jp",
    "gb18030": "gbk cp936 x-gbk gb2312 csGB2312 euc-cn gb_2312-80 chinese gb18030",
    "cp1252": "latin1 iso-8859-1 l1 windows-1252",
    "cp1254": "latin5 iso-8859-9",
    "koi8_r": "koi koi8-r",
    "koi8_u": "koi8-u koi8-ru",
    **{f"cp{number}": f"cp{number}" for number in (437, 850, 866, 1250, 1251, *range(1253, 1259))},
    **{f"iso8859_{part}": f"iso-8859-{part}" for part in (*range(2, 9), 10, 13, 14, 15)},
}

# Byte ranges in which Python's table differs from that of Windows or the WHATWG.
PYTHON_DEVIATIONS = {
    "big5hkscs": "a145 a14e a1c2 a1e3 a1f2-a1f3 a241-a242 a244 a246-a247",
    "cp950": "c6a1-c7fc",
    "cp932": "80",
    "euc_jp": "a1c1-a1c2 a1dd a1f1-a1f2 a2cc",
    "cp437": "e6",
}


def list_characters(codec):
    """Returns the bytes of every one-byte and two-byte character, except line ends."""
    excluded = {0x00, 0x0A, 0x0D}
    for byte_range in PYTHON_DEVIATIONS.get(codec, "").split():
        first, _, last = byte_range.partition("-")
        excluded.update(range(int(first, 16), int(last or first, 16) + 1))
    lead_bytes = [byte for byte in range(256) if not bytes([byte]).decode(codec, "ignore")]
    sequences = [*zip(range(256)), *itertools.product(lead_bytes, range(0x40, 256))]
    characters = []
    for sequence in map(bytes, sequences):
        try:
            text = sequence.decode(codec)
        except UnicodeDecodeError:
            continue
        if int.from_bytes(sequence) not in excluded and unicodedata.category(text[0]) != "Co":
            characters.append(sequence)
    return characters


@pytest.mark.parametrize("codec", LABELS)
def test_every_character_decodes_as_in_python(millrace, write, codec):
    data = b"".join(b"%s=%s\n" % (item.hex().encode(), item) for item in list_characters(codec))
    write("a.txt", data)
    expected = set(data.decode(codec).split("\n")[:-1])
    for label in LABELS[codec].split():
        rows = millrace.rows("count", "a.txt", "--encoding", label, "-d", "\n")
        assert set(rows) == expected, label


def test_screening_finds_a_syllable_that_only_windows_korean_has(millrace, write):
    arguments = "--terms", write("terms.txt", "갂\n"), "--by", "term", "--encoding", "cp949"
    name = write("a.txt", bytes.fromhex("814120b0c8b4d90a"))
    assert millrace.text("screen", *arguments, name, status=1).split()[:2] == ["갂", "1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "gb18030"])
@pytest.mark.parametrize("options", [[], ["--encoding", "big5"]])
def test_bom_overrides_the_encoding(millrace, write, encoding, options):
    data = ("\ufeff" + TEXT).encode(encoding)
    assert millrace.rows("count", write("a.txt", data), "--max-split", "99999", *options) == COUNTS
    assert millrace.rows("count", *options, stdin=data) == COUNTS


@pytest.mark.parametrize("options", [[], ["--encoding", "utf-16le"]])
def test_decoding_works_under_a_small_budget(millrace, options):
    small = "--memory", "64M", "-j", "2"
    assert millrace.rows("count", *small, *options, stdin=TEXT.encode("utf-16")) == COUNTS


def test_only_one_bom_is_dropped(millrace):
    assert millrace.rows("count", stdin="\ufeff\ufeffa".encode("utf-16-le")) == {"\ufeffa": 1}


def test_text_is_decoded_before_it_is_split(millrace):
    data = "許\\功".encode("big5")
    assert millrace.rows("count", "--encoding", "big5", "-d", "\\", stdin=data) == {
        "許": 1,
        "功": 1,
    }


def test_bad_bytes_error_names_the_position_and_both_remedies(millrace, write):
    valid = TEXT.encode("gbk")
    message = millrace.error("count", write("a.txt", valid + b"\xff"), "--encoding", "gbk")
    assert f"a.txt: line {TEXT.count(chr(10)) + 1}, byte offset {len(valid)}" in message
    assert "--encoding" in message and "--bad-bytes replace" in message


def test_replacement_count_is_reported(millrace):
    result = millrace("count", "--encoding", "gbk", "--bad-bytes", "replace", stdin=b"a\xc0\nb\xc0")
    assert result.stdout.decode() == "a\ufffd\t1\nb\ufffd\t1\n"
    assert "replaced 2 " in result.stderr


def test_unknown_or_ambiguous_encoding_is_rejected(millrace):
    assert "unknown encoding" in millrace.error("count", "--encoding", "klingon")
    assert "UTF-16LE" in millrace.error("count", "--encoding", "utf-16", stdin=b"a\0")
