{% macro convert_to_number(field, default_value, conversion_required, actions, column_type, decimal, problem) %}
  {% set cell = clean(field, actions, column_type, decimal) %}
  {% set number = "parse_number(" ~ cell ~ ", '" ~ column_type ~ "', '" ~ decimal ~ "')" %}
  {{ or_default(number, cell, default_value, conversion_required, problem) }}
{% endmacro %}

{% macro convert_to_int(field, default_value='NULL', conversion_required=false, actions=[], decimal='.',
                        problem="'not an int: '") %}
  {{ convert_to_number(field, default_value, conversion_required, actions, 'int', decimal, problem) }}
{% endmacro %}

{% macro convert_to_bigint(field, default_value='NULL', conversion_required=false, actions=[], decimal='.',
                           problem="'not a bigint: '") %}
  {{ convert_to_number(field, default_value, conversion_required, actions, 'bigint', decimal, problem) }}
{% endmacro %}

{% macro convert_to_double(field, default_value='NULL', conversion_required=false, actions=[], decimal='.',
                           problem="'not a double: '") %}
  {{ convert_to_number(field, default_value, conversion_required, actions, 'double', decimal, problem) }}
{% endmacro %}

{% macro convert_to_decimal(field, default_value='NULL', conversion_required=false, actions=[], decimal='.',
                            problem="'not a decimal: '", column_type='decimal(38,9)') %}
  {{ convert_to_number(field, default_value, conversion_required, actions, column_type, decimal, problem) }}
{% endmacro %}
