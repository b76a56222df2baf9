{% macro convert_to_date(field, default_value='NULL', conversion_required=false, actions=[], format=[],
                         problem="'not a date: '") %}
  {% set cell = clean(field, actions, 'date') %}
  {% set day = 'parse_date(' ~ ([cell] + format) | join(', ') ~ ')' %}
  {{ or_default(day, cell, default_value, conversion_required, problem) }}
{% endmacro %}

{% macro convert_to_timestamp(field, default_value='NULL', conversion_required=false, actions=[], format=[],
                              problem="'not a timestamp: '") %}
  {% set cell = clean(field, actions, 'timestamp') %}
  {% set moment = 'parse_timestamp(' ~ ([cell] + format) | join(', ') ~ ')' %}
  {{ or_default(moment, cell, default_value, conversion_required, problem) }}
{% endmacro %}
