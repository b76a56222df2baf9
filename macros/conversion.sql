{# The cell after its cleaning actions, in order. Actions work on text. #}
{% macro clean(field, actions, column_type='string', decimal='.') %}
  {% set cell = namespace(value=bind('to_text(' ~ field ~ ')') if actions else field) %}
  {% for action in actions %}
    {% set cell.value = apply_action(cell.value, action, column_type=column_type, decimal=decimal) %}
  {% endfor %}
  {{ cell.value }}
{% endmacro %}

{# `converted` is NULL both for an empty cell and for one that will not convert. #}
{% macro or_default(converted, cell, default_value, conversion_required, problem) %}
  {% if conversion_required %}
    coalesce({{ converted }}, IF(is_blank({{ cell }}), {{ default_value }}, fail({{ problem }} || to_text({{ cell }}))))
  {% else %}
    coalesce({{ converted }}, {{ default_value }})
  {% endif %}
{% endmacro %}
