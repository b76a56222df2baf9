"""From a table and options to a job and its model: checking what was given, and training what was not."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from sqlgen.engines.duckdb import DuckDB
from sqlgen.errors import SpecError, located, suggest
from sqlgen.names import find_column
from sqlgen.sql.types import Schema

from .comparisons import Settings, initial_settings
from .features import MARGINS, splink_weights
from .groups import Groups
from .job import Job
from .labels import LabelSet, check_consistent, read_labels, read_matches, resolve_keys
from .model import Model, ModelSource, fitted_to, open_model
from .options import MatchOptions
from .own_settings import adopted, used_columns
from .records import Layout
from .results import RESULT_COLUMN
from .table import Input, Table, check_keys, inspect_columns, is_constant
from .workspace import Local, Workspace

if TYPE_CHECKING:
    from .teaching import Lesson
    from .training import Fitted

log = logging.getLogger("sqlgen")

_WORD_PARTS_UP_TO = 200_000  # records


def choose_key(options: MatchOptions, model: Model | Settings | None, schema: Schema) -> str:
    saved = model.key if isinstance(model, Model) else model.get("unique_id_column_name") if model else None
    if not (key := options.key or saved):
        hint = f"Name the column that identifies a row with --key. {suggest('id', schema, 'columns')}"
        raise SpecError("matching needs a key", hint=hint)
    return find_column(key, schema)


def _found(names: Sequence[str], schema: Schema) -> list[str]:
    """A name that is no column may be several, between commas."""
    parts = [part for name in names for part in ([name] if name in schema else name.split(","))]
    return [find_column(part, schema) for part in parts]


class Matcher:
    """`local` reads the label files. Training needs the workspace to be local too."""

    def __init__(
        self,
        space: Workspace,
        local: DuckDB,
        data: Input,
        options: MatchOptions,
        model: ModelSource = None,
        aws_profile: str | None = None,
    ) -> None:
        given = open_model(model)
        self.space, self.options = space, options
        with located(data.name):
            self.table = Table(**vars(data), key=choose_key(options, given, data.schema))
            self.given = fitted_to(given, data.schema, self.table.key) if isinstance(given, Model) else None
            self.settings = given if isinstance(given, dict) else None
            self.source = options.source_column and find_column(options.source_column, data.schema)
            self.names = self._compared_names()
        check_keys(space, self.table)
        labels = read_labels(local, options.labels, self.table.key, aws_profile)
        self.labels = resolve_keys(space, self.table, labels, strict=True)
        self.enforced = list(self.labels) if options.enforce_labels else []
        if options.enforced_matches:
            self.enforced += read_matches(local, options.enforced_matches, space, self.table, aws_profile)
        if self.given:
            stored = [LabelSet(each, "the model's labels") for each in self.given.enforced_labels]
            self.enforced += resolve_keys(space, self.table, stored, strict=False)
        check_consistent(self.labels)
        check_consistent(self.enforced)

    def _compared_names(self) -> list[str]:
        options, table = self.options, self.table
        chosen, ignored = (_found(names, table.schema) for names in (options.columns, options.ignore))
        if self.given:
            if chosen or ignored or self.source not in (None, self.given.layout.source_column):
                raise SpecError(
                    "a trained model fixes the columns and the source column",
                    hint="Leave these options out, or train a model with them.",
                )
            return []
        if self.source == table.key:
            raise SpecError(f"{table.key!r} cannot be both the key and the source column")
        results = [name for name in table.schema if RESULT_COLUMN.fullmatch(name)]
        unused = {table.key, self.source, *ignored, *(results if len(results) > 1 and not chosen else ())}
        names = [name for name in dict.fromkeys(chosen or table.schema) if name not in unused]
        if not names:
            raise SpecError("there is no column to compare besides the key")
        return names

    def adopt(self, model: Model) -> None:
        """Carry on with a model that was trained on a sample, and on the labels."""
        layout = replace(model.layout, word_parts=self._affords_word_parts())
        self.given, self.labels = replace(model, layout=layout), []

    def forget_model(self) -> None:
        """Carry on as if the given model's columns and settings had been options, and so train again."""
        model, self.given = self.model, None
        del self.model
        self.names, self.source = [column.name for column in model.layout.columns], model.layout.source_column
        self.options = replace(
            self.options,
            columns=self.names,
            precision_recall=model.precision_recall,
            accuracy_cost=model.accuracy_cost,
        )

    def _affords_word_parts(self) -> bool:
        return self.space.count(self.table.relation) <= _WORD_PARTS_UP_TO

    def _setting(self, name: str) -> float:
        value = getattr(self.options, name)
        return float(getattr(self.given, name, 0.5) if value is None else value)

    def new_job(self, layout: Layout, own_settings: Settings | None = None) -> Job:
        effort = self._setting("accuracy_cost")
        return Job(self.space, self.table, layout, effort, own_settings, self.labels, self.enforced)

    @property
    def local(self) -> Local:
        assert isinstance(self.space, Local)
        return self.space

    @cached_property
    def job(self) -> Job:
        if self.given:
            return self.new_job(self.given.layout, self.given.splink if self.given.own_settings else None)
        if self.settings:
            return self.new_job(self.layout, adopted(self.settings))
        return self.unlabelled[0]

    @cached_property
    def layout(self) -> Layout:
        source = self.source
        if self.settings and self.settings.get("link_type") == "link_only" and not source:
            source = find_column(
                self.settings.get("source_dataset_column_name", "source_dataset"), self.table.schema
            )
        if source and is_constant(self.space, self.table, source):
            log.warning("All records have the same %r, and records of one source never match.", source)
        names = [name for name in self.names if name != source]
        columns = inspect_columns(self.space, self.table, names, keep=bool(self.options.columns))
        log.debug("Comparing %s", ", ".join(f"{column.name} ({column.kind})" for column in columns))
        return Layout(columns, source, self._affords_word_parts())

    @cached_property
    def unlabelled(self) -> tuple[Job, Fitted | None]:
        """What the data alone teaches."""
        from .sources import likely_source
        from .training import fit_unlabelled

        def attempt(layout: Layout) -> tuple[Job, Fitted | None]:
            job = self.new_job(layout)
            pairs, copies = job.pairs, self.space.count(job.records) - self.space.count(job.originals)
            labelled = job.labelled_pairs(self.labels) if self.labels else None
            return job, fit_unlabelled(
                self.local, layout, job.compared, job.population, pairs, copies, labelled
            )

        job, fitted = attempt(self.layout)
        if fitted and not self.settings and not self.source and (source := likely_source(job.layout, fitted)):
            log.info(
                "Duplicates nearly always differ in %r, so it is taken as the source column."
                " To prevent that, ignore the column.",
                source,
            )
            columns = tuple(column for column in job.layout.columns if column.name != source)
            self.space.drop(job.records, job.pairs, job.compared)
            return attempt(replace(job.layout, columns=columns, source_column=source))
        return job, fitted

    def lesson(self, sets: Sequence[LabelSet]) -> Lesson:
        from .teaching import Lesson

        job, fitted = self.unlabelled
        assert fitted
        pairs = self.local.arrays(f"SELECT * FROM {job.labelled_pairs(sets)} ORDER BY l, r")
        return Lesson.of(
            fitted, pairs["l"], pairs["r"], pairs["truth"], pairs["scope"], bool(job.layout.source_column)
        )

    @cached_property
    def model(self) -> Model:
        tuning = {name: self._setting(name) for name in ("precision_recall", "accuracy_cost")}
        return replace(self.given or self._trained(), **tuning)  # type: ignore[arg-type]

    def _trained(self) -> Model:
        from .own_training import complete_settings
        from .teaching import teach

        layout = self.job.layout
        read = [
            self.table.key,
            *filter(None, [layout.source_column]),
            *(column.name for column in layout.columns),
        ]
        model = Model(
            key=self.table.key,
            layout=layout,
            types={name: self.table.schema[name] for name in read},
            splink=initial_settings(layout, term_frequencies=False),
            weights=splink_weights(layout.independent, 0.001),
            taught_by=tuple(each.fingerprint for each in self.labels),
            enforced_labels=tuple(dict(each.labels) for each in self.labels if self.options.enforce_labels),
        )
        if own := self.job.own_settings:
            settings, weights = complete_settings(self.local, self.job, own, lambda: self.unlabelled[1])
            types = {name: self.table.schema[name] for name in (*read, *used_columns(own, self.table.schema))}
            return replace(model, types=types, splink=settings, weights=weights, own_settings=True)
        if not (fitted := self.unlabelled[1]):
            return model
        scorer = teach(fitted.scorer, self.lesson(self.labels)) if self.labels else fitted.scorer
        if self.labels and scorer is fitted.scorer:
            log.info(
                "The labels showed no clear gain over the model that the data gave, so that one is kept."
            )
        return replace(
            model,
            splink=fitted.settings,
            weights={name: round(float(w), 6) for name, w in zip(fitted.names, scorer.weights, strict=True)},
            margins={name: round(float(w), 6) for name, w in zip(MARGINS, scorer.margins, strict=True) if w},
            cautious=scorer.cautious,
            doubtful=scorer.doubtful,
        )

    @cached_property
    def scores(self) -> str:
        return self.job.scores(self.model)

    def groups(self, earlier: str | None = None, scores: str | None = None) -> Groups:
        if self.given and self.labels and not self.options.enforce_labels:
            raise SpecError(
                "labels do not change a trained model",
                hint="Train with them, or enforce them with --enforce-labels.",
            )
        self.warn_if_unsure()
        return self.job.groups(scores or self.scores, self.model.precision_recall, earlier)

    def warn_if_unsure(self) -> None:
        if not self.model.layout.descriptive and not self.model.own_settings:
            log.warning(
                "No column can tell which records are the same, so none match."
                " That takes names, codes or other text: decimal numbers only add evidence."
            )
        elif self.model.cautious:
            log.warning(
                "The data alone gives no sound model, so only near-certain groups are returned."
                " To find the rest, label the sets that `sqlgen match labels` writes, and give --labels."
                " If the table is several sources without duplicates of their own, name the --source-column."
            )
        elif self.model.doubtful:
            log.warning(
                "The model is doubtful: the data does not show how alike two records of one entity are,"
                " so many matches may be missed or wrong."
                " Label the sets that `sqlgen match labels` writes, and give --labels."
            )
