"""Long hexadecimal strings are cut out of the text, and nothing but time and memory shows it."""

import gc
import io
import pickle
import tracemalloc
import weakref
from random import Random

import pytest

from payload_ir import DiagnosticError, execute, load, loading, parse
from payload_ir.syntax.printer import print_in_pieces

DIGITS = Random(0).randbytes(2048).hex().upper()
TYPE = "tensor<512xi32>"
CONSTANT = f'dense<"0x{DIGITS}"> : {TYPE}'
RESOURCES = f'{{-# dialect_resources: {{builtin: {{w: "0x04000000{DIGITS}"}}}} #-}}'


def function_of(constant, extra=""):
    return f"func.func @f() -> {TYPE} {{\n%0 = arith.constant {extra} {constant}\nreturn %0 : {TYPE}\n}}\n"


@pytest.mark.parametrize("digits", [DIGITS, DIGITS.lower(), DIGITS[:99] + DIGITS[99:].lower()], ids=range(3))
@pytest.mark.parametrize(
    "form", ['"0x{}"', '"\\22 \\"0x{}"', '#acme.blob<"0x{}">', 'dense<"0x{}"> : tensor<2x!acme.word>']
)
def test_digits_that_are_no_numbers_stay_as_written(form, digits):
    module = parse(f'"acme.op"() {{a = {form.format(digits)}}} : () -> ()', allow_unregistered=True)
    assert f'0x{digits}"' in str(module)


@pytest.mark.parametrize("digits", [DIGITS, DIGITS.lower(), DIGITS[:99] + DIGITS[99:].lower()], ids=range(3))
def test_constants_and_resources_come_back(digits):
    assert CONSTANT in str(parse(function_of(CONSTANT.replace(DIGITS, digits))))
    resource = function_of(f"dense_resource<w> : {TYPE}") + RESOURCES.replace(DIGITS, digits)
    assert f'w: "0x04000000{DIGITS}"' in str(parse(resource))


def test_strings_that_start_alike_stay_apart():
    strings = ["0" * 510, "0" * 512, "0" * 514, "0" * 512 + "11", "0" * 512]
    text = "".join(f'"a.op"() {{a = #a.blob<"0x{each}">}} : () -> ()\n' for each in strings)
    ops = parse(text, allow_unregistered=True).contents.ops
    assert [op.attributes["a"].text for op in ops] == [f'#a.blob<"0x{each}">' for each in strings]


def test_columns_count_the_digits():
    line = f"%0 = arith.constant {CONSTANT} oops"
    with pytest.raises(DiagnosticError) as caught:
        parse(f'// "0x{DIGITS}"\n{line}')
    place = caught.value.diagnostics[0].location
    assert (place.line, place.column) == (2, line.index("oops") + 1)
    assert place.source.line(2)[place.column - 1 :] == "oops"


@pytest.mark.parametrize(
    ("digits", "cause"), [(DIGITS + "00", "size is invalid"), (DIGITS + "0G", "hex digits")], ids=range(2)
)
def test_bad_digits_are_named(digits, cause):
    with pytest.raises(DiagnosticError, match=cause):
        parse(function_of(CONSTANT.replace(DIGITS, digits)))


def test_a_module_with_weights_pickles():
    module = parse(function_of(CONSTANT))
    assert str(pickle.loads(pickle.dumps(module))) == str(module)


@pytest.mark.parametrize("constant", [CONSTANT, f"dense_resource<w> : {TYPE}"], ids=["dense", "resource"])
def test_a_constant_is_freed_with_its_last_module(constant):
    module = parse(function_of(constant, f"{{also = [{{inside = {constant}}}]}}") + RESOURCES)
    execute(module, "f")
    alive = weakref.ref(module.contents.first.regions[0].entry.first.attributes["value"])
    del module
    gc.collect()
    assert alive() is None


def test_weights_are_in_memory_once_and_locations_do_not_keep_them(tmp_path):
    size, layers = 2**17, 32
    with (tmp_path / "net.mlir").open("w") as file:
        for layer in range(layers):
            digits = Random(layer).randbytes(size).hex()
            file.write(f'%{layer} = arith.constant dense<"0x{digits}"> : tensor<{size}xi8>\n')
    str(parse(function_of(CONSTANT)))  # imports all that is needed
    tracemalloc.start()
    try:
        module = load(tmp_path / "net.mlir")
        assert sum(map(len, print_in_pieces(module))) > 2 * size * layers
        places = [op.location for op in module.walk()]
        del module
        gc.collect()
        left, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(places) == layers + 1
    assert peak < 1.5 * size * layers
    assert left < 0.2 * size * layers


def test_a_file_that_is_too_large_is_not_read(tmp_path):
    with (tmp_path / "huge.mlir").open("wb") as file:
        file.truncate(2**33 + 1)
    with pytest.raises(DiagnosticError, match="larger than 8 GiB"):
        load(tmp_path / "huge.mlir")


def test_a_pipe_is_read_only_up_to_the_limit(monkeypatch):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    monkeypatch.setattr(loading, "MAX_FILE_SIZE", 100_000)
    pipe = Pipe(b" " * 1_000_000)
    with pytest.raises(DiagnosticError, match="larger than"):
        loading.read_stream("pipe", pipe)
    assert pipe.tell() < 200_000
