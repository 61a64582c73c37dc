"""Watches a function or a method in such a way that the server cannot tell."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# This is types.MethodType. Importing types here could load the server's own types.py.
Method: "Any" = type(os.environ.copy)


def quietly(action: "Callable[..., object]", *args: object) -> None:
    try:
        action(*args)
    except Exception:  # noqa: S110, BLE001 - nothing that goes wrong here may reach the server
        pass


def stand_in(
    owner: object,
    name: str,
    before: "Callable[..., object] | None" = None,
    after: "Callable[..., object] | None" = None,
) -> None:
    """Calls `before` with the arguments, and `after` with those and the result or the error.

    A wrapping function would bind itself in any class, fail to pickle, and show in tracebacks. This object does not.
    """
    original = getattr(owner, name)

    class StandIn:
        def __call__(self, *args: "Any", **keywords: "Any") -> "Any":
            if before:
                quietly(before, args)
            try:
                result = original(*args, **keywords)
            except BaseException as error:
                if after:
                    quietly(after, args, error)
                error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
                raise
            if after:
                quietly(after, args, result)
            return result

        def __getattribute__(self, attribute: str) -> "Any":
            return getattr(original, attribute)

        def __get__(self, instance: object, _class: object = None) -> "Any":
            is_method = instance is not None and hasattr(original, "__get__")
            return Method(self, instance) if is_method else self

        def __repr__(self) -> str:
            return repr(original)

    setattr(owner, name, StandIn())
    # Pickle looks a built-in up by its name, in the module that defines it.
    home = sys.modules.get(getattr(original, "__module__", ""))
    if getattr(home, name, None) is original:
        setattr(home, name, getattr(owner, name))
