"""The library's handle, which holds configs and built programs, and its settings."""

import os
import threading
import weakref
from ctypes import c_void_p, sizeof
from functools import cache
from typing import Protocol

from .errors import InputError
from .library import Options, check, functions

FilePath = str | os.PathLike[str]
# The fields of clsweep_options that the program must share, since it tunes for the library.
VARIABLES = {
    "token": "CLSWEEP_TOKEN",
    "database": "CLSWEEP_DB",
    "cache": "CLSWEEP_CACHE",
    "cache_limit_bytes": "CLSWEEP_CACHE_LIMIT",
}
# The fields that `configure` has set.
settings: dict[str, str | int] = {}


class Handle:
    def __init__(self) -> None:
        self.pointer, options, library = c_void_p(), Options(), functions()
        self._destroy = library.clsweep_destroy
        check(library.clsweep_options_init_sized(options, sizeof(options)))
        for name, value in settings.items():
            setattr(options, name, os.fsencode(value) if isinstance(value, str) else value)
        check(library.clsweep_create(options, self.pointer))

    def __del__(self) -> None:
        if self.pointer:
            self._destroy(self.pointer)


current_handle = cache(Handle)


class Refreshable(Protocol):
    def refresh(self) -> None: ...


class Dependants:
    """All that holds on to the handle or to its configs."""

    def __init__(self) -> None:
        self._members: weakref.WeakSet[Refreshable] = weakref.WeakSet()
        self._lock = threading.Lock()

    def add(self, member: Refreshable) -> None:
        with self._lock:
            self._members.add(member)

    def refresh(self) -> None:
        with self._lock:
            members = list(self._members)
        for member in members:
            member.refresh()


dependants = Dependants()


def refresh() -> None:
    """Has calls and layers take the best configs that are known now. `tune` does this itself."""
    current_handle.cache_clear()  # A handle reads the database only once for each problem.
    dependants.refresh()


def milliseconds(name: str, seconds: float) -> int:
    if not 0 <= 1e3 * seconds < 2**31:
        raise InputError(f"{name} is {seconds}, but takes seconds, from 0 up to 24 days")
    return round(1e3 * seconds)


def configure(
    *,
    database: FilePath | None = None,
    cache: FilePath | None = None,
    cache_limit: int | None = None,
    record: FilePath | None = None,
    server: str | None = None,
    token: str | None = None,
    server_timeout: float | None = None,
    build_in_background: bool = False,
    verbose: bool | None = None,
) -> None:
    """Overrides the library's variables, such as CLSWEEP_DB, for all later calls and all layers.

    It replaces what an earlier call has set, so None goes back to the variable. "" turns a source
    off. `cache_limit` is in bytes, and `server_timeout` in seconds.
    """
    texts = {"database": database, "cache": cache, "record": record}
    texts |= {"server": server, "token": token}
    chosen: dict[str, str | int] = {"build_in_background": bool(build_in_background)}
    for name, given in texts.items():
        if given is not None:
            chosen[name] = text = os.fsdecode(given)
            if "\0" in text:
                raise InputError(f"{name} has a null character")
    if cache_limit is not None:
        if not (isinstance(cache_limit, int) and 0 < cache_limit < 2**63):
            raise InputError(f"cache_limit is {cache_limit!r}, but takes a positive count of bytes")
        chosen["cache_limit_bytes"] = cache_limit
    if server_timeout is not None:
        chosen["server_timeout_ms"] = milliseconds("server_timeout", server_timeout)
    if verbose is not None:
        chosen["verbose"] = bool(verbose)
    settings.clear()
    settings.update(chosen)
    refresh()


def settings_as_variables() -> dict[str, str]:
    return {VARIABLES[name]: str(value) for name, value in settings.items() if name in VARIABLES}


def wait_for_server(timeout: float = 10.0) -> None:
    """Reports untuned problems to the daemon, and waits until its configs have arrived.

    Calls and layers then use those. It raises TimeoutError if that takes over `timeout` seconds.
    With no daemon it does not wait.
    """
    handle = current_handle()
    check(functions().clsweep_wait_for_server(handle.pointer, milliseconds("timeout", timeout)))
    dependants.refresh()
