"""Options that several commands take together, declared once. Typer reads them from a function's signature."""

from collections.abc import Callable, Iterable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any

Command = Callable[..., None]


def option_group(
    name: str, build: Callable[..., object], options: Iterable[Parameter] = (), *, last: bool = False
) -> Callable[[Command], Command]:
    """Replace a command's parameter `name` with options, by default the parameters of `build`.

    The command receives what `build` makes of them. In its help they stand where `name` does, or `last`.
    """
    added = list(options or signature(build).parameters.values())

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**arguments: Any) -> None:
            group = build(**{option.name: arguments.pop(option.name) for option in added})
            command(**{name: group}, **arguments)

        own = dict(signature(command).parameters)
        place = len(own) if last else list(own).index(name)
        del own[name]
        parameters = list(own.values())
        parameters[place:place] = added
        keywords = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in parameters]
        wrapper.__signature__ = Signature(keywords)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}
        return wrapper

    return decorate
