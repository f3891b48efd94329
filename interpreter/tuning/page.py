"""The search as a panel of the report: plain HTML and SVG, in the colours of the page around it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape

from interpreter.tuning.results import TuningResult, commonest_reasons
from interpreter.tuning.trials import Trial, print_candidate, ranked
from transform_ops.ops.tune import print_option

_LEFT, _TOP, _BOTTOM, _FAILED, _HEIGHT = 84, 12, 152, 174, 204
_MOST_LABELS = 10

_STYLE = """
#tuning { position: fixed; right: 12px; bottom: 12px; z-index: 9; max-height: calc(100vh - 72px); overflow: auto;
  padding: 8px 16px; background: var(--page); border: 1px solid var(--rule); border-radius: 8px;
  box-shadow: 0 4px 24px #0004; }
#tuning[open] { width: min(1080px, calc(100vw - 24px)); }
#tuning summary { cursor: pointer; font-weight: 600; }
#tuning figure { display: inline-block; max-width: 100%; margin: 12px 12px 0 0; }
#tuning svg { max-width: 100%; height: auto; font-size: 11px; fill: var(--dim); }
#tuning line { stroke: var(--rule); }
#tuning polyline { fill: none; stroke: var(--green); stroke-width: 1.5; }
#tuning circle { fill: var(--accent); fill-opacity: .65; }
#tuning circle.winner { fill: var(--green); fill-opacity: 1; stroke: var(--ink); }
#tuning circle.rejected { fill: none; stroke: var(--red); }
#tuning table { width: auto; margin-top: 12px; font-family: var(--mono); }
#tuning :is(td, th) { padding: 1px 10px; text-align: right; }
"""


def render_panel(result: TuningResult) -> str:
    plots = _Plots(result)
    titles, *rows = result.table
    table = [_row("th", titles), *(_row("td", row) for row in rows)]
    reasons = [f"<li>{escape(line)}</li>" for line in commonest_reasons(result.trials, most=None)]
    return "\n".join(
        [
            f"<style>{_STYLE}</style>",
            f'<details id="tuning" open><summary>Tuning</summary><p>{escape(result.summary)}</p>',
            *("<table>", *table, "</table>"),
            plots.of_search(),
            *map(plots.of_knob, result.importances),
            *("<ul>", *reasons, "</ul></details>\n"),
        ]
    )


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


class _Plots:
    """All share one vertical scale, which is logarithmic for times. Candidates that do not work lie below it."""

    def __init__(self, result: TuningResult) -> None:
        self._result = result
        values = [trial.value or 0 for trial in ranked(result.trials)]
        self._least, self._most = values[0], values[-1]

    def _y(self, value: float | None) -> float:
        if value is None:
            return _FAILED
        least, most, this = map(self._result.objective.scaled, (self._least, self._most, value))
        return round(_BOTTOM - (_BOTTOM - _TOP) * (this - least) / (most - least or 1), 1)

    def of_search(self) -> str:
        trials, width = self._result.trials, 1000
        places = _spread(len(trials), width)
        corners, best = [], None
        for x, trial in zip(places, trials, strict=True):
            if trial.value is not None and (best is None or trial.value < best):
                corners += [f"{x},{self._y(it)}" for it in (best, trial.value) if it is not None]
                best = trial.value
        line = f'<polyline points="{" ".join(corners)} {width},{self._y(best)}"/>'
        labels = _labels(places, [str(number + 1) for number in range(len(trials))])
        marks = [line, *map(self._dot, places, trials), *labels]
        return self._figure("The search, trial by trial, and the best so far", width, marks)

    def of_knob(self, name: str) -> str:
        trials, width = [trial for trial in self._result.trials if name in trial.knobs], 330
        options = sorted({trial.knobs[name] for trial in trials}, key=lambda option: (isinstance(option, str), option))
        places = _spread(len(options), width)
        dots = [self._dot(places[options.index(trial.knobs[name])], trial) for trial in trials]
        caption = f"{name} (importance {self._result.importances[name]:.0%})"
        return self._figure(caption, width, [*dots, *_labels(places, list(map(print_option, options)))])

    def _dot(self, x: float, trial: Trial) -> str:
        is_winner = trial.knobs == self._result.knobs
        kind = "winner" if is_winner else "rejected" if trial.value is None else "works"
        outcome = (
            f"{trial.status}: {trial.reason}" if trial.value is None else self._result.objective.print(trial.value)
        )
        title = f"<title>{escape(print_candidate(trial.knobs))}\n{escape(outcome)}</title>"
        return f'<circle class="{kind}" cx="{x}" cy="{self._y(trial.value)}" r="{4 + is_winner}">{title}</circle>'

    def _figure(self, caption: str, width: int, marks: Sequence[str]) -> str:
        levels = {self._y(value): self._result.objective.print(value) for value in (self._least, self._most)}
        axes = [
            f'<line x1="{_LEFT}" x2="{width}" y1="{y}" y2="{y}"/>'
            f'<text x="{_LEFT - 6}" y="{y + 4}" text-anchor="end">{label}</text>'
            for y, label in {**levels, _FAILED: "rejected"}.items()
        ]
        size = f'width="{width}" height="{_HEIGHT}" viewBox="0 0 {width} {_HEIGHT}"'
        svg = f'<svg role="img" aria-label="{escape(caption)}" {size}>{"".join([*axes, *marks])}</svg>'
        return f"<figure><figcaption>{escape(caption)}</figcaption>{svg}</figure>"


def _spread(count: int, width: int) -> list[float]:
    return [round(_LEFT + (width - _LEFT) * (number + 0.5) / count, 1) for number in range(count)]


def _labels(places: Sequence[float], labels: Sequence[str]) -> Iterator[str]:
    step = -(-len(labels) // _MOST_LABELS)
    for x, label in zip(places[::step], labels[::step], strict=True):
        yield f'<text x="{x}" y="{_HEIGHT - 8}" text-anchor="middle">{escape(label[:12])}</text>'
