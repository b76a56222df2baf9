"""A trained model as one SELECT: candidates and scoring, for an engine without Splink."""

from sqlgen.sql.quoting import Dialect, TableName

from .job import Stages
from .model import Model
from .table import Table
from .workspace import Script


def scoring_sql(model: Model, source: TableName, dialect: Dialect) -> str:
    """(key_l, key_r, match_probability) for each candidate pair, and for each copy of a record."""
    script = Script(dialect)
    table = Table(source.sql, model.types, key=model.key)
    own_settings = model.splink if model.own_settings else None
    stages = Stages(script, table, model.layout, model.accuracy_cost, own_settings)
    scores = stages.scores(model)
    return script.ending_in(
        f"""
        SELECT a.record_key AS key_l, b.record_key AS key_r, probability AS match_probability
        FROM (
          SELECT l, r, probability FROM {scores}
          UNION ALL SELECT original, id, 1e0 FROM {stages.records} WHERE id <> original
        )
        JOIN {stages.records} a ON a.id = l JOIN {stages.records} b ON b.id = r"""
    )
