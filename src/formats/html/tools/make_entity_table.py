"""Writes HTML's named character references, from Python's standard library, as C++ to argv[1]."""

import sys
from html.entities import html5
from pathlib import Path


def format_entity(name: str, text: str) -> str:
    escaped = "".join(f"\\x{byte:02X}" for byte in text.encode())
    return f'    {{{{"{name}"}}, {{"{escaped}"}}, {len(name)}, {len(text.encode())}}},\n'


rows = "".join(format_entity(name, text) for name, text in sorted(html5.items()))
Path(sys.argv[1]).write_text(f"""#include "formats/html/character_reference.h"

namespace millrace {{

constexpr HtmlEntity html_entity_array[] = {{
{rows}}};

constinit const std::span<const HtmlEntity> html_entities = html_entity_array;

}}  // namespace millrace
""")
