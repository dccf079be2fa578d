"""The folding rules and limits of docs/matching.md, through the command."""

import itertools

import pytest


@pytest.fixture
def count_hits(millrace, write):
    """Screens `text` for `terms` and returns the hit count of each term."""

    def run(terms, text, *options, status=1):
        write("terms.txt", "\n".join(terms) + "\n")
        write("a.txt", text)
        command = "screen", "--terms", "terms.txt", "--by", "term", *options, "a.txt"
        return millrace.rows(*command, status=status)

    return run


@pytest.mark.parametrize("options", [(), ("--loose",)], ids=["strict", "loose"])
@pytest.mark.parametrize(
    ("terms", "text"),
    [
        pytest.param(
            ["zorp's cure", "blix\u2019s mill"],
            "Try zorp\u2019s cure at blix's mill.\n",
            id="apostrophes",
        ),
        pytest.param(['the "zorp" cure'], "the \u201czorp\u201d cure\n", id="quotes"),
        pytest.param(["zorp-blix", "a\u2013z"], "zorp\u2011blix a-z\n", id="hyphens"),
        pytest.param(["zilip", "izorp"], "ZİLİP İzorp\n", id="dotted-capital"),
    ],
)
def test_typographic_forms_match_ascii(count_hits, terms, text, options):
    assert count_hits(terms, text, *options) == dict.fromkeys(terms, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("云朵•蓝莓，云朵・蓝莓，云朵‧蓝莓\n", {"云朵·蓝莓": 3}, id="name-dots"),
        pytest.param("كِتَاب و كتـــاب\n", {"كتاب": 2}, id="arabic"),
        pytest.param("סֵפֶר\n", {"ספר": 1}, id="hebrew"),
        pytest.param("\u2ec4\u2f60，\u2ed3江\n", {"西瓜": 1, "长江": 1}, id="radicals"),
    ],
)
def test_only_loose_matching_folds_these_forms(count_hits, text, expected):
    assert count_hits(expected, text, "--loose") == expected
    assert count_hits(expected, text, status=0) == {}


def test_many_terms_that_differ_only_in_symbols(count_hits):
    terms = [f"a{''.join(symbols)}b" for symbols in itertools.product("!$%&*+-/", repeat=5)]
    text = "a b ab a-b\n" * 30_000 + "A+-/!&B\n"
    assert count_hits(terms, text) == {"a+-/!&b": 1}


def test_a_long_run_of_combining_marks(millrace, write, count_hits):
    text = "q" + "\u0301\u0323" * 100_000 + " zorp\n"
    assert count_hits(["zorp"], text) == {"zorp": 1}
    expected = {"q" + "\u0323" * 100_000 + "\u0301" * 100_000: 1, "zorp": 1}
    assert millrace.rows("count", "--ignore-case", "a.txt") == expected
