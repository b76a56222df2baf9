"""One piece of matching from start to end, as the commands, the API and projects share it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from sqlgen.engines.base import Engine
from sqlgen.engines.duckdb import DuckDB
from sqlgen.errors import SpecError, SqlgenError
from sqlgen.io.atomic import Location, refuse_overwriting
from sqlgen.io.dataset import Dataset
from sqlgen.io.formats import split_ending
from sqlgen.io.options import GUESS, ReadOptions
from sqlgen.io.reader import Source, read
from sqlgen.sql.quoting import TableName
from sqlgen.wording import counted

from .batches import combine, earlier_groups, highest_id, note_highest_id, reopened
from .groups import Groups
from .labels import has_labels
from .matcher import Matcher
from .model import Model, ModelSource, open_model
from .options import KEEP_CHOICES, Keep, MatchOptions
from .results import log_summary, result_select
from .table import Input, Table, check_keys, local_input
from .workspace import Local, Workspace

if TYPE_CHECKING:
    from sqlgen.sql.relation import Relation

log = logging.getLogger("sqlgen")


class Session:
    """Works in `stage`, where a source is the name of a table, or else on files."""

    def __init__(
        self,
        options: MatchOptions,
        model: ModelSource,
        reading: ReadOptions = GUESS,
        *,
        stage: Engine | None = None,
        memory_limit: str | None = None,
    ) -> None:
        self.reading, self.options, self.stage = reading, options, stage
        self.model = open_model(model, reading.aws_profile)
        named = [*options.labels, options.enforced_matches, None if self.model is model else model]
        self.files = [str(file) for file in named if file]  # that an output must not replace
        self._cleanup = ExitStack()
        self.engine: DuckDB
        if isinstance(stage, DuckDB):
            self.engine = stage
            self.local = self._cleanup.enter_context(Local(stage))
        else:
            self.engine = self._cleanup.enter_context(DuckDB(memory_limit=memory_limit))
            self.local = Local(self.engine)
        self.space: Workspace = self.local
        if stage and stage is not self.engine:
            from sqlgen.engines.remote import RemoteEngine

            from .remote import Remote

            assert isinstance(stage, RemoteEngine)
            self.space = self._cleanup.enter_context(Remote(stage))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def open(self, source: Source | TableName) -> Input:
        if not self.stage:
            data = read(self.engine, source, self.reading, infer_types=False)  # type: ignore[arg-type]
            self.files += data.files
            return local_input(self.local, data)
        table = source if isinstance(source, TableName) else TableName.parse(str(source))
        if (schema := self.stage.describe(table)) is None:
            raise SpecError(f"there is no table {table} in this stage", hint="Check the name and the stage.")
        if self.space is self.local:
            return local_input(self.local, Dataset(table.sql, schema, files=(str(table),)))
        return Input(table.sql, schema, str(table))

    def matcher(self, data: Input) -> Matcher:
        profile, options = self.reading.aws_profile, self.options
        matcher = Matcher(self.space, self.engine, data, options, self.model, profile)
        if self.space is not self.local and not matcher.given:
            from .remote import training_sample

            sample = training_sample(matcher, self.local)
            log.info("Training on %s.", counted(self.local.count(sample.relation), "record"))
            # The sample lacks the ignored columns, unless Splink settings may read them.
            ignore = options.ignore if matcher.settings else ()
            teaching = replace(options, enforced_matches=None, ignore=ignore)
            matcher.adopt(Matcher(self.local, self.engine, sample, teaching, self.model, profile).model)
        return matcher

    def local_matcher(self, data: Input) -> Matcher:
        if self.space is not self.local:
            raise SpecError(
                "labelling, evaluating and explaining run on this machine only",
                hint="Export the table with `sqlgen query`, and give that file.",
            )
        return self.matcher(data)

    def check_output(self, out: Location | None, *inputs: Location, partition_by: Sequence[str] = ()) -> None:
        """Refuse a wrong destination before the work starts."""
        from sqlgen.io.writer import check_destination

        if out is None or out == "-":
            return
        if self.stage:
            from sqlgen.stages.landing import check_landing

            refuse_overwriting(out, self.files)
            check_landing(self.stage, out, partition_by)
        else:
            check_destination(out, partition_by=partition_by, inputs=[*inputs, *self.files])

    def relation(self, select: str) -> Relation:
        """One of this session's SELECTs, for landing in the stage."""
        from sqlgen.sql.relation import Relation

        columns = dict(self.space.engine.query(f"SELECT * FROM ({select}) LIMIT 0").columns)
        return Relation.scan(
            f"({select}) AS t", columns, ["row_number() OVER ()"] * (self.space is self.local)
        )

    def run(self, source: Source, keep: Keep) -> tuple[str, Model]:
        """The SELECT of the result, and the model behind it."""
        _check_keep(keep)
        matcher = self.matcher(self.open(source))
        return self._finish(matcher, matcher.groups(), keep), matcher.model

    def rebuild(self, source: TableName, target: TableName, keep: Keep) -> None:
        """Match everything anew into the table `target`, under the ids that it has, if it exists."""
        matcher, earlier, highest = self.matcher(self.open(source)), None, 0
        if (schema := self.space.engine.describe(target)) and matcher.table.key in schema:
            past = Table(target.sql, schema, str(target), key=matcher.table.key)
            check_keys(self.space, past)
            earlier = earlier_groups(self.space, past)
            if self.space is self.local:
                highest = highest_id(self.space, target, earlier)
                earlier = f"(SELECT * FROM {earlier} UNION ALL BY NAME SELECT {highest} AS previous)"
        self.space.store(target, self._finish(matcher, matcher.groups(earlier), keep))
        if highest:
            note_highest_id(self.space, target, highest)

    def train(self, source: Source) -> Model:
        if isinstance(self.model, Model):
            raise SpecError(
                "the settings are a trained model already", hint="Give the JSON that Splink saves."
            )
        matcher = self.matcher(self.open(source))
        matcher.warn_if_unsure()
        return matcher.model

    def incremental(self, existing: Source, new: Source, keep: Keep) -> tuple[str, str]:
        """The SELECTs of the result and of the merges."""
        _check_keep(keep)
        if not isinstance(self.model, Model):
            raise SpecError(
                "incremental matching needs a trained model", hint="`sqlgen match train` writes one."
            )
        combined, earlier = combine(self.space, self.open(existing), self.open(new), self.model, self.options)
        matcher = self.matcher(combined)
        matcher.table = reopened(self.space, matcher.table, earlier, matcher.enforced)
        groups = matcher.groups(earlier)
        return self._finish(matcher, groups, keep), f"SELECT * FROM {groups.merges} ORDER BY retired_id"

    def _finish(self, matcher: Matcher, groups: Groups, keep: Keep) -> str:
        log_summary(self.space, groups)
        return result_select(self.space, matcher.table, groups, keep)

    def labelling_sets(self, source: Source, count: int, out: Location | None, as_csv: bool) -> str:
        """The SELECT of the sets to label."""
        from .labelling_sets import choose_sets, sets_table

        if count < 1:
            raise SpecError(f"the number of sets is at least 1, not {count}")
        data = self.open(source)
        if out is not None:
            self._refuse_replacing_labels(out)
            as_csv = split_ending(str(out))[0] not in (".xlsx", ".parquet", ".json", ".jsonl", ".ndjson")
        matcher = self.local_matcher(data)
        self.engine.connection.register(
            "sqlgen_sets", sets_table(matcher, choose_sets(matcher, count), as_csv)
        )
        return "SELECT * FROM sqlgen_sets"

    def _refuse_replacing_labels(self, out: Location) -> None:
        labelled = False
        with suppress(SqlgenError):
            labelled = has_labels(self.engine, out, self.reading.aws_profile)
        if labelled:
            raise SpecError(
                "the file holds labels, which would be lost",
                where=str(out),
                hint="Write the new sets to another file, and pass this one with --labels.",
            )

    def for_evaluation(self, source: Source) -> Matcher:
        """A model that was trained on all the labels is trained again, so that some can be withheld."""
        if not self.options.labels:
            raise SpecError("evaluating needs labels", hint="Name a label file with --labels.")
        matcher = self.local_matcher(self.open(source))
        model = matcher.given
        if (
            model
            and not model.own_settings
            and all(each.fingerprint in model.taught_by for each in matcher.labels)
        ):
            matcher.forget_model()
        return matcher


@contextmanager
def open_session(
    options: MatchOptions,
    model: ModelSource,
    reading: ReadOptions,
    stage: str | None,
    memory_limit: str | None,
    outputs: Sequence[Location | None] = (),
) -> Iterator[Session]:
    with ExitStack() as cleanup:
        engine = None
        if stage:
            from sqlgen.stages.tables import open_stage

            engine = cleanup.enter_context(open_stage(stage, reading, outputs=outputs)).engine
        yield cleanup.enter_context(Session(options, model, reading, stage=engine, memory_limit=memory_limit))


def _check_keep(keep: str) -> None:
    if keep not in KEEP_CHOICES:
        raise SpecError(f"cannot keep {keep!r}", hint=f"The choices are: {', '.join(KEEP_CHOICES)}.")
