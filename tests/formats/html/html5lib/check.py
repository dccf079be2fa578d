"""Checks the tokenizer against html5lib-tests. Arguments: DUMP_TOKENS TOKENIZER_DIRECTORY.

DUMP_TOKENS is the program of the build target `html5lib_dump_tokens`. Each case runs whole and
byte by byte. The tokenizer keeps no content of comments and DOCTYPEs and reports no parse errors,
so those are not compared. It does not normalize line ends, letter case or NUL, so this script does.
"""

import json
import re
import subprocess
import sys
from pathlib import Path


def unescape(text, case):
    if not case.get("doubleEscaped"):
        return text
    return re.sub(r"\\u([0-9A-Fa-f]{4})", lambda match: chr(int(match[1], 16)), text)


def join_characters(tokens):
    joined = []
    for token in tokens:
        if joined and token[0] == joined[-1][0] == "Character":
            joined[-1] = ["Character", joined[-1][1] + token[1]]
        else:
            joined.append(token)
    return joined


def get_expected_tokens(case):
    def convert(kind, *fields):
        if kind == "Character":
            return [kind, unescape(fields[0], case).encode().replace(b"\0", "\ufffd".encode())]
        return (
            ["Comment"]
            if kind in ("Comment", "DOCTYPE", "ProcessingInstruction")
            else [kind, *fields]
        )

    tokens = join_characters(convert(*token) for token in case["output"])
    # The standard drops an unterminated processing instruction, which has no text either way.
    return [["Comment"]] if not tokens and case["input"].startswith("<?") else tokens


def parse_token(token):
    kind = token[0]
    name, *fields = (
        bytes.fromhex(field).replace(b"\0", "\ufffd".encode()) for field in token[1:].split(",")
    )
    if kind == "T":
        return ["Character", name]
    if kind == "C":
        return [] if name.startswith(b"</>") else ["Comment"]
    if kind == "E":
        return ["EndTag", name.lower().decode()]
    attributes = {}
    for key, value in zip(fields[::2], fields[1::2], strict=True):
        attributes.setdefault(key.lower().decode(), value.decode())
    return ["StartTag", name.lower().decode(), attributes, *([True] if kind == "V" else [])]


def main(program, directory):
    runs, requests, skipped_count = [], [], 0
    for path in sorted(Path(directory).glob("*.test")):
        for case in json.loads(path.read_text()).get("tests", []):
            text = re.sub(r"\r\n?", "\n", unescape(case["input"], case))
            if re.search("[\ud800-\udfff]", text):
                skipped_count += 1  # UTF-8 cannot hold a lone surrogate.
                continue
            source = text.encode()
            for state in case.get("initialStates", ["Data state"]):
                runs.append((state, case))
                for chunk_size in (len(source), 1):
                    tag = case.get("lastStartTag", "-")
                    header = f"{state.split()[0]} {tag} {chunk_size} {len(source)}\n"
                    requests.append(header.encode() + source)
    lines = subprocess.check_output([program], input=b"".join(requests)).decode().splitlines()
    failure_count = 0
    for (state, case), *responses in zip(runs, lines[::2], lines[1::2], strict=True):
        results = [join_characters(filter(None, map(parse_token, r.split()))) for r in responses]
        if results != [get_expected_tokens(case)] * 2:
            failure_count += 1
            print(f"{case['description']} ({state}): {case['input']!r} gave {results}")
    print(f"{len(runs) - failure_count} passed, {failure_count} failed, {skipped_count} skipped")
    return 1 if failure_count or not runs else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
