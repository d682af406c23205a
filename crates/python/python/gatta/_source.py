"""What programs, games and policies are loaded from."""

import os
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from . import _native

Path = str | os.PathLike[str]
Functions = Mapping[str, Callable[..., Any]]


@dataclass(frozen=True)
class Text:
    """Rules that are in no file, and the name that errors give them."""

    text: str
    name: str


class _Host:
    """A function that rules call.

    Rust holds it only weakly. The garbage collector cannot see into Rust, so it would never free an
    object that has an engine and gives that engine its own methods.
    """

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise TypeError(f"`{name}` must be a function, but it is {function!r}")
        self.function = function

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


class Source:
    """A file, a bundled name or a text, with its settings. It must outlive what it loads."""

    def __init__(
        self,
        origin: Path | Text,
        params: Mapping[str, Any] | None,
        limits: Mapping[str, int] | None = None,
        functions: Functions | None = None,
        actions: Functions | None = None,
    ) -> None:
        self.origin = origin
        self.name = _name_of(origin)
        # With `origin`, what it takes to load the rules again, as unpickling does.
        given = {"params": params, "limits": limits, "functions": functions, "actions": actions}
        self.options: dict[str, Any] = {name: dict(value) for name, value in given.items() if value}
        self._hosts: list[_Host] = []
        self.native = _native.Source(
            self.name,
            origin.text if isinstance(origin, Text) else None,
            [(name, _native.write_literal(value)) for name, value in (params or {}).items()],
            dict(limits or {}),
            self._weak(functions),
            self._weak(actions),
        )

    def _weak(self, functions: Functions | None) -> dict[str, Callable[..., Any]]:
        proxies: dict[str, Callable[..., Any]] = {}
        for name, function in (functions or {}).items():
            self._hosts.append(_Host(name, function))
            proxies[name] = weakref.proxy(self._hosts[-1])
        return proxies


def _name_of(origin: Path | Text) -> str:
    if isinstance(origin, str):
        if "\n" in origin or (" " in origin and "{" in origin and not origin.endswith(".rules")):
            raise ValueError("this takes a file or a name; for the rules themselves, use from_text")
        return origin
    name = origin.name if isinstance(origin, Text) else os.fsdecode(origin)
    # Without a slash or the extension, it would be taken for a bundled name.
    if name.endswith(".rules") or "/" in name:
        return name
    return name.replace(os.sep, "/") if os.sep in name else f"./{name}"
