"""`millrace screen` with `--patterns` and `--whole-words`."""

import json
import random
import re

import pytest

PHONE = r"555-01\d{2,2}"


def count_hits(millrace, *args):
    return millrace.rows("screen", "--by", "term", *args, status=1)


def test_patterns_see_folded_text(millrace, write):
    write("patterns.txt", "555-01\\d\\d\n蓝.{0,3}莓\n")
    write("a.txt", "电话５５５－０１４２或555-0199，蓝色的莓\n")
    expected = {r"555-01\d\d": 2, "蓝.{0,3}莓": 1}
    assert count_hits(millrace, "--patterns", "patterns.txt", "a.txt") == expected


def test_a_hit_may_not_cross_a_word_boundary(millrace, write):
    write("terms.txt", "研究生\n")
    write("words.txt", "研究生命\n是研究生\n")
    write("a.txt", "研究生命的起源。他是研究生。\n")
    args = "--terms", "terms.txt", "--whole-words", "a.txt"
    assert count_hits(millrace, *args) == {"研究生": 1}
    assert millrace.text("screen", *args, "--dictionary", "words.txt") == ""


def test_a_list_of_patterns_has_no_structure(millrace, write):
    patterns = ['["{]a["}]', "1. b", "2. b", "3. b", "c,d,e", "f|g|h", "# i", '"j"', "(term)s?"]
    write("patterns.txt", "\r\n".join(patterns))
    write("a.txt", '"a" 1. b 2. b 3. b c,d,e g # i "j" term')
    expected = dict.fromkeys(patterns, 1)
    assert count_hits(millrace, "--patterns", "patterns.txt", "a.txt") == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", f"{PHONE}\tphone\n"),
        ("list.txt", f"分类\t正则表达式\nphone\t{PHONE}\n"),
        ("list.csv", f'Pattern,Category\r\n"{PHONE}",phone\r\n'),
        ("list.csv", f"Regex;Category\n{PHONE};phone\n"),
        ("list.json", json.dumps([{"pattern": PHONE, "category": "phone"}])),
        ("list.txt", f'pattern,category\r\n"{PHONE}",phone\r\n'),
        ("list.txt", f"正则;分类\n{PHONE};phone\n"),
        ("phone.txt", PHONE),
    ],
)
def test_a_row_has_the_pattern_and_its_category(millrace, write, name, content):
    write(name, content)
    write("a.txt", "\ncall 555-0142")
    row = millrace.text("screen", "--patterns", name, "a.txt", status=1).split("\t")
    assert row[:5] == ["a.txt", "2", "6", PHONE, "phone"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("list.txt", "a\n\nb(\n", "list.txt:3: the pattern is invalid"),
        ("list.txt", "a\nb*\n", "list.txt:2: the pattern matches the empty string"),
        ("list.csv", f"{PHONE}\n", "double quotes"),
        ("list.csv", "pattern,category\na,b,spam\n", "double quotes"),
        ("list.txt", f"a\nb\n{PHONE},phone\n", "a tab and the category"),
        ("list.txt", f"{PHONE}; 电话\n", "a tab and the category"),
        ("list.txt", f"{PHONE}，电话\n", "a tab and the category"),
        ("list.txt", f"{PHONE}  # phone\n", "a tab and the category"),
        ("list.txt", f"{PHONE}=phone\nzorp=spam\n", "a tab and the category"),
        ("list.txt", f"phone,{PHONE}\nspam,zorp+\n", "a tab and the category"),
        ("list.txt", f'a\tspam\nb\tspam\n"{PHONE}"\tphone\n', "quotes or slashes"),
        ("list.txt", f"r'{PHONE}',\n", "quotes or slashes"),
        ("list.txt", f"/{PHONE}/gi\n", "quotes or slashes"),
        ("list.txt", '"zorp"\n"blix"\n', "quotes or slashes"),
    ],
)
def test_an_unusable_pattern_is_an_error(millrace, write, name, content, message):
    write(name, content)
    assert message in millrace.error("screen", "--patterns", name, write("a.txt", "a"))


def test_separators_and_quotes_may_be_part_of_a_pattern(millrace, write):
    patterns = [r"(\d+,phone)", r'("\d+")', r"\d+,000", r"/user/\d+/", r"\w+=true", '"[^"]+"']
    write("patterns.txt", "\n".join(patterns))
    write("a.txt", '1,phone "2" 3,000 /user/4/ a=true')
    assert count_hits(millrace, "--patterns", "patterns.txt", "a.txt") == dict.fromkeys(patterns, 1)


def test_no_hit_spans_two_values(millrace, write):
    write("patterns.txt", "(?s)a.*b\n^b$\n")
    write("a.jsonl", '{"x": "a", "y": "b"}\n')
    args = "--patterns", "patterns.txt", "--field", "x", "--field", "y", "a.jsonl"
    assert count_hits(millrace, *args) == {"^b$": 1}


def test_counts_equal_pythons_and_the_masked_copy_is_clean(millrace, write, tmp_path):
    patterns = [PHONE, "蓝.{0,3}莓", r"\bzorp\w*", r"^\d+[ ]", r"[a-z]+@[a-z]+\.com"]
    fragments = ["555-01", "42", "蓝", "莓", "ZORP", "a", "@", ".com", " ", "\n", "好吃", "7"]
    text = "".join(random.Random(1).choices(fragments, k=250_000))
    write("patterns.txt", "\n".join(patterns))
    write("a.txt", text)
    flags = re.ASCII | re.IGNORECASE | re.MULTILINE
    expected = {pattern: len(re.findall(pattern, text, flags)) for pattern in patterns}
    args = "--patterns", "patterns.txt"
    assert count_hits(millrace, *args, "--threads", "1", "a.txt") == expected
    assert count_hits(millrace, *args, "--threads", "3", "--mask", "copy", "a.txt") == expected
    assert len((tmp_path / "copy" / "a.txt").read_text()) == len(text)
    assert millrace.text("screen", *args, "copy") == ""
