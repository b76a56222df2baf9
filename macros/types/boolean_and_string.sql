{% macro convert_to_boolean(field, default_value='NULL', conversion_required=false, actions=[],
                            problem="'not a boolean: '") %}
  {% set cell = clean(field, actions, 'boolean') %}
  {{ or_default('parse_boolean(' ~ cell ~ ')', cell, default_value, conversion_required, problem) }}
{% endmacro %}

{# Any text converts, so conversion_required has nothing to refuse. #}
{% macro convert_to_string(field, default_value='NULL', conversion_required=false, actions=[]) %}
  coalesce(nullif(to_text({{ clean(field, actions) }}), ''), {{ default_value }})
{% endmacro %}
