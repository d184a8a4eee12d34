"""Small charts as SVG text, to put inside a page or to save as files."""

import math
from collections.abc import Callable, Mapping, Sequence
from html import escape
from itertools import cycle
from typing import TypeAlias

Point: TypeAlias = tuple[float, float]

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_WIDTH, _HEIGHT = 680, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 510, 44, 268
_LONGEST_NAME = 20
_MOST_MARKED = 12


def line_chart(
    title: str,
    series: Mapping[str, Sequence[Point]],
    *,
    x_label: str,
    y_label: str,
    y_max: float | None = None,
    log_x: bool = False,
) -> str:
    """A line for each series. The y axis starts at zero."""
    points = [point for line in series.values() for point in line]
    xs = sorted({x for x, _ in points})
    warp: Callable[[float], float] = math.log if log_x else float
    low, high = warp(xs[0]), warp(xs[-1])

    def across(x: float) -> float:
        share = (warp(x) - low) / (high - low) if high > low else 0.5
        return _LEFT + 16 + share * (_RIGHT - _LEFT - 32)

    few = len(xs) <= _MOST_MARKED
    ticks = xs if few or log_x else [x for x in _ticks(xs[-1]) if xs[0] <= x <= xs[-1]]
    canvas = _Canvas(title, x_label, y_label, y_max or max(y for _, y in points))
    labelled = -math.inf
    for x in ticks:
        if across(x) - labelled > 40:
            canvas.text(labelled := across(x), _BOTTOM + 18, _figure(x))
    for name, line in series.items():
        colour = canvas.key(name)
        spots = [(across(x), canvas.up(y)) for x, y in sorted(line)]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in spots)
        canvas.add(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        for x, y in spots if few else ():
            canvas.add(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}"/>')
    return canvas.svg()


def bar_chart(
    title: str,
    groups: Sequence[str],
    series: Mapping[str, Sequence[float]],
    *,
    x_label: str,
    y_label: str,
    y_max: float | None = None,
    marker: tuple[float, str] | None = None,
) -> str:
    """A bar for each series in each group. `marker` is a named line, a share of the way across."""
    canvas = _Canvas(title, x_label, y_label, y_max or max(map(max, series.values())))
    slot = (_RIGHT - _LEFT) / len(groups)
    width = min(0.8 * slot / len(series), 48)
    for place, group in enumerate(groups):
        canvas.text(_LEFT + (place + 0.5) * slot, _BOTTOM + 18, _short(group, int(slot / 6)))
    for order, (name, values) in enumerate(series.items()):
        colour = canvas.key(name)
        for place, value in enumerate(values):
            x, y = (
                _LEFT + (place + 0.5) * slot + (order - len(series) / 2) * width,
                canvas.up(value),
            )
            canvas.add(
                f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{_BOTTOM - y:.1f}" '
                f'fill="{colour}"><title>{escape(name)}: {_figure(value)}</title></rect>'
            )
    if marker:
        x = _LEFT + marker[0] * (_RIGHT - _LEFT)
        canvas.add(f'<path d="M{x:.1f} {_TOP}V{_BOTTOM}" stroke="#222" stroke-dasharray="4 3"/>')
        canvas.text(x, _TOP - 5, marker[1])
    return canvas.svg()


class _Canvas:
    """The title, axes and legend that every chart has."""

    def __init__(self, title: str, x_label: str, y_label: str, highest: float) -> None:
        ticks = _ticks(highest)
        self._top, self._title = ticks[-1], title
        self._colours, self._keys = cycle(_COLOURS), 0
        self._parts = [f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="#fff"/>']
        self.text(_LEFT, 20, title, "start", 'font-size="14" font-weight="600"')
        self.text((_LEFT + _RIGHT) / 2, _HEIGHT - 12, x_label)
        self.text(-(_TOP + _BOTTOM) / 2, 16, y_label, extra='transform="rotate(-90)"')
        for tick in ticks:
            self.add(f'<path d="M{_LEFT} {self.up(tick):.1f}H{_RIGHT}" stroke="#e2e5e9"/>')
            self.text(_LEFT - 8, self.up(tick) + 4, _figure(tick), "end")

    def up(self, value: float) -> float:
        return _BOTTOM - value / self._top * (_BOTTOM - _TOP)

    def add(self, element: str) -> None:
        self._parts.append(element)

    def text(self, x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> None:
        self.add(
            f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {extra}>{escape(text)}</text>'
        )

    def key(self, name: str) -> str:
        """Put a series in the legend, and return its colour."""
        colour, y = next(self._colours), _TOP + 20 * self._keys
        self._keys += 1
        self.add(f'<rect x="{_RIGHT + 16}" y="{y}" width="11" height="11" fill="{colour}"/>')
        self.text(_RIGHT + 33, y + 10, _short(name, _LONGEST_NAME), "start")
        return colour

    def svg(self) -> str:
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
            f'width="{_WIDTH}" role="img" aria-label="{escape(self._title)}" '
            'font-family="system-ui, sans-serif" font-size="12" fill="#222">'
        )
        return "\n".join([opening, *self._parts, "</svg>"])


def _ticks(highest: float) -> list[float]:
    """Round values from zero up to the first that is at least `highest`."""
    highest = highest or 1
    unit = 10.0 ** math.floor(math.log10(highest / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if highest <= 7 * unit * factor)
    return [step * number for number in range(math.ceil(highest / step) + 1)]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _short(text: str, length: int) -> str:
    return text if len(text) <= length else text[: max(length - 1, 1)] + "…"
