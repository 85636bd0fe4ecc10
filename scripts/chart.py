#!/usr/bin/env python3
"""Draws the first table of docs/performance.md. Usage: scripts/chart.py > docs/speed.svg"""

import html
import itertools
import math
from dataclasses import dataclass
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, ROW_HEIGHT = 860, 340, 830, 58, 46
TICKS = (0.125, 0.25, 0.5, 1, 2, 4)
COLOURS = {"untuned": "#8fb8de", "tuned": "#1f5f9e"}


@dataclass
class Row:
    workload: str
    peer: str
    figures: dict[str, tuple[float, float]]  # the mean and the lowest row, by series


def read_rows(page: str) -> list[Row]:
    lines = itertools.dropwhile(lambda line: not line.startswith("|"), page.splitlines())
    rows = []
    for line in list(itertools.takewhile(bool, lines))[2:]:
        workload, peer, *cells = (cell.strip(" `") for cell in line.strip("|").split("|"))
        means, lowest = map(float, cells[0:4:2]), map(float, cells[1:4:2])
        pairs = zip(means, lowest, strict=True)
        rows.append(Row(workload, peer, dict(zip(COLOURS, pairs, strict=True))))
    return rows


def x_of(ratio: float) -> int:
    """The scale is logarithmic, so half as fast is as far from 1 as twice as fast."""
    return round(LEFT + (RIGHT - LEFT) * math.log(ratio / TICKS[0], TICKS[-1] / TICKS[0]))


def text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{html.escape(words)}</text>'


def mark(lowest_x: int, mean_x: int, y: int, colour: str) -> str:
    return (
        f'<path d="M{lowest_x} {y - 4}v8m0 -4H{mean_x}" stroke="{colour}" stroke-width="2"/>'
        f'<circle cx="{mean_x}" cy="{y}" r="5" fill="{colour}"/>'
    )


def draw(rows: list[Row]) -> str:
    bottom = TOP + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(12, 22, "The speed of clsweep, divided by the other library's", 'font-weight="bold"'),
        text(12, 42, "A dot is the mean. Its line reaches back to the slowest problem."),
    ]
    for x, (series, colour) in zip((620, 740), COLOURS.items(), strict=True):
        parts += [mark(x, x + 24, 18, colour), text(x + 34, 22, series)]
    for tick in TICKS:
        colour = "#555" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x_of(tick)} {TOP}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x_of(tick), bottom + 18, f"{tick:g}", 'text-anchor="middle"'))
    for top, row in zip(range(TOP, bottom, ROW_HEIGHT), rows, strict=True):
        parts.append(text(12, top + 20, row.workload))
        parts.append(text(12, top + 36, f"against {row.peer}", 'fill="#666"'))
        for y, (series, (mean, lowest)) in zip(
            (top + 16, top + 31), row.figures.items(), strict=True
        ):
            parts.append(mark(x_of(lowest), x_of(mean), y, COLOURS[series]))
            parts.append(text(x_of(mean) + 9, y + 4, f"{mean:.2f}"))
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(draw(read_rows((Path(__file__).parents[1] / "docs/performance.md").read_text())))
