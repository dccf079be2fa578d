"""Builds Office packages from XML, for the features that python-docx and openpyxl cannot write."""

import io
import zipfile

import docx
from docx.oxml import parse_xml

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)
RELATIONSHIP_URI = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def make_zip(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return buffer.getvalue()


def read_zip(source):
    with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as package:
        return {name: package.read(name) for name in package.namelist()}


def make_relationships(targets):
    """`targets` maps each target to its type. One with a URL scheme is external."""
    elements = "".join(
        f'<Relationship Id="r{index}" Type="{RELATIONSHIP_URI}/{type_name}" Target="{target}"'
        + (' TargetMode="External"/>' if ":" in target else "/>")
        for index, (target, type_name) in enumerate(targets.items())
    )
    return f"<Relationships>{elements}</Relationships>"


def make_docx(body, targets=None, parts=None):
    return make_zip(
        {
            "_rels/.rels": make_relationships({"word/document.xml": "officeDocument"}),
            "word/document.xml": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": make_relationships(targets or {}),
            **(parts or {}),
        }
    )


def make_xlsx(rows, shared_strings=""):
    targets = {"/xl/sheet.xml": "worksheet", "strings.xml": "sharedStrings"}
    return make_zip(
        {
            "_rels/.rels": make_relationships({"xl/workbook.xml": "officeDocument"}),
            "xl/workbook.xml": '<workbook><sheets><sheet name="S" r:id="r0"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": make_relationships(targets),
            "xl/sheet.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
            "xl/strings.xml": f"<sst>{shared_strings}</sst>",
        }
    )


def make_runs(*texts):
    return "".join(f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>' for text in texts)


def make_paragraph(*texts):
    return f"<w:p>{make_runs(*texts)}</w:p>"


def make_text_box(text, fallback_text):
    choice, fallback = (
        "<w:pict><v:shape><v:textbox><w:txbxContent>"
        f"{make_paragraph(content)}</w:txbxContent></v:textbox></v:shape></w:pict>"
        for content in (text, fallback_text)
    )
    return (
        f'<w:r {NAMESPACES}><mc:AlternateContent><mc:Choice Requires="v">{choice}</mc:Choice>'
        f"<mc:Fallback>{fallback}</mc:Fallback></mc:AlternateContent></w:r>"
    )


def save_article(path):
    """Writes a document with "zorp" in 6 places and "蓝莓" in 1, as Word would structure it."""
    document = docx.Document()
    document.core_properties.title = "zorp title"
    document.add_paragraph("first")
    paragraph = document.add_paragraph("a & 蓝")
    paragraph.add_run("莓 zo").bold = True
    paragraph._p.append(parse_xml(make_text_box("zorp box", "zorp box")))
    document.add_comment(paragraph.add_run("rp end"), text="zorp comment")
    cells = document.add_table(rows=1, cols=2).rows[0].cells
    cells[0].text, cells[1].text = "zorp 蓝", "莓"
    document.sections[0].header.paragraphs[0].text = "zorp header"
    document.sections[0].footer.paragraphs[0].text = "zorp footer"
    document.save(path)
