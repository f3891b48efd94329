"""How much each knob matters.

Optuna's own estimate compares the options of the best trials with those of all. Under a sampler that repeats what has
done well, that makes a knob with no effect look important. A fit to the values has no such bias.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from interpreter.tuning.trials import Objective, Trial, ranked
from payload_ir.execution.machine.cells import Array

_RIDGE = 0.1
"""Shares an effect among knobs that too few trials can't tell apart."""


def importances(trials: Sequence[Trial], objective: Objective) -> dict[str, float]:
    """Fits the objective as a sum of one effect for each knob. Gives their shares of the variance, largest first."""
    working = ranked(trials)
    variances = {name: 0.0 for trial in trials for name in trial.knobs}
    if len({trial.value for trial in working}) > 1:
        values = np.array([objective.scaled(trial.value or 0) for trial in working])
        blocks = {name: _indicators(working, name) for name in variances}
        design = np.hstack(list(blocks.values()))
        residuals = np.linalg.solve(design @ design.T + _RIDGE * np.eye(len(working)), values - values.mean())
        variances = {name: float(np.var(block @ block.T @ residuals)) for name, block in blocks.items()}
    total = sum(variances.values()) or 1
    return {name: variances[name] / total for name in sorted(variances, key=variances.__getitem__, reverse=True)}


def _indicators(trials: Sequence[Trial], name: str) -> Array:
    """A column for each option. They are centred where the knob is reached, so its alternative keeps its own effect."""
    options = dict.fromkeys(trial.knobs[name] for trial in trials if name in trial.knobs)
    columns = np.array([[trial.knobs.get(name) == option for option in options] for trial in trials], float)
    if (reached := columns.any(axis=1)).any():
        columns[reached] -= columns[reached].mean(axis=0)
    return columns
