"""What a DataBrew account holds in one region. It is only read."""

from dataclasses import dataclass, field
from typing import Any

from .. import aws
from ..errors import DataError

Document = dict[str, Any]

WORKING = "LATEST_WORKING"


@dataclass
class Account:
    region: str
    recipes: dict[str, dict[str, Document]]  # by name, then by version: WORKING, "1.0", ...
    datasets: dict[str, Document]
    jobs: list[Document]  # each with its DatasetName, and a recipe job with its RecipeReference
    rulesets: dict[str, Document]
    tables: dict[str, Document | str] = field(default_factory=dict)  # by data set: Glue's table, or why not


def read_account(profile: str | None, region: str | None) -> Account:
    retries = {"mode": "standard", "total_max_attempts": 10}
    brew = aws.client("databrew", profile, region, retries=retries)

    def listed(kind: str, key: str, **filters: str) -> list[Document]:
        pages = brew.get_paginator(f"list_{kind}").paginate(**filters)
        return sorted((item for page in pages for item in page[key]), key=lambda item: item["Name"])

    def versions(working: Document) -> dict[str, Document]:
        published = listed("recipe_versions", "Recipes", Name=working["Name"])
        found = {WORKING: working, **{version["RecipeVersion"]: version for version in published}}
        return {
            number: recipe
            if "Steps" in recipe
            else brew.describe_recipe(Name=recipe["Name"], RecipeVersion=number)
            for number, recipe in found.items()
            if number == WORKING or number.endswith(".0")
        }

    def completed(job: Document) -> Document:
        if job.get("Type") == "PROFILE":  # the list leaves out its configuration
            return {**job, **brew.describe_job(Name=job["Name"])}
        if job.get("ProjectName") and not (job.get("DatasetName") and job.get("RecipeReference")):
            project = brew.describe_project(Name=job["ProjectName"])
            reference = {"Name": project["RecipeName"], "RecipeVersion": WORKING}
            return {"DatasetName": project["DatasetName"], "RecipeReference": reference, **job}
        return job

    with aws.aws_errors(f"DataBrew in {brew.meta.region_name}"):
        account = Account(
            brew.meta.region_name,
            {
                recipe["Name"]: versions(recipe)
                for recipe in listed("recipes", "Recipes", RecipeVersion=WORKING)
            },
            {dataset["Name"]: dataset for dataset in listed("datasets", "Datasets")},
            [completed(job) for job in listed("jobs", "Jobs")],
            {
                rules["Name"]: brew.describe_ruleset(Name=rules["Name"])
                for rules in listed("rulesets", "Rulesets")
            },
        )
    inputs = {
        name: data["Input"].get("DataCatalogInputDefinition") for name, data in account.datasets.items()
    }
    if in_catalog := {name: table for name, table in inputs.items() if table}:
        glue = aws.client("glue", profile, account.region, retries=retries)
        account.tables = {name: _glue_table(glue, table) for name, table in in_catalog.items()}
    return account


def _glue_table(glue: Any, table: Document) -> Document | str:
    catalog = {"CatalogId": table["CatalogId"]} if table.get("CatalogId") else {}
    try:
        with aws.aws_errors():
            reply = glue.get_table(DatabaseName=table["DatabaseName"], Name=table["TableName"], **catalog)
        return dict(reply["Table"])
    except DataError as error:
        return error.problems[0].message
