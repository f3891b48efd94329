"""Input that is large, deep, damaged or oddly saved."""

import random
import re
from pathlib import Path

import pytest

from payload_ir import DiagnosticError, load, loading, parse
from payload_ir.syntax import element_reader, reader
from payload_ir.syntax.limits import MAX_AFFINE_DEPTH, MAX_REGION_DEPTH, MAX_TERM_DEPTH

SAMPLE = Path(__file__).with_name("generic.mlir").read_text()


def reprint(text):
    return str(parse(text, allow_unregistered=True))


def holder(term):
    return f'"x.y"() {{a = {term}}} : () -> ()\n'


def nested_regions(depth):
    return '"x.y"() ({' * depth + "}) : () -> ()" * depth


def alias_chain(link, length):
    return "#a0 = loc(unknown)\n" + "".join(f"#a{n + 1} = {link.replace('@', f'#a{n}')}\n" for n in range(length))


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("  ", "\t"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", " // größe 尺寸\n"),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(resave, tmp_path):
    (tmp_path / "in.mlir").write_bytes(resave(SAMPLE).encode())
    assert str(load(tmp_path / "in.mlir", allow_unregistered=True)) == reprint(SAMPLE)


@pytest.mark.parametrize(("data", "cause"), [(b"ML\xefR\x0d", "bytecode"), (b"\n// caf\xe9", ":2:7: .* not UTF-8")])
def test_other_encodings_are_named(data, cause, tmp_path):
    (tmp_path / "in.mlir").write_bytes(data)
    with pytest.raises(DiagnosticError, match=cause):
        load(tmp_path / "in.mlir")


AT_THE_LIMITS = {
    "regions": nested_regions(MAX_REGION_DEPTH - 1),
    "arrays": holder("[" * MAX_TERM_DEPTH + "]" * MAX_TERM_DEPTH),
    "types": holder("tuple<" * (MAX_TERM_DEPTH - 1) + ">" * (MAX_TERM_DEPTH - 1)),
    "sum": holder(f"affine_map<(i, j) -> (i{' + j + i' * (MAX_AFFINE_DEPTH // 2)})>"),
    "parentheses": holder(f"affine_map<(i) -> {'(' * 5000}i{')' * 5000}>"),
    "chain": '%0 = "x.y"() : () -> i1\n' + "".join(f'%{n + 1} = "x.y"(%{n}) : (i1) -> i1\n' for n in range(15_000)),
}

PAST_THE_LIMITS = {
    "regions": (nested_regions(50_000), "regions are nested more than"),
    "arrays": (holder("[" * 50_000), "nested more than"),
    "types": (holder("tuple<" * 50_000), "nested more than"),
    "elements": (holder("dense<" + "[" * 50_000), "nested more than"),
    "locations": (holder("loc(" + '"a"(' * 50_000), "nested more than"),
    "sum": (holder(f"affine_map<(i, j) -> (i{' + j + i' * 50_000})>"), "operators deep"),
    "alias depth": (alias_chain("[@]", 1000), "nested more than"),
    "alias bomb": (alias_chain("[@, @]", 100), "aliases expand to more than"),
    "location bomb": (alias_chain("loc(callsite(@ at @))", 100), "aliases expand to more than"),
    "alias cycle": ('"x.y"() : () -> () loc(#a)\n#a = loc("n"(#a))', "undefined symbol alias"),
    "count": (holder("dense<0> : tensor<99999999999x99999999999xi8>"), "limited to"),
    "digits": (holder("9" * 100_000), "out of range"),
    "width": (holder("1 : i16777215"), "limited to"),
    "results": ('%0:99999999999 = "x.y"() : () -> i1', "defines 1 results"),
}


@pytest.mark.parametrize("name", AT_THE_LIMITS)
def test_input_at_a_limit_is_read_back(name):
    printed = reprint(AT_THE_LIMITS[name])
    assert reprint(printed) == printed


@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_input_past_a_limit_gets_a_short_error(name):
    text, reason = PAST_THE_LIMITS[name]
    with pytest.raises(DiagnosticError, match=reason) as caught:
        reprint(text)
    assert len(str(caught.value)) < 200


@pytest.mark.parametrize(
    ("module", "limit"),
    [(loading, "MAX_FILE_SIZE"), (reader, "MAX_LINES"), (reader, "MAX_OPS"), (element_reader, "MAX_LISTED_NUMBERS")],
)
def test_sizes_are_limited(module, limit, monkeypatch):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(DiagnosticError, match=r"(larger|more) than"):
        reprint(SAMPLE)


def mutate(text, rng):
    tokens = re.findall(r'\s+|"[^"\n]*"|[%^#!@]?[A-Za-z_][\w.]*|\d+|.', re.sub("//.*", "", text))
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(tokens))
        tokens[at] = rng.choice(["", rng.choice(tokens), tokens[at] + rng.choice(tokens), rng.choice('-?*0"\\é\0')])
    return "".join(tokens)


def test_damaged_input_gives_a_diagnostic_or_a_module_that_reads_back():
    rng, accepted = random.Random(0), 0
    for _ in range(400):
        try:
            printed = reprint(mutate(SAMPLE, rng))
        except DiagnosticError as error:
            assert error.diagnostics[0].location.position
        else:
            accepted += 1
            assert reprint(printed) == printed
    assert accepted > 20
