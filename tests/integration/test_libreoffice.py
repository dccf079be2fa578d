"""LibreOffice opens a masked Word document, and millrace reads one that LibreOffice wrote."""

import subprocess

from tests.office_files import save_article


def test_a_masked_document_opens(millrace, write, tmp_path):
    def convert(path, filter_name):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = "soffice", profile, "--headless", "--convert-to", filter_name, "--outdir", "out"
        subprocess.run((*command, path), cwd=tmp_path, check=True, timeout=240)

    write("terms.txt", "zorp\n蓝莓\n")
    save_article(tmp_path / "a.docx")
    millrace("screen", "--terms", "terms.txt", "--mask", "masked", "a.docx", status=1)
    convert("masked/a.docx", "docx:MS Word 2007 XML")
    counts = millrace.rows("count", "out/a.docx")
    assert (counts["****"], counts["**"], counts["end"]) == (6, 1, 1)
    assert millrace.text("screen", "--terms", "terms.txt", "out/a.docx") == ""
