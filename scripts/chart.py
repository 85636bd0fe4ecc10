#!/usr/bin/env python3
"""Draws the first table of docs/performance.md. Usage: scripts/chart.py > docs/speed.svg"""

import html
import itertools
import math
from dataclasses import dataclass
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, ROW_HEIGHT = 860, 390, 800, 58, 46
TICKS = (0.125, 0.25, 0.5, 1, 2, 4)
COLOURS = {"untuned": "#8fb8de", "tuned": "#1f5f9e"}


@dataclass
class Figure:
    mean: float
    lowest: float


@dataclass
class Row:
    workload: str
    peer: str
    device: str
    figures: dict[str, Figure]  # by series


def read_rows(page: str) -> list[Row]:
    lines = itertools.dropwhile(lambda line: not line.startswith("|"), page.splitlines())
    rows = []
    for line in list(itertools.takewhile(bool, lines))[2:]:
        workload, peer, device, *cells = map(str.strip, line.replace("`", "").split("|")[1:-1])
        figures = {
            series: Figure(float(mean), float(lowest))
            for series, mean, lowest in zip(COLOURS, cells[0:4:2], cells[1:4:2], strict=True)
        }
        rows.append(Row(workload, peer, device, figures))
    return rows


def x_of(ratio: float) -> int:
    """The scale is logarithmic, so half as fast is as far from 1 as twice as fast."""
    return round(LEFT + (RIGHT - LEFT) * math.log(ratio / TICKS[0], TICKS[-1] / TICKS[0]))


def text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{html.escape(words)}</text>'


def dot(x: int, y: int, colour: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="5" fill="{colour}"/>'


def mark(figure: Figure, y: int, colour: str) -> str:
    mean = dot(x_of(figure.mean), y, colour)
    line = f"M{x_of(figure.lowest)} {y - 4}v8m0 -4H{x_of(figure.mean)}"
    return f'<path d="{line}" stroke="{colour}" stroke-width="2"/>{mean}'


def draw(rows: list[Row]) -> str:
    bottom = TOP + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(12, 22, "The speed of clsweep, divided by the other library's", 'font-weight="bold"'),
        text(12, 42, "A dot is the mean. A line reaches back to the lowest row."),
    ]
    for x, (series, colour) in zip((700, 785), COLOURS.items(), strict=True):
        parts += [dot(x, 18, colour), text(x + 10, 22, series)]
    for tick in TICKS:
        colour = "#555" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x_of(tick)} {TOP}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x_of(tick), bottom + 18, f"{tick:g}", 'text-anchor="middle"'))
    for top, row in zip(range(TOP, bottom, ROW_HEIGHT), rows, strict=True):
        parts.append(text(12, top + 20, row.workload))
        parts.append(text(12, top + 36, f"against {row.peer}, on {row.device}", 'fill="#666"'))
        for y, (series, figure) in zip((top + 16, top + 31), row.figures.items(), strict=True):
            parts.append(mark(figure, y, COLOURS[series]))
            parts.append(text(RIGHT + 18, y + 4, f"{figure.mean:.2f}"))
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(draw(read_rows((Path(__file__).parents[1] / "docs/performance.md").read_text())))
