"""Published versions: numbered files beside the recipe, each in the shape of DataBrew's describe-recipe."""

import json
import os
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from ..documents import load_data
from ..errors import DataError, SpecError
from .loader import FORMAT, FORMAT_KEY, parse_recipe
from .model import Recipe


@dataclass(frozen=True)
class Version:
    number: int
    description: str
    published: str  # in UTC, as ISO 8601
    recipe: Recipe


@dataclass(frozen=True)
class Shelf:
    """The versions of one recipe."""

    folder: Path

    @classmethod
    def beside(cls, recipe: Path, name: str | None) -> Shelf:
        parts = [recipe.stem, *([re.sub(r"[^\w-]", "_", name)] if name else []), "versions"]
        return cls(recipe.parent / ".".join(parts))

    def numbers(self) -> list[int]:
        stems = (file.stem for file in self.folder.glob("*.json"))
        return sorted(int(stem) for stem in stems if re.fullmatch(r"[1-9][0-9]*", stem))

    def read(self, wanted: int | str) -> Version:
        """`wanted` is a number, DataBrew's spelling of it (2.0), or `latest`."""
        numbers, text = self.numbers(), str(wanted).lower().removesuffix(".0")
        if not numbers:
            raise SpecError(
                "no version is published", where=str(self.folder), hint="Run `sqlgen recipe publish` first."
            )
        if text in ("latest", "latest_published"):
            text = str(numbers[-1])
        if text not in map(str, numbers):
            listed = ", ".join(map(str, numbers))
            raise SpecError(
                f"there is no version {wanted}", where=str(self.folder), hint=f"There are: {listed}."
            )
        path = self.folder / f"{text}.json"
        document = load_data(path)
        recipe = parse_recipe(document, str(path))
        if not isinstance(document, dict) or document.get("StepsSha256") != _digest(recipe):
            raise SpecError(
                "this version was edited after it was published",
                where=str(path),
                hint="Restore the file, and publish the change as a new version.",
            )
        return Version(
            int(text), str(document.get("Description", "")), str(document.get("PublishedDate", "")), recipe
        )

    def text_of(self, number: int, recipe: Recipe, description: str, published: datetime) -> str:
        document = {
            FORMAT_KEY: FORMAT,
            "Name": self.folder.stem,
            "RecipeVersion": f"{number}.0",
            "Description": description,
            "PublishedDate": published.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "StepsSha256": _digest(recipe),
            "Steps": [step.to_plain() for step in recipe.steps],
        }
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"

    def add(self, recipe: Recipe, description: str) -> Version:
        try:
            self.folder.mkdir(exist_ok=True)
            while True:
                number = max(self.numbers(), default=0) + 1
                text = self.text_of(number, recipe, description, datetime.now(UTC))
                if _create(self.folder / f"{number}.json", text):
                    return self.read(number)
        except OSError as error:
            raise DataError(f"cannot write: {error.strerror}", where=str(self.folder)) from None


def _create(path: Path, text: str) -> bool:
    """Whole, read-only, and never over a file that someone else has just published."""
    with NamedTemporaryFile(dir=path.parent, prefix=".sqlgen-") as file:
        file.write(text.encode(errors="backslashreplace"))
        file.flush()
        try:
            os.link(file.name, path)
        except FileExistsError:
            return False
    path.chmod(0o444)
    return True


def _digest(recipe: Recipe) -> str:
    return sha256(json.dumps([step.to_plain() for step in recipe.steps], sort_keys=True).encode()).hexdigest()
