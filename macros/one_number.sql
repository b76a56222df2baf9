{# The cell's one number, with its sign. Any other cell stays as it is, so that it is reported. #}
{% macro one_number(field, decimal) %}
  {% set multiplier = 'k|m|mm|mn|b|bn|t|tn|mio|mrd|tsd|cr|thousand|million|billion|trillion|lakh|crore' %}
  {% set code = '(?:' ~ currency_codes ~ ')' %}
  {% set money = '(?:[\\s\\h]|[A-Z]{0,2}\\p{Sc}|' ~ code ~ ')*' %}
  {% set digits = '(?:[0-9](?:[0-9.,\\h]*[0-9])?|[' ~ decimal ~ '][0-9]+)(?:[eE][+-]?[0-9]+)?' %}
  {# The dot of `Rs.100` is no decimal point, and a Swiss apostrophe only groups digits. #}
  {% set plain = "regexp_replace(" ~ field ~ ", '\\p{L}[.,]|([0-9])[''’]([0-9]{3})', '$1$2')" %}
  CASE
    WHEN regexp_like({{ field }}, '\A-?[0-9]+(?:[{{ decimal }}][0-9]+)?\z') THEN {{ field }}
    {# The usual amounts need none of the slower patterns below. #}
    WHEN regexp_like({{ field }}, '\A(?:-?[$€£]?|[$€£] ?-?)[0-9](?:[0-9.,]*[0-9])? ?[$€£%]?\z') THEN regexp_replace({{ field }}, '[$€£% ]')
    WHEN regexp_like({{ field }}, '(?i)[0-9][\s\h]*(?:{{ multiplier }})s?(?:\P{L}|\z)|\p{No}') THEN {{ field }}
    ELSE coalesce(
      IF(
        regexp_like(
          {{ field }},
          '\A(?:\D*[^\p{L}0-9]|\D*{{ code }})?[-−–]{{ money }}[.,]?[0-9]|[0-9]{{ money }}[-−]{{ money }}\z|\A{{ money }}\({{ money }}{{ digits }}{{ money }}%?\)%?{{ money }}\z|\A\s*<{{ money }}{{ digits }}>\s*\z'
        ),
        '-',
        ''
      ) || regexp_extract({{ plain }}, '\A\D*?({{ digits }})\D*\z', 1),
      {{ field }}
    )
  END
{% endmacro %}
