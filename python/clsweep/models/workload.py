"""Joins what was found at the two ends of the dimensions' ranges into one workload."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from .products import RANGE_KEYS, Findings, Product


@dataclass(frozen=True)
class Workload:
    """A model's products and convolutions. `str()` gives the text of a workload file."""

    problems: list[str]
    """In the notation. Layers with the same problem share one, which has their `count`."""
    left_out: list[str]
    """The operators that multiply but became no problem, each with the reason."""
    notes: list[str]
    """Where a problem differs from its operator, and which of the given dimensions are unused."""

    def __str__(self) -> str:
        remarks = [*(f"left out: {text}" for text in self.left_out), *self.notes]
        lines = [*(f"# {' '.join(text.split())}" for text in remarks), *self.problems]
        return "".join(f"{line}\n" for line in lines)


def one_word(name: str) -> str:
    """A name that the notation reads back. The end of a long one says the most."""
    return re.sub(r"[^\w./:-]|\.(?=\.)", "_", name)[-100:]


def grouped(remarks: Iterable[tuple[str, str]]) -> list[str]:
    names: dict[str, dict[str, None]] = {}
    for name, text in remarks:
        names.setdefault(text, {})[one_word(name)] = None
    return [
        f"{first}{f' and {len(others)} more' if others else ''}: {text}"
        for text, (first, *others) in names.items()
    ]


def by_place(products: Iterable[Product]) -> dict[tuple[str, str, int], Product]:
    seen: Counter[tuple[str, str]] = Counter()
    places = {}
    for product in products:
        key = product.operation, product.name
        seen[key] += 1
        places[*key, seen[key]] = product
    return places


def joined(least: Findings, most: Findings, given: Iterable[str]) -> Workload:
    smallest, largest = by_place(least.products), by_place(most.products)
    counts: Counter[str] = Counter()
    names: dict[str, str] = {}
    notes = most.notes + least.notes
    for place, high in (smallest | largest).items():
        low = smallest.get(place, high)
        if high.is_empty():
            continue
        problems = [high.spelled(low)]
        fixed = [key for key in high.sizes if key not in RANGE_KEYS[high.operation]]
        if varied := [key for key in fixed if low.sizes[key] != high.sizes[key]]:
            notes.append((high.name, f"only the range's ends are read, as {varied[0]} takes none"))
            problems = [end.spelled(end) for end in (low, high) if not end.is_empty()]
        for problem in problems:
            counts[problem] += high.count
            names.setdefault(problem, one_word(high.name))
    known = ", ".join(dict.fromkeys(most.dimensions + least.dimensions)) or "none"
    return Workload(
        [
            problem + f" count={count}" * (count > 1) + f" name={name}" * bool(name)
            for (problem, count), name in zip(counts.items(), names.values(), strict=True)
        ],
        grouped(most.left_out + least.left_out),
        grouped(notes)
        + [
            f"dimension '{name}' changes nothing here. The model's dimensions: {known}"
            for name in given
            if name not in most.dimensions + least.dimensions
        ],
    )
