"""How the steps of two recipes differ."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from .model import Recipe, RecipeStep


def differences(old: Recipe, new: Recipe) -> Iterator[str]:
    """Lines for the steps removed (-), added (+) and changed (~). The spelling of the files plays no part."""

    def whole(step: RecipeStep) -> str:
        return _line("", 0, step)

    def operation(step: RecipeStep) -> str:
        return step.operation

    def align(
        key: Callable[[RecipeStep], str], were: range, are: range
    ) -> Iterator[tuple[bool, range, range]]:
        before, after = [key(old.steps[index]) for index in were], [key(new.steps[index]) for index in are]
        for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after, False).get_opcodes():
            yield tag == "equal", were[start:end], are[new_start:new_end]

    for is_same, were, are in align(whole, range(len(old.steps)), range(len(new.steps))):
        for is_edited, gone, come in () if is_same else align(operation, were, are):
            if is_edited:
                for was, now in zip(gone, come, strict=True):
                    moved = f" (was step {was + 1})" if was != now else ""
                    yield f"~ step {now + 1} {new.steps[now].operation}{moved}"
                    yield from _edits(_settings(old.steps[was]), _settings(new.steps[now]))
            else:
                yield from (_line("-", index, old.steps[index]) for index in gone)
                yield from (_line("+", index, new.steps[index]) for index in come)


def _edits(before: dict[str, str], after: dict[str, str]) -> Iterator[str]:
    for key in before | after:
        if before.get(key) != after.get(key):
            yield f"    {key}: {before.get(key, '(not set)')} -> {after.get(key, '(not set)')}"


def _settings(step: RecipeStep) -> dict[str, str]:
    settings = {key: repr(text) for key, text in sorted(step.parameters.items())}
    if step.conditions:
        settings["where"] = " and ".join(
            f"{test.column!r} {test.name}" + ("" if test.value is None else f" {test.value!r}")
            for test in step.conditions
        )
    return settings


def _line(sign: str, index: int, step: RecipeStep) -> str:
    settings = ", ".join(f"{key}: {text}" for key, text in _settings(step).items())
    return f"{sign} step {index + 1} {step.operation} {settings}".rstrip()
