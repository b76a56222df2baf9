{% macro remove_na(field) %}
  IF(regexp_like({{ field }}, '(?i)\A\s*(?:na|n/a|nan|null|none|<na>|nat)\s*\z'), '', {{ field }})
{% endmacro %}

{# What pandas prints for a missing value, in exactly that spelling. #}
{% macro convert_nan_na_to_null(field) %}
  IF({{ field }} IN ('nan', '<NA>', 'NaT', 'None', '[]'), '', {{ field }})
{% endmacro %}

{% macro null_if(field, value) %}
  IF({{ field }} IN ({{ [value] + varargs | list }}), NULL, {{ field }})
{% endmacro %}

{# An empty cell counts as missing: a CSV table on Athena has no NULLs. #}
{% macro coalesce(field, other) %}
  coalesce(
    nullif({{ field }}, '')
    {% for name in [other] + varargs | list %}, nullif(to_text({{ column(name) }}), ''){% endfor %}
  )
{% endmacro %}
