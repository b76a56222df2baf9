"""A project laid out for load_views.py, with macros in its style, and only a sqlgen.yaml added."""

from project_support import built, view_result, write_project

import sqlgen

OLD_MACROS = {
    "jinja-macros/macros.sql": "{% from 'functions/to_int.sql' import convert_to_int %}",
    "jinja-macros/functions/actions.sql": """
        {% macro apply_each(state, actions) %}
          {% for action in actions %}
            {% if action == 'drop_units' %}{% set state.sql = "regexp_replace(" + state.sql + ", '[a-z]+$', '')" %}
            {% elif 'coalesce' in action %}
              {% for other in action['coalesce'] %}
                {% set state.sql = 'coalesce(' + state.sql + ', "' + other + '")' %}
              {% endfor %}
            {% endif %}
          {% endfor %}
        {% endmacro %}
    """,
    "jinja-macros/functions/to_int.sql": """
        {% macro convert_to_int(field, default_value='NULL', conversion_required=false, actions=[]) -%}
          {% import "functions/actions.sql" as steps %}
          {% set state = namespace(sql='"' + field + '"') %}{{ steps.apply_each(state, actions) }}
          COALESCE(TRY(CAST(CAST({{ state.sql }} AS double) AS int)), {{ default_value }})
        {%- endmacro %}
    """,
}


def test_per_stage_folders_and_yml_files(tmp_path):
    stages = """
        clean_actions: [convert_nan_na_to_null]
        stages:
          dev: {source: "samples/t_{view}_v1.csv"}
          prod: {engine: athena, region: eu-west-1}
    """
    files = {
        "sqlgen.yaml": stages,
        "conf-env/dev.yml": "aws_region_name: eu-west-1",
        "config/dev/crm/leads.yml": (
            "id:\n  type: bigint\n  conversion_required: true\n"
            "tags:\n  type: string\n  clean_actions:\n  - fix_numpy_arrays"
        ),
        "config/prod/crm/accounts.yml": "id:\n  type: bigint",
        "samples/t_leads_v1.csv": "id,tags\n1,[1 2]\nnan,None\n",
    }
    write_project(tmp_path, files)
    sqlgen.run(folder=tmp_path)
    assert built(tmp_path, "FROM crm.leads").rows == [(1, "[1,2]"), (None, None)]
    [path] = sqlgen.generate("prod", folder=tmp_path)
    assert path == tmp_path / "build/prod/crm/accounts.sql"


def test_a_projects_own_type_macros_keep_their_meaning(engine, tmp_path):
    stages = "macros: jinja-macros\nstages: {dev: {}, prod: {engine: athena}}"
    spec = "n: {type: int, default: 9, clean_actions: [{coalesce: [m]}, drop_units]}"
    source = {"n": ["2.5kg", None, "x"], "m": ["1", "4g", "1"]}
    result = view_result(engine, tmp_path, spec, source, {**OLD_MACROS, "sqlgen.yaml": stages})
    assert result == {"n": ("integer", [3, 4, 9])}
