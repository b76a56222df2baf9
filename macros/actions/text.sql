{# Also removes no-break spaces, which spreadsheets and web pages leave behind. #}
{% macro trim(field, characters=none) %}
  {% if characters is none %}
    regexp_replace({{ field }}, '\A[\s\h]+|[\s\h]+\z')
  {% else %}
    trim({{ field }}, {{ characters }})
  {% endif %}
{% endmacro %}

{% macro collapse_whitespace(field) %}
  trim(regexp_replace({{ field }}, '[\s\h]+', ' '), ' ')
{% endmacro %}

{% macro lower(field) %}
  lower({{ field }})
{% endmacro %}

{% macro upper(field) %}
  upper({{ field }})
{% endmacro %}

{% macro title(field) %}
  array_join(
    transform(
      regexp_extract_all({{ field }}, '[\p{L}\p{M}\p{N}''’]+|[^\p{L}\p{M}\p{N}''’]+'),
      word -> upper(substr(word, 1, 1)) || lower(substr(word, 2))
    ),
    ''
  )
{% endmacro %}

{% macro strip_accents(field) %}
  strip_accents({{ field }})
{% endmacro %}

{% macro replace(field, old, new="''") %}
  replace({{ field }}, {{ old }}, {{ new if new is not none else "''" }})
{% endmacro %}

{% macro regex_replace(field, pattern, replacement="''") %}
  regexp_replace({{ field }}, {{ pattern }}, {{ replacement if replacement is not none else "''" }})
{% endmacro %}

{# By default the first group, or the whole match of a pattern that has none. #}
{% macro regex_extract(field, pattern, group=none) %}
  regexp_extract({{ field }}, {{ pattern }}, {{ group if group is not none else [count_groups(pattern), 1] | min }})
{% endmacro %}

{# Pads on the left, and never shortens. #}
{% macro pad(field, length, character="'0'") %}
  IF(length({{ field }}) BETWEEN 1 AND {{ length }}, lpad({{ field }}, {{ length }}, {{ character }}), {{ field }})
{% endmacro %}

{# NumPy prints [1 2 3]. Spaces inside a quoted item stay. #}
{% macro fix_numpy_arrays(field) %}
  IF(
    regexp_like({{ field }}, '(?s)\A\s*\[.*\]\s*\z'),
    replace(replace(
      array_join(regexp_extract_all({{ field }}, '''[^'']*''|"[^"]*"|[\[\]]|[^\s,\[\]]+'), ','),
      '[,', '['), ',]', ']'),
    {{ field }}
  )
{% endmacro %}
