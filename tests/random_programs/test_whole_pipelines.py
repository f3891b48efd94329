"""A few seeds of what `python -m tests.random_programs` runs by the thousand."""

import pytest

from tests.random_programs.judges import CHECKS
from tests.support.markers import needs_mlir_runner


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", CHECKS)
def test_the_machine_sees_no_change(kind, seed):
    assert CHECKS[kind](seed)


@needs_mlir_runner
@pytest.mark.parametrize("kind", CHECKS)
def test_mlir_runner_sees_no_change(kind):
    assert CHECKS[kind](10, runner=True)
