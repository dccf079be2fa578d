"""The pages of --report, as headless Chromium draws them."""

import itertools
import os
import re
import time

import pytest
from browser import Browser

MARKUP = [
    "</script><script>window.ran=1</script>",
    "<img/src=x/onerror=window.ran=1>",
    '"><svg/onload=window.ran=1>',
    "<!--<script>",
    "{data}${window.ran=1}&amp;",
]
MARKUP_NAME = "<img src=x onerror=window.ran=1>.txt"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    instance = Browser(tmp_path_factory.mktemp("profile"))
    yield instance
    instance.close()


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens the report, which must load nothing else and raise no error."""

    def open_report(**window):
        page = tmp_path / "out.html"
        browser.open(page, **window)
        requests = browser.get_events("Network.requestWillBeSent")
        urls = [event["request"]["url"] for event in requests]
        assert [url for url in urls if not url.startswith("data:")] == [page.as_uri()]
        assert (
            browser.get_events("Runtime.exceptionThrown")
            == browser.get_events("Log.entryAdded")
            == []
        )
        assert browser.evaluate("window.ran") is None
        assert browser.map_nodes("main :is(img, script, [onload], [onerror])") == []
        return browser

    return open_report


@pytest.fixture
def count_report(millrace, write):
    words = [f"w{rank} " * (3000 // rank) for rank in range(1, 3001)]
    words += [f"{word} " * 900 for word in ["蓝莓", "x" * 300, *MARKUP]]
    write(MARKUP_NAME, "".join(words))
    millrace("count", "--documents", "--report", "out.html", MARKUP_NAME)


@pytest.fixture
def screen_report(millrace, write):
    write("terms.txt", "".join(f"{term}\t<b>{term}\n" for term in MARKUP) + "蓝莓\tfruit\n")
    write(f"in/{MARKUP_NAME}", "\n".join(f"<i>see {term} here" for term in MARKUP))
    write(os.fsdecode(b"in/\xff" + b"x" * 200), "吃蓝*莓吧\n" * 1200)
    write("in/clean.txt", "nothing")
    write("in/.git/HEAD", "蓝莓")
    literal_terms = "--list-delimiter", "\n", "--terms", "terms.txt"
    millrace("screen", *literal_terms, "--loose", "--report", "out.html", "in", status=1)


def get_cells(page, card):
    return page.map_nodes(f"#{card} tbody tr", "[...node.cells].map((cell) => cell.textContent)")


def test_count_draws_every_part(count_report, open_page):
    page = open_page()
    total = sum(3000 // rank for rank in range(1, 3001)) + 7 * 900
    totals = page.map_nodes(".totals dd", "node.firstChild.textContent")
    assert totals == [f"{total:,}", "3,007", "1,500", "1"]
    assert page.map_nodes("header bdi") == [MARKUP_NAME]
    assert set(MARKUP) <= set(page.map_nodes("#top bdi"))
    widths = page.map_nodes("#top .bar", "node.getBoundingClientRect().width")
    assert widths[1] / widths[0] == pytest.approx(0.5, abs=0.01)
    assert page.map_nodes("#ranks .label")[:2] == ["w1", "蓝莓"]
    assert page.map_nodes("#ranks .curve", "node.points.length")[0] > 50
    assert get_cells(page, "table")[0] == ["1", "w1", "", "3,000", f"{3000 / total:.2%}", "1"]
    assert page.map_nodes("#table > .note") == ["Only the top 2,000 of 3,007 words."]


def test_cloud_words_are_sized_by_count_and_do_not_overlap(count_report, open_page):
    page = open_page()
    assert "top 160" in page.map_nodes("#cloud .note")[0]
    sizes = page.map_nodes("#cloud text", "Number(node.getAttribute('font-size'))")
    assert len(sizes) > 40 and sizes[0] == max(sizes) > 3 * sizes[-1]
    boxes = page.map_nodes("#cloud text", "node.getBoundingClientRect().toJSON()")
    # A line's box is taller than its letters, so only the middles must not overlap.
    for a, b in itertools.permutations(boxes, 2):
        shares_line = abs(a["top"] + a["bottom"] - b["top"] - b["bottom"]) < 0.5 * b["height"]
        assert not (shares_line and a["left"] < b["right"] and b["left"] < a["right"])


def test_the_table_searches_and_paginates(count_report, open_page):
    page = open_page()
    assert len(get_cells(page, "table")) == 25
    page.map_nodes("#table button", "node.click()")
    assert len(get_cells(page, "table")) == 100
    for query, words in [
        ("莓", ["蓝莓"]),
        ("Ｗ1499", ["w1499"]),
        ("<img", [MARKUP[1]]),
        (".*", []),
    ]:
        page.type_text("#table input", query)
        assert page.map_nodes("#table tbody bdi") == words


def test_screen_draws_every_part(screen_report, open_page):
    page = open_page()
    assert page.map_nodes(".totals dd", "node.firstChild.textContent") == ["1,205", "2", "3", "1"]
    assert "1 hidden" in page.map_nodes("#coverage .warning")[0]
    assert page.map_nodes("#categories bdi") == ["fruit", *sorted(f"<b>{term}" for term in MARKUP)]
    assert page.map_nodes("#terms bdi") == ["蓝莓", *sorted(MARKUP)]
    assert [cells[:2] for cells in get_cells(page, "verdicts")] == [
        ["in/\ufffd" + "x" * 200, "flagged"],
        [f"in/{MARKUP_NAME}", "flagged"],
        ["in/clean.txt", "clean"],
    ]
    assert get_cells(page, "widespread")[-1] == ["蓝莓", "", "1"]
    assert page.map_nodes("#coverage .list bdi") == ["terms.txt"]
    assert str(time.gmtime().tm_year) in page.map_nodes("#time")[0]
    assert page.map_nodes("#hits > .note") == ["Only the first 1,000 of 1,205 hits."]
    assert page.map_nodes("#hits mark")[:6] == [*MARKUP, "蓝*莓"]
    assert get_cells(page, "hits")[1][0].startswith(f"<i>see {MARKUP[1]} herein/{MARKUP_NAME}:2:8")
    page.type_text("#hits input", "fruit")
    assert len(page.map_nodes("#hits .loose")) == len(get_cells(page, "hits")) == 20


@pytest.mark.parametrize("report", ["count_report", "screen_report"])
def test_themes_and_phone_width(request, open_page, report):
    request.getfixturevalue(report)
    brightness = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/))"
    assert open_page(scheme="light").evaluate(brightness) > 200
    page = open_page(scheme="dark", width=360)
    assert page.evaluate(brightness) < 50
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("report", ["count_report", "screen_report"])
def test_a_chinese_browser_gets_chinese_labels(request, open_page, report):
    request.getfixturevalue(report)
    page = open_page(language="zh-CN")
    labels = page.map_nodes("h1, h2, h3, dt, th, button, .note, .status")
    assert len(labels) > 20
    assert [label for label in labels if re.search("[a-z]", label)] == []
    assert page.evaluate("document.documentElement.lang") == "zh-CN"


def test_empty_and_minimal_reports(millrace, write, open_page):
    millrace("count", "--report", "out.html")
    assert open_page().map_nodes("h2") == ["Nothing to show"]
    millrace("count", "--report", "out.html", stdin="zorp")
    assert open_page().map_nodes("#cloud text", "node.firstChild.textContent") == ["zorp"]
    millrace("screen", "--terms", write("terms.txt", "zorp"), "--report", "out.html", stdin="blix")
    assert open_page().map_nodes("h1") == ["Screening: nothing found"]
