"""Draws panels of lines as one SVG file, with no library."""

import math
from html import escape
from pathlib import Path

COLOURS = ["#1f66c1", "#d1495b", "#2a9d6f", "#e09f1f", "#7b52ab", "#555555"]
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 320, 260, 52, 305, 56, 220

Series = dict[str, list[tuple[float, float]]]


def ticks(values: list[float], log: bool) -> list[float]:
    low, high = min(values), max(values)
    if log:
        first = math.floor(math.log10(low))
        return [10.0**power for power in range(first, max(first + 1, math.ceil(math.log10(high))) + 1)]
    rough = (high - min(low, 0) or 1) / 5
    power = 10 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    return [step * i for i in range(math.floor(min(low, 0) / step), math.ceil(high / step) + 1)]


def short(value: float) -> str:
    thousands = min(3, int(math.log10(value) // 3)) if value >= 1 else 0
    return f"{value / 1000**thousands:g}{' kMG'[thousands]}".strip()


def panel(title: str, x_name: str, series: Series, log_x: bool, log_y: bool) -> str:
    points = [point for line in series.values() for point in line]
    xs, ys = ticks([x for x, _ in points], log_x), ticks([y for _, y in points], log_y)

    def place(value: float, axis: list[float], log: bool, start: int, end: int) -> float:
        scale = math.log if log else float
        return round(start + (end - start) * (scale(value) - scale(axis[0])) / (scale(axis[-1]) - scale(axis[0])), 1)

    parts = [
        f'<text x="{LEFT}" y="{TOP - 12}" font-weight="bold">{escape(title)}</text>',
        f'<text x="{(LEFT + RIGHT) // 2}" y="{BOTTOM + 33}" text-anchor="middle">{escape(x_name)}</text>',
    ]
    for tick in ys:
        y = place(tick, ys, log_y, BOTTOM, TOP)
        parts.append(
            f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#dde2e8"/>'
            f'<text x="{LEFT - 6}" y="{y + 4}" text-anchor="end">{short(tick)}</text>'
        )
    for tick in xs:
        parts.append(
            f'<text x="{place(tick, xs, log_x, LEFT, RIGHT)}" y="{BOTTOM + 17}"'
            f' text-anchor="middle">{short(tick)}</text>'
        )
    for colour, line in zip(COLOURS, series.values(), strict=False):
        placed = [(place(x, xs, log_x, LEFT, RIGHT), place(y, ys, log_y, BOTTOM, TOP)) for x, y in line]
        parts.append(
            f'<polyline points="{" ".join(f"{x},{y}" for x, y in placed)}"'
            f' fill="none" stroke="{colour}" stroke-width="1.5"/>'
        )
        parts.extend(f'<circle cx="{x}" cy="{y}" r="2.5" fill="{colour}"/>' for x, y in placed)
    return "".join(parts)


def draw(file: Path, panels: list[tuple[str, str, Series]], log_x: bool = False, log_y: bool = False) -> None:
    """Each panel is a title, the name of its x axis, and its lines. All have the same lines, in the same order."""
    legend, at = "", LEFT
    for colour, name in zip(COLOURS, panels[0][2], strict=False):
        legend += f'<circle cx="{at}" cy="14" r="4" fill="{colour}"/><text x="{at + 9}" y="18">{escape(name)}</text>'
        at += 30 + 7 * len(name)
    body = "\n".join(
        f'<g transform="translate({i * WIDTH})">{panel(*one, log_x, log_y)}</g>' for i, one in enumerate(panels)
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH * len(panels)}" height="{HEIGHT}" '
        f'font-family="sans-serif" font-size="12" fill="#1c2430">\n'
        f'<rect width="100%" height="100%" fill="#fff"/>{legend}\n{body}\n</svg>\n'
    )
