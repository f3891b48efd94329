"""A test that a transform keeps a program's meaning passes if it never does anything, unless the test counts."""

from collections import defaultdict


class Shares:
    """How often each named thing happened, of the times that it was tried."""

    def __init__(self):
        self._outcomes = defaultdict(list)

    def record(self, name, happened):
        self._outcomes[name].append(bool(happened))

    def assert_at_least(self, **shares):
        for name, share in shares.items():
            outcomes = self._outcomes[name]
            assert outcomes, f"{name} was never tried"
            assert sum(outcomes) >= share * len(outcomes), f"{name}: only {sum(outcomes)} of {len(outcomes)}"
