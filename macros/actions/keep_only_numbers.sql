{% macro keep_only_numbers(field, column_type='string', decimal='.') %}
  {% if column_type in ('string', 'boolean', 'date', 'timestamp') %}
    regexp_replace({{ field }}, '[^0-9]')
  {% else %}
    {{ one_number(field, decimal) }}
  {% endif %}
{% endmacro %}
