"""Lists devices, tunes and looks up results, through the program."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Protocol, TypeVar

from .errors import InputError
from .handle import FilePath, refresh, settings
from .models.dimensions import Dimension, ends_of
from .program import records_of


@dataclass(frozen=True)
class Device:
    """A device of one OpenCL implementation. `record` has every field of `clsweep devices`."""

    id: str
    name: str
    type: str
    implementation: str
    platform: str
    driver: str
    target: str
    record: Mapping[str, Any] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Result:
    """What runs for one problem on one device. `record` has every field of the program's JSON.

    What was not measured is None. So are `family`, `config` and `match` if a sweep's budget ended
    before the problem was reached. A range has `parts`, each with its own config.
    """

    problem: str
    device: str
    family: str | None
    config: Mapping[str, int] | None
    match: str | None
    range: str | None
    time_us: float | None
    gflops: float | None
    default_time_us: float | None
    parts: tuple["Result", ...] = field(repr=False)
    record: Mapping[str, Any] = field(repr=False, compare=False)

    @property
    def speed_up(self) -> float | None:
        """Over the untuned config, as `tune` measured it."""
        if self.default_time_us is None or self.time_us is None:
            return None
        return self.default_time_us / self.time_us


class HasProblems(Protocol):
    """Such as what clsweep.models.read returns."""

    @property
    def problems(self) -> Iterable[str]: ...


Problems = str | Iterable[str] | HasProblems
Record = TypeVar("Record", Device, Result)


def made_from(kind: type[Record], record: Mapping[str, Any], **known: Any) -> Record:
    values: dict[str, Any] = {member.name: record.get(member.name) for member in fields(kind)}
    return kind(**values | known | {"record": record})


def result_from(record: Mapping[str, Any]) -> Result:
    parts = (result_from({"device": record["device"], **part}) for part in record.get("parts", ()))
    return made_from(Result, record, parts=tuple(parts))


def option_words(**options: object) -> list[str]:
    return [
        f"--{name}={value.id if isinstance(value, Device) else value}"
        for name, value in options.items()
        if value is not None
    ]


def devices() -> list[Device]:
    """Every device of every OpenCL implementation. With none, the error says how to get one."""
    return [made_from(Device, record) for record in records_of("devices", [], echo=False)]


def words_for(
    problems: Problems,
    workload: FilePath | None,
    dims: Mapping[str, Dimension] | None,
    device: Device | str | None,
) -> list[str]:
    """Of a command that reads the database."""
    if settings.get("database") == "":
        raise InputError("configure has turned the database off")
    given = getattr(problems, "problems", problems)
    texts = [given] if isinstance(given, str) else list(given)  # type: ignore[arg-type]
    if not texts and workload is None:
        raise InputError("there is no problem, and no workload")
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"a problem is a str, not {type(text).__name__}")
        if text.startswith("-"):
            raise InputError(f"'{text}' is no problem; one starts with gemm or conv")
    path = None if workload is None else os.fspath(workload)
    words = option_words(workload=path, device=device)
    for name, value in (dims or {}).items():
        least, most = ends_of(name, value)
        words.append(f"--dim={name}={least}" + f"..{most}" * (least < most))
    return words + texts


def tune(
    problems: Problems = (),
    budget: str | float = "60s",
    *,
    workload: FilePath | None = None,
    dims: Mapping[str, Dimension] | None = None,
    device: Device | str | None = None,
    evals: int | None = None,
    options: Sequence[str] = (),
    progress: bool = True,
) -> list[Result]:
    """Searches for the fastest configs and stores them. Later calls and layers then use them.

    Problems are in the notation, such as "gemm m=1..512 n=768 k=768 tb=1". `workload` adds those of
    a file, a model or a built-in workload, whose dimensions `dims` sets. The budget is for them
    all: seconds, or a text such as "2m". `options` are further words for `clsweep tune`. Ctrl-C
    stops the sweep, keeps what it has found and raises KeyboardInterrupt.
    """
    words = words_for(problems, workload, dims, device)
    time = budget if isinstance(budget, str) else f"{budget:f}s"
    words += [*option_words(budget=time, evals=evals), *options]
    try:
        return [result_from(record) for record in records_of("tune", words, echo=progress)]
    finally:
        refresh()  # A sweep that fails or is stopped has stored what it found.


def precompile(
    problems: Problems = (),
    *,
    workload: FilePath | None = None,
    dims: Mapping[str, Dimension] | None = None,
    device: Device | str | None = None,
) -> None:
    """Builds the programs of these problems into the cache, so that no later call compiles them.

    The arguments are as in `tune`. The builds run in other processes, and hold up no thread here.
    """
    records_of("precompile", words_for(problems, workload, dims, device), echo=False)


def best(problem: str, *, device: Device | str | None = None) -> Result:
    """The config that would run, tuned or not. It runs no kernel."""
    records = records_of("best", words_for([problem], None, None, device), echo=False)
    if len(records) != 1:
        raise InputError(f"best takes one problem on one device, but these give {len(records)}")
    return result_from(records[0])
