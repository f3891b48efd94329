"""A library that a pass has loaded serves the interpreter passes after it."""

LIBRARY = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.annotate %root "test.seen" : !transform.any_op
    transform.yield
  }
}"""


def test_the_entry_point_comes_from_a_preloaded_library(run, tmp_path):
    payload, library = tmp_path / "payload.mlir", tmp_path / "library.mlir"
    payload.write_text("module {}")
    library.write_text(LIBRARY)
    preload = f"--transform-preload-library=transform-library-paths={library}"
    status, output, _ = run(payload, preload, "--transform-interpreter")
    assert status == 0 and "module attributes {test.seen}" in output
    status, _, errors = run(payload, "--transform-interpreter", preload)
    assert status == 1 and "__transform_main" in errors
