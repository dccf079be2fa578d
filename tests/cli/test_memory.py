"""The budget holds, and the output does not depend on it."""

import hashlib
import random
import re
import subprocess

import pytest

MIB = 1 << 20


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    """A million words that do not fit in 64 MiB, one of them most of the text."""
    words = random.Random(1).randbytes(30_000_000).hex("\n", 30)
    path = tmp_path_factory.mktemp("memory") / "words"
    path.write_text(words + " hot" * 3_000_000 + "\n" + words[: 61 * 1000])
    return path


@pytest.fixture
def run_with_budget(sanitized, tmp_path):
    """Runs a program under a budget in MiB. Returns a digest of its output, and its statistics."""

    def run(budget, program, *arguments, stdin=None, status=0):
        timed = ["/usr/bin/time", "-q", "-f", "%M", "-o", tmp_path / "peak"]
        command = program.command(*arguments, "--stats", "--memory", f"{budget}M")
        result = subprocess.run(
            [*timed, *command], stdin=stdin, capture_output=True, cwd=tmp_path, check=False
        )
        assert result.returncode == status, result.stderr
        assert sanitized or int((tmp_path / "peak").read_text()) <= (budget + 32) * 1024
        return digest(result.stdout), result.stderr.decode()

    return run


def digest(output):
    return hashlib.sha256(output).hexdigest()


@pytest.mark.parametrize(
    "options", [["-j", "64"], ["--sort", "count"], ["--top", "2000"]], ids=" ".join
)
def test_spilling_changes_no_byte(millrace, run_with_budget, vocabulary, options):
    small, stats = run_with_budget(64, millrace, "count", vocabulary, *options)
    large, large_stats = run_with_budget(4096, millrace, "count", vocabulary, *options)
    assert small == large
    assert "Spilled Bytes=0" not in stats
    assert "Spilled Bytes=0" in large_stats


def test_thousands_of_reducers(millrace, run_with_budget, vocabulary, tmp_path):
    def parts(budget):
        run_with_budget(budget, millrace, "wordcount", "-r", "2000", vocabulary, str(budget))
        return {part.name: digest(part.read_bytes()) for part in (tmp_path / str(budget)).iterdir()}

    small = parts(64)
    assert len(small) == 2001
    assert small == parts(4096)


def test_one_key_with_more_values_than_fit(example, run_with_budget, write):
    text = write("text", ("hot " * 1000 + "cold\n") * 8000)
    output, stats = run_with_budget(64, example("wordcount_no_combiner"), text)
    assert output == digest(b"cold\t8000\nhot\t8000000\n")
    assert "Spilled Bytes=0" not in stats


def test_one_line_larger_than_the_budget(millrace, run_with_budget, write):
    text = write("text", b"alpha beta gamma " * 7_000_000)
    expected = digest(b"alpha\t7000000\nbeta\t7000000\ngamma\t7000000\n")
    assert run_with_budget(64, millrace, "count", text)[0] == expected
    with open(text, "rb") as stream:
        assert run_with_budget(64, millrace, "count", stdin=stream)[0] == expected


def test_words_near_the_limit(millrace, run_with_budget, write):
    rng = random.Random(2)
    words = ["p" * 300_000 + rng.randbytes(700_000).hex() for _ in range(60)]
    text = write("text", " ".join(words + words[:5]))
    rows = sorted(f"{word}\t{1 + (index < 5)}\n" for index, word in enumerate(words))
    assert run_with_budget(64, millrace, "count", "-j2", text)[0] == digest("".join(rows).encode())


def test_ranking_few_long_words_makes_no_second_copy(
    millrace, run_with_budget, write, sanitized, tmp_path
):
    words = random.Random(3).randbytes(30_000_000).hex("\n", 5000)
    run_with_budget(
        1024, millrace, "count", "-j2", "--sort=count", "--min-count=2", write("text", words)
    )
    assert sanitized or int((tmp_path / "peak").read_text()) * 1024 < 1.7 * len(words)


def test_a_word_past_the_limit_is_refused_with_its_offset(millrace, write):
    write("text", b"short\nwords " + b"x" * (64 * MIB) + b" end")
    assert len(millrace("count", "-j1", "--memory", "2G", "text").stdout) > 64 * MIB
    message = millrace.error("count", "--memory", "64M", "text")
    assert "text: the word or line at byte offset 12 is longer than the limit" in message
    assert "more --memory" in message
    write("text", b"x" * (64 * MIB + 1))
    assert "the limit of 64 MiB" in millrace.error("count", "-j1", "--memory", "2G", "text")


def test_a_dictionary_is_charged_before_it_is_compiled(millrace, run_with_budget, write):
    rng = random.Random(4)
    han = [chr(0x4E00 + number) for number in range(5000)]
    words = ["".join(rng.choices(han, k=4)) for _ in range(300_000)]
    write("words.txt", " 9\n".join(words))
    count = "count", "--words", "unicode", "--dictionary", "words.txt", write("text", words[0])
    message = millrace.error(*count, "--memory", "64M")
    assert "compiling the dictionaries does not fit" in message
    advised = int(re.search(r"give --memory (\d+)M", message)[1])
    assert run_with_budget(advised, millrace, *count)[0] == digest(f"{words[0]}\t1\n".encode())


@pytest.mark.parametrize(("terms", "size"), [(40, 180_000), (600, 3000)])
@pytest.mark.parametrize("field", [False, True])
def test_nested_terms(millrace, run_with_budget, write, tmp_path, terms, size, field):
    write("terms.txt", "\n".join("咕" * length for length in range(1, terms + 1)))
    form = '{{"t":"\\u00e9 {} x"}}\n' if field else "{}"
    write("a.txt", form.format("咕" * size))
    args = "screen", "--terms", "terms.txt", "--by", "category", "--mask", "masked", "a.txt"
    records = ["--field", "t", "--input-format", "jsonl"] if field else []
    output, _ = run_with_budget(64, millrace, *args, *records, status=1)
    assert output == digest(f"terms\t{sum(size - i for i in range(terms))}\n".encode())
    assert (tmp_path / "masked/a.txt").read_text() == form.format("*" * size)


def test_nested_allowed_phrases(millrace, run_with_budget, write):
    write("terms.txt", "咕")
    write("allow.txt", "\n".join("咕" * length for length in range(2, 42)))
    write("a.txt", "咕" * 90_000 + " x 咕")
    args = "screen", "--terms", "terms.txt", "--allow", "allow.txt", "--by", "term", "a.txt"
    assert run_with_budget(64, millrace, *args, status=1)[0] == digest("咕\t1\n".encode())
