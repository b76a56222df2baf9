"""The expressions of BOOLEAN_OPERATION, CASE_OPERATION and CUSTOM_EXPRESSION: a part of Spark SQL."""
