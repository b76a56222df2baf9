"""`sqlgen.import_databrew`: a DataBrew account as a project."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from ..errors import Problem, SpecError
from ..io.atomic import write_file
from ..names import claim_name, table_name
from ..profiling.config import load_profile_config
from ..project.stage import PROJECT_FILE
from ..recipes.loader import parse_recipe
from ..recipes.second_inputs import second_input_names
from ..recipes.validation import check_without_data
from ..recipes.versions import Shelf
from ..rules.loader import load_ruleset
from ..sql.athena_rules import check_table_name
from ..sql.quoting import TableName
from ..wording import counted
from .account import WORKING, Account, Document, read_account
from .locations import Source, outputs_of, source_of


@dataclass
class Imported:
    kind: str  # recipe, ruleset, recipe job or profile job
    name: str
    path: Path  # within the project
    obstacles: list[str] = field(default_factory=list)  # why it does not run
    notes: list[str] = field(default_factory=list)


def import_databrew(
    folder: str | os.PathLike[str] = ".",
    *,
    db: str = "databrew",
    region: str | None = None,
    aws_profile: str | None = None,
) -> list[Imported]:
    """Write the account's recipes, rulesets and jobs into `folder`. No file that differs is overwritten."""
    check_table_name(TableName(db, "view"))
    account = read_account(aws_profile, region)
    if not (account.recipes or account.jobs or account.rulesets):
        raise SpecError(
            f"DataBrew has no recipes, jobs or rulesets in {account.region}",
            hint="Choose another with --region or --profile.",
        )
    draft = _Draft(account, db)
    items = [
        *map(draft.add_recipe, account.recipes),
        *map(draft.add_ruleset, account.rulesets),
        *map(draft.add_job, account.jobs),
    ]
    _write(Path(folder), {**draft.files, Path(PROJECT_FILE): draft.project_file()})
    return items


@dataclass
class _Job:
    """What one job needs: its files by their endings, and its settings in each stage."""

    main: Source
    documents: dict[str, Any] = field(default_factory=dict)
    others: dict[str, Source] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)

    def local_settings(self) -> dict[str, Any]:
        others = {name: source.location for name, source in self.others.items()}
        optional = {"with": others, "output": self.outputs}
        return {"source": self.main.location, **self.main.options, **{k: v for k, v in optional.items() if v}}

    def remote_settings(self) -> dict[str, Any]:
        """Data in files has no table yet, so it goes by the stage's pattern."""
        others = {
            name: source.table or f"{{db}}_raw.{_sql_name(name)}" for name, source in self.others.items()
        }
        return {key: value for key, value in {"source": self.main.table, "with": others}.items() if value}


class _Draft:
    def __init__(self, account: Account, db: str) -> None:
        self.account, self.db = account, db
        self.files: dict[Path, str] = {}
        self.views: dict[str, list[str]] = {"dev": [], "prod": []}  # lines of sqlgen.yaml
        self._taken: dict[str, set[str]] = {"recipes": set(), "rulesets": set(), "views": set()}

    def add_recipe(self, name: str) -> Imported:
        versions, path = self.account.recipes[name], self._free_path("recipes", name)
        self.files[path] = _json(_recipe(versions[WORKING]))
        item = Imported("recipe", name, path, _recipe_obstacles(versions[WORKING]))
        shelf = Shelf.beside(path, None)
        for version, published in versions.items():
            if version != WORKING:
                number = int(float(version))
                try:
                    recipe = parse_recipe(_recipe(published), f"version {version}")
                    moment = published.get("PublishedDate", datetime.fromtimestamp(0, UTC))
                    text = shelf.text_of(number, recipe, published.get("Description", ""), moment)
                except SpecError as error:
                    item.notes += [f"{problem.where}: {problem.message}" for problem in error.problems]
                    text = _json(_recipe(published))
                self.files[shelf.folder / f"{number}.json"] = text
        if count := len(versions) - 1:
            item.notes.append(f"{counted(count, 'published version')} in {shelf.folder}")
        return item

    def add_ruleset(self, name: str) -> Imported:
        document, path = _ruleset(self.account.rulesets[name]), self._free_path("rulesets", name)
        self.files[path] = _json(document)
        return Imported("ruleset", name, path, _obstacles(lambda: load_ruleset(document)))

    def add_job(self, written: Document) -> Imported:
        """As a view. One that cannot run as it did is set aside, so that the rest of the project runs."""
        view = claim_name(_sql_name(written["Name"]), self._taken["views"])
        job = _Job(source_of(self.account, written.get("DatasetName", "")))
        item = Imported(f"{written['Type'].lower()} job", written["Name"], Path(), list(job.main.obstacles))
        if written["Type"] == "PROFILE":
            self._fill_profile_job(written, job, item)
        else:
            self._fill_recipe_job(written, job, item)
            job.outputs, item.notes = outputs_of(written, view)
            item.notes += [f"`sqlgen run` writes {output}" for output in job.outputs]
        folder = Path("pending" if item.obstacles else "config", self.db)
        paths = {
            folder / f"{view}.{ending}.json": _json(content) for ending, content in job.documents.items()
        }
        self.files |= paths
        item.path = next(iter(paths), folder)
        for stage, settings in (("dev", job.local_settings()), ("prod", job.remote_settings())):
            if settings:
                entry = yaml.safe_dump({f"{self.db}.{view}": settings}, sort_keys=False, width=1000)
                self.views[stage] += [f"# {line}" if item.obstacles else line for line in entry.splitlines()]
        return item

    def _fill_recipe_job(self, written: Document, job: _Job, item: Imported) -> None:
        reference = written.get("RecipeReference", {})
        versions = self.account.recipes.get(reference.get("Name", ""), {})
        wanted = reference.get("RecipeVersion") or "LATEST_PUBLISHED"
        if wanted == "LATEST_PUBLISHED":
            wanted = max(versions.keys() - {WORKING}, key=float, default=WORKING)
        elif not wanted.endswith(".0"):  # the working version also goes by a number, such as 1.1
            wanted = WORKING
        if wanted not in versions:
            item.obstacles.append(f"the recipe {reference.get('Name')!r} has no version {wanted}")
            return
        job.documents["recipe"] = _recipe(versions[wanted])
        item.obstacles += _recipe_obstacles(versions[wanted])

        def find_second_inputs() -> None:
            for name in second_input_names(parse_recipe(job.documents["recipe"])):
                other = job.others[name] = source_of(self.account, name)
                item.obstacles += other.obstacles
                if other.options.get("header") is False or other.options.get("sheet", 0) != 0:
                    item.obstacles.append(
                        f"the second data set {name!r} needs reading options: make it a view"
                    )

        item.obstacles += [found for found in _obstacles(find_second_inputs) if found not in item.obstacles]

    def _fill_profile_job(self, written: Document, job: _Job, item: Imported) -> None:
        sample = written.get("JobSample") or {"Mode": "CUSTOM_ROWS", "Size": 20_000}  # DataBrew's default
        config = {"Name": written["Name"], **written.get("ProfileConfiguration", {}), "JobSample": sample}
        job.documents["profile"] = config
        item.obstacles += _obstacles(lambda: load_profile_config(config))
        names = [
            given["RulesetArn"].partition("/")[2] for given in written.get("ValidationConfigurations", ())
        ]
        item.notes += [f"its ruleset {n!r} no longer exists" for n in names if n not in self.account.rulesets]
        if rulesets := [
            _ruleset(self.account.rulesets[name]) for name in names if name in self.account.rulesets
        ]:
            job.documents["rules"] = rulesets if len(rulesets) > 1 else rulesets[0]
            item.obstacles += _obstacles(lambda: load_ruleset(rulesets))

    def project_file(self) -> str:
        stages = {
            "dev": ["engine: duckdb", "database: build/dev.duckdb"],
            "prod": [
                "engine: athena",
                f"region: {self.account.region}",
                "workgroup: primary",
                'source: "{db}_raw.{view}"',
            ],
        }
        lines = [
            "# Imported from AWS Glue DataBrew. A view that is commented out has its files in pending/.",
            "stages:",
        ]
        for stage, settings in stages.items():
            views = ["views:", *(f"  {line}" for line in self.views[stage])] if self.views[stage] else []
            lines += [f"  {stage}:", *(f"    {line}" for line in settings + views)]
        return "\n".join(lines) + "\n"

    def _free_path(self, folder: str, name: str) -> Path:
        stem = re.sub(r"[^\w-]+", "_", name)[:100]
        return Path(folder, f"{claim_name(stem, self._taken[folder])}.json")


def _write(root: Path, files: Mapping[Path, str]) -> None:
    contents = {root / path: text.encode() for path, text in files.items()}
    if different := [path for path, data in contents.items() if path.exists() and path.read_bytes() != data]:
        hint = "Import into a new folder, and compare the two."
        raise SpecError(
            Problem("this file differs, and is not overwritten", str(p), hint) for p in different[:10]
        )
    for path, data in contents.items():
        if not path.exists():
            write_file(path, data)


def _recipe(described: Document) -> Document:
    return _only(described, ("Name", "Description", "Steps"))


def _ruleset(described: Document) -> Document:
    return _only(described, ("Name", "Description", "Rules"))


def _only(document: Document, keys: Iterable[str]) -> Document:
    """Leaves out who made it, and the account that it was in."""
    return {key: document[key] for key in keys if key in document}


def _recipe_obstacles(described: Document) -> list[str]:
    return _obstacles(lambda: check_without_data(parse_recipe(_recipe(described), described["Name"])))


def _obstacles(check: Callable[[], object]) -> list[str]:
    try:
        check()
    except SpecError as error:
        return [f"{problem.where}: {problem.message}".removeprefix(": ") for problem in error.problems]
    return []


def _sql_name(name: str) -> str:
    return table_name(name) or "job"


def _json(document: object) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
