"""Excel workbooks, as records and as lists."""

import datetime
import json

import openpyxl
import pytest
from openpyxl.comments import Comment

from tests.office_files import make_xlsx

SCREEN = "screen", "--terms", "terms.txt"
POSTS = [["Posts of May"], [], ["id", "Text", "note"], [7, "a zorp", "蓝"], [8, "b", "莓 zorp"]]


@pytest.fixture(autouse=True)
def terms(write):
    write("terms.txt", "zorp\n蓝莓\n")


@pytest.fixture
def save(tmp_path):
    def save_workbook(name, edit=lambda sheet: None, **sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for title, rows in sheets.items():
            sheet = workbook.create_sheet(title)
            for row in rows:
                sheet.append(row)
        edit(workbook.worksheets[-1])
        workbook.save(tmp_path / name)

    return save_workbook


def list_hits(millrace, *args):
    return [row.split("\t")[:4] for row in millrace.text(*SCREEN, *args, status=1).splitlines()]


def test_hits_name_the_sheet_the_row_and_the_column(millrace, save):
    save("a.xlsx", May=POSTS, June=[["蓝", "莓"], [None, "<b>蓝</b>莓"]])
    save("b.xlsx", Only=[["x"], ["zorp"]])
    assert list_hits(millrace, "a.xlsx", "b.xlsx") == [
        ["a.xlsx!/May:4", "4", "2", "zorp"],
        ["a.xlsx!/May:5", "5", "3", "zorp"],
        ["a.xlsx!/June:2", "2", "2", "蓝莓"],
        ["b.xlsx:2", "2", "1", "zorp"],
    ]


def test_each_row_of_each_sheet_is_a_document(millrace, save):
    save("a.xlsx", A=[["x", "x"], ["x"]], B=[["x"]])
    assert millrace.text("count", "--documents", "a.xlsx") == "x\t4\t3\n"


def test_columns_are_named_by_each_sheets_header(millrace, save):
    save("a.xlsx", May=POSTS, June=[["note", "text", "id"], ["n", "zorp", 9]], Notes=[["zorp"]])
    assert millrace.rows("count", "--field", "text", "a.xlsx") == {"a": 1, "b": 1, "zorp": 2}
    options = "--field", "text", "--id-field", "id", "--keep-field", "note", "--format", "json"
    output = millrace.text(*SCREEN, *options, "a.xlsx", status=1)
    assert [(row["document"], row["note"]) for row in map(json.loads, output.splitlines())] == [
        ("7", "蓝"),
        ("9", "n"),
        ("a.xlsx!/Notes:1", ""),
    ]
    message = millrace.error("count", "--field", "body", "a.xlsx")
    assert 'a.xlsx!/May:3: no column is named "body"' in message


def test_values_are_read_as_excel_shows_them(millrace, write, save):
    strings = "<si><r><t>蓝</t></r><r><t>莓</t></r><rPh><t>lan</t></rPh></si><si><t/></si>"
    cells = {
        '<c t="s"><v>0</v></c><c t="s"><v>1</v></c>': "蓝莓",
        '<c t="inlineStr"><is><t>_x007A_orp_xD83D__xDE00_</t></is></c>': "zorp😀",
        '<c t="str"><f>A1</f><v>_x005F_x0041_</v></c>': "_x0041_",
        "<c><v>1.3800138E10</v></c>": "13800138000",
        "<c><v>1.10101199003071E+17</v></c>": "110101199003071000",
        "<c><v>0.30000000000000004</v></c>": "0.3",
        '<c t="b"><v>1</v></c>': "TRUE",
    }
    write("a.xlsx", make_xlsx(f"<row>{''.join(cells)}</row>", strings))
    assert millrace.rows("count", "a.xlsx") == dict.fromkeys(cells.values(), 1)
    save("b.xlsx", A=[[datetime.date(2024, 2, 29), datetime.time(9, 5)]])
    assert millrace.rows("count", "b.xlsx") == {"2024-02-29": 1, "09:05:00": 1}


def test_screen_reads_comments_links_and_printed_headers(millrace, save):
    def edit(sheet):
        sheet["B3"].comment = Comment("zorp", "author")
        sheet["A1"].hyperlink = "https://example.com/zorp"
        sheet.oddHeader.center.text = "zorp"
        sheet.sheet_state = "hidden"

    save("a.xlsx", edit, A=[["x"]], B=[["y"]])
    assert [hit[1:3] for hit in list_hits(millrace, "a.xlsx")] == [["3", "2"], *[["4", "1"]] * 2]
    assert millrace.rows("count", "a.xlsx") == {"x": 1, "y": 1}


def test_screen_reads_sheet_names(millrace, save):
    save("a.xlsx", zorp=[[], ["x"], ["y"]], 蓝莓=[])
    assert list_hits(millrace, "a.xlsx") == [
        ["a.xlsx!/zorp:2", "2", "1", "zorp"],
        ["a.xlsx!/蓝莓:1", "1", "1", "蓝莓"],
    ]
    assert millrace.rows("count", "a.xlsx") == {"x": 1, "y": 1}


def test_masking_is_rejected(millrace, save, tmp_path):
    save("a.xlsx", A=POSTS)
    assert "a.xlsx" in millrace.error(*SCREEN, "--mask", "masked", "a.xlsx")
    assert not (tmp_path / "masked").exists()


def test_every_sheet_of_a_list_is_read(millrace, save, write):
    table = [["Our list"], ["category", "term"], ["spam", "zorp, inc"], ["phone", 13800138000]]
    save("terms.xlsx", Table=table, Empty=[], fruit=[["蓝莓"], ["blix"]])
    save("allow.xlsx", A=[["blix town"]])
    write("a.txt", "zorp, inc 13800138000 蓝莓 blix town")
    args = "screen", "--terms", "terms.xlsx", "--allow", "allow.xlsx", "--by", "category", "a.txt"
    assert millrace.rows(*args, status=1) == {"spam": 1, "phone": 1, "fruit": 1}


def test_a_list_with_an_unevaluated_formula_is_rejected(millrace, save):
    save("terms.xlsx", A=[["zorp"], ['="bl"&"ix"']])
    assert ":2: a formula" in millrace.error("screen", "--terms", "terms.xlsx", "-")


@pytest.mark.parametrize(
    ("rows", "string_count", "cause"),
    [
        ('<row><c t="s"><v>0</v></c></row>', 0, "a shared string is missing"),
        ('<row r="2"/><row r="1"/>', 0, "the rows are out of order"),
        ('<row><c r="XFE1"/></row>', 0, "beyond XFD"),
        ("", 200, "the table of strings is too large"),
        ("<row>" + '<c t="s"><v>0</v></c>' * 200 + "</row>", 1, "a row is too large"),
    ],
    ids=["index", "order", "column", "strings", "row"],
)
def test_corruption_and_limits(millrace, write, rows, string_count, cause):
    write("a.xlsx", make_xlsx(rows, f"<si><t>{'x' * 65536}</t></si>" * string_count))
    message = millrace.error("count", "--memory", "64M", "a.xlsx")
    assert "a.xlsx" in message
    assert cause in message
