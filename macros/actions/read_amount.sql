{# Unlike keep_only_numbers, it takes no number out of a remark such as `see claim 4711`. #}
{% macro read_amount(field, decimal='.') %}
  IF(
    regexp_like({{ field }}, '\A(?:[-−–+()0-9.,''’\s\h]|[A-Z]{0,2}\p{Sc}|{{ currency_codes }})*\z'),
    {{ one_number(field, decimal) }},
    {{ field }}
  )
{% endmacro %}
