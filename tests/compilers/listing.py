"""Finds the inner loops of a kernel's assembly, and what they spend their instructions on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import networkx


@dataclass(frozen=True)
class Dialect:
    """Patterns that are searched for in each line."""

    label: str  # its group is the name
    instruction: str
    jump: str  # its group holds the labels
    no_next: str  # control never reaches the next line
    multiply_add: str
    private: str  # reads or writes a work-item's private memory
    global_store: str
    unfusable: str = "$^"  # a multiplication that must be rounded before it is added


@dataclass
class Block:
    labels: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def flow_graph(text: str, dialect: Dialect) -> networkx.DiGraph:
    """Nodes are basic blocks, numbered in order, with their instructions as `lines`."""
    label, instruction, jump, no_next = (
        re.compile(pattern).search
        for pattern in (dialect.label, dialect.instruction, dialect.jump, dialect.no_next)
    )
    blocks = [Block()]
    for line in text.splitlines():
        if named := label(line):
            blocks.append(Block([named[1]]))
        elif instruction(line):
            blocks[-1].lines.append(line)
            if jump(line) or no_next(line):
                blocks.append(Block())
    numbers = {name: at for at, block in enumerate(blocks) for name in block.labels}
    graph = networkx.DiGraph()
    for at, block in enumerate(blocks):
        graph.add_node(at, lines=block.lines)
        last = block.lines[-1] if block.lines else ""
        if taken := jump(last):
            names = [word for word in re.findall(r"[\w.$]+", taken[1]) if word in numbers]
            graph.add_edges_from((at, numbers[name]) for name in names)
        if not no_next(last) and at + 1 < len(blocks):
            graph.add_edge(at, at + 1)
    return graph


def loops_in(graph: networkx.DiGraph, nodes: set[int]) -> Iterator[tuple[set[int], bool]]:
    """Each loop after those inside it, and whether it is innermost.

    A backward jump is not enough, since compilers move rare blocks out of line.
    """
    for loop in networkx.strongly_connected_components(graph.subgraph(nodes)):
        first = min(loop)
        if len(loop) == 1 and not graph.has_edge(first, first):
            continue
        heads = {node for node in loop if set(graph.predecessors(node)) - loop}
        inside = list(loops_in(graph, loop - {min(heads, default=first)}))
        yield from inside
        yield loop, not inside


@dataclass
class Reading:
    private_accesses: int = 0  # anywhere in the kernel
    private_in_loops: int = 0
    # These three are of the inner loop that has most multiply-adds.
    instructions: int = 0
    multiply_adds: int = 0
    unfusable: int = 0


def read(text: str, dialect: Dialect) -> Reading:
    """An inner loop is one that holds no other, or that writes no global memory."""
    graph = flow_graph(text, dialect)

    def count(pattern: str, nodes: set[int]) -> int:
        found = re.compile(pattern).search
        return sum(bool(found(line)) for node in nodes for line in graph.nodes[node]["lines"])

    whole = set(graph)
    inner = [
        loop
        for loop, innermost in loops_in(graph, whole)
        if innermost or not count(dialect.global_store, loop)
    ]
    hottest = max(inner, key=lambda loop: count(dialect.multiply_add, loop), default=set())
    return Reading(
        private_accesses=count(dialect.private, whole),
        private_in_loops=count(dialect.private, set().union(*inner)),
        instructions=count("", hottest),
        multiply_adds=count(dialect.multiply_add, hottest),
        unfusable=count(dialect.unfusable, hottest),
    )
