"""Writes the manual page and the shell completions, from what the command's --help prints.

Usage: manual.py MILLRACE OUTPUT_DIRECTORY
"""

import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# Matches the names, an optional value, and the help text on the same line or the next.
OPTION = re.compile(r"^ +((?:-\w, )?-[\w-]+)(?: (\S+))?(?:  +|\n +)(.+)", re.MULTILINE)


@dataclass(frozen=True)
class Option:
    names: list[str]
    value: str
    help: str

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []

    @property
    def takes_path(self) -> bool:
        return self.value.startswith(("FILE", "DIR", "PATH"))


@dataclass(frozen=True)
class Help:
    usage: str
    description: str
    # The text under each heading.
    sections: dict[str, str]

    def parse_options(self) -> dict[str, list[Option]]:
        matches = {heading: OPTION.findall(text) for heading, text in self.sections.items()}
        return {
            heading: [Option(names.split(", "), value, text) for names, value, text in rows]
            for heading, rows in matches.items()
            if rows
        }


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    help: Help

    def parse_options(self) -> list[Option]:
        return [option for group in self.help.parse_options().values() for option in group]


def read_help(*command: str) -> Help:
    usage, *paragraphs = subprocess.check_output([*command, "--help"], encoding="utf-8").split(
        "\n\n"
    )
    description, sections = [], {}
    for paragraph in paragraphs:
        heading, colon, body = paragraph.partition(":\n  ")
        if colon and "\n" not in heading:
            sections[heading] = "  " + body
        else:
            description.append(paragraph.strip())
    return Help(usage.removeprefix("Usage: "), "\n\n".join(description), sections)


def escape_roff(text: str) -> str:
    """Escapes text, and prevents typographic substitution of hyphens and apostrophes."""
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"^\.", r"\\&.", escaped, flags=re.MULTILINE).replace("\n\n", "\n.PP\n")


def format_roff_options(heading: str, options: list[Option]) -> list[str]:
    lines = [heading]
    for option in options:
        value = rf" \fI{escape_roff(option.value)}\fR" if option.value else ""
        lines += [
            ".TP",
            rf"\fB{escape_roff(', '.join(option.names))}\fR{value}",
            escape_roff(option.help),
        ]
    return lines


def format_manual_page(version: str, main: Help, commands: list[Command]) -> list[str]:
    summary = main.description.partition("\n")[0].rstrip(".")
    lines = [f'.TH MILLRACE 1 "" "{version}"', ".SH NAME", rf"millrace \- {escape_roff(summary)}"]
    lines += [
        ".SH SYNOPSIS",
        ".nf",
        *(escape_roff(command.help.usage) for command in commands),
        ".fi",
    ]
    groups = [command.help.parse_options() for command in commands]
    common = {
        heading: options
        for heading, options in groups[0].items()
        if all(other.get(heading) == options for other in groups)
    }
    for command in commands:
        lines += [f".SH {command.name.upper()}", escape_roff(command.help.description)]
        options = command.help.parse_options()
        for heading, text in command.help.sections.items():
            if heading not in options:
                lines += [f".SS {heading}", ".nf", escape_roff(text.rstrip()), ".fi"]
            elif heading not in common:
                lines += format_roff_options(f".SS {heading}", options[heading])
    for heading, shared in common.items():
        lines += format_roff_options(f".SH {heading.upper()}", shared)
    return [
        *lines,
        ".SH EXIT STATUS",
        "0 on success, 1 when screen found something, and 2 on any error.",
        ".SH SEE ALSO",
        "The pages in share/doc/millrace/docs, under the prefix where millrace is installed.",
    ]


def format_bash_completion(commands: list[Command]) -> list[str]:
    lines = ["_millrace() {", "  local words= current=${COMP_WORDS[COMP_CWORD]}"]
    lines += ["  case $COMP_CWORD:${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]}:$current in"]
    lines += [f"    1:*) words='{' '.join(c.name for c in commands)} --help --version' ;;"]
    for command in commands:
        for option in command.parse_options():
            if option.choices:
                patterns = " | ".join(f"*:{command.name}:{name}:*" for name in option.names)
                lines.append(f"    {patterns}) words='{' '.join(option.choices)}' ;;")
        names = " ".join(name for option in command.parse_options() for name in option.names)
        lines.append(f"    *:{command.name}:*:-*) words='{names}' ;;")
    lines += ["  esac", '  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")', "}"]
    return [*lines, "complete -o default -F _millrace millrace"]


def format_zsh_completion(commands: list[Command]) -> list[str]:
    summaries = shlex.join(f"{command.name}:{command.summary}" for command in commands)
    lines = ["#compdef millrace", f"local subcommands=({summaries})"]
    lines += ["if ((CURRENT == 2)); then _describe command subcommands; return; fi"]
    lines += ["shift words", "((CURRENT--))", "case $words[1] in"]
    for command in commands:
        lines.append(f"  {command.name}) _arguments -s \\")
        for option in command.parse_options():
            text = re.sub(r"([][:\\])", r"\\\1", option.help)
            action = "_files" if option.takes_path else " "
            action = f"({' '.join(option.choices)})" if option.choices else action
            value = f":{option.value}:{action}" if option.value else ""
            lines += [f"    {shlex.quote(f'*{name}[{text}]{value}')} \\" for name in option.names]
        lines.append("    '*:input:_files' ;;")
    return [*lines, "esac"]


def format_fish_completion(commands: list[Command]) -> list[str]:
    rules = [["-n", "__fish_use_subcommand", "-f", "-a", c.name, "-d", c.summary] for c in commands]
    for command in commands:
        for option in command.parse_options():
            rule = ["-n", f"__fish_seen_subcommand_from {command.name}", "-d", option.help]
            for name in option.names:
                rule += ["-l" if name.startswith("--") else "-s", name.lstrip("-")]
            if option.value:
                rule += ["-r"] if option.takes_path else ["-x", "-a", " ".join(option.choices)]
            rules.append(rule)
    # Unlike a POSIX shell, fish reads a backslash between single quotes as an escape.
    return ["complete -c millrace " + shlex.join(rule).replace("\\", "\\\\") for rule in rules]


def main(program: str, output_directory: str) -> None:
    version = subprocess.check_output([program, "--version"], text=True).partition(" (")[0]
    overview = read_help(program)
    rows = (line.split(maxsplit=1) for line in overview.sections["Commands"].splitlines())
    commands = [Command(name, summary, read_help(program, name)) for name, summary in rows]
    Path(output_directory).mkdir(parents=True, exist_ok=True)
    for name, lines in {
        "millrace.1": format_manual_page(version, overview, commands),
        "millrace": format_bash_completion(commands),
        "_millrace": format_zsh_completion(commands),
        "millrace.fish": format_fish_completion(commands),
    }.items():
        Path(output_directory, name).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
