"""A usual step of every recipe operation, and the table that they read.

Most of its values are distinct, one cell in fifty is missing, and a few do not convert.
"""

from typing import Any

from .recipe_data import step

_TEXT = "the quick brown foxes don''t jump over lazy dogs and it''s running reviews of wonderful books"
_WORD = f"split('{_TEXT}', ' ')[(hash(i, n) % 16)::INT + 1]"
_COLUMNS = {
    "balance": "(hash(i, 1) % 2000000000)::BIGINT - 1000000000",
    "small": "(hash(i, 2) % 28)::INT + 1",
    "price": "CASE WHEN i % 997 = 0 THEN 1e9 ELSE hash(i, 3) % 10000000 / 100 END",
    "cost": "hash(i, 4) % 10000000 / 100",
    "code": "CASE WHEN i % 47 = 0 THEN 'n/a' ELSE (hash(i, 5) % 9000000)::VARCHAR END",
    "city": "['Köln', 'Paris', 'São Paulo', 'Oslo'][(hash(i, 6) % 4)::INT + 1]",
    "store": "(hash(i, 7) % 3000)::INT",
    "email": "'user.' || hash(i, 8) % 100000000 || '@sample' || i % 90 || '.test'",
    "review": f"array_to_string([{_WORD} for n in range(12)], ' ') || '. Order ' || i || ', Köln!'",
    "phone": "format('({}) 555-{:04d}', 201 + hash(i, 9) % 700, hash(i, 10) % 10000)",
    "ip": "concat_ws('.', 10, hash(i, 11) % 256, hash(i, 12) % 256, hash(i, 13) % 256)",
    "url": "'https://sample.test/p?id=' || i || '&size=M&q=a%20b'",
    "moment": "TIMESTAMP '1990-01-01' + to_seconds(hash(i, 14) % 1000000000)",
    "written": "CASE WHEN i % 47 = 0 THEN 'unknown'"
    " ELSE strftime(DATE '1930-01-01' + (hash(i, 15) % 30000)::INT, '%m/%d/%Y') END",
    "spelled": "strftime(TIMESTAMP '1990-01-01' + to_seconds(hash(i, 16) % 1000000000), '%b %d, %Y %H:%M')",
    "document": "to_json({'id': i, 'user': {'name': 'n' || i, 'score': i / 7}, 'tags': ['a', 'b']})::VARCHAR",
    "items": "[i, i + 1]",
    "entries": "MAP {'a': i, 'b': i + 1}",
    "record": "{'id': i, 'inner': {'name': 'n' || i}}",
}


def table_sql(rows: int) -> str:
    cells = (f"CASE WHEN hash(i, '{n}') % 50 > 0 THEN {value} END AS {n}" for n, value in _COLUMNS.items())
    return f"(SELECT i AS id, {', '.join(cells)} FROM range({rows}) AS numbers(i))"


STEPS: dict[str, dict[str, Any]] = {}


def _in_place(names: str, column: str | list[str] | None, /, **parameters: Any) -> None:
    source = {"sourceColumns" if isinstance(column, list) else "sourceColumn": column}
    STEPS.update({name: step(name, **source, **parameters) for name in names.split()})


def _adding(names: str, column: str | list[str] | None, /, **parameters: Any) -> None:
    _in_place(names, column, targetColumn="result", **parameters)


# Columns and rows
_in_place("CHANGE_DATA_TYPE", "code", columnDataType="int")
_in_place("TO_BOOLEAN_COLUMN TO_DOUBLE_COLUMN TO_NUMBER_COLUMN", "code")
_in_place("TO_STRING_COLUMN MOVE_TO_START MOVE_TO_END REMOVE_MISSING", "price")
_in_place("DELETE", ["price"])
_in_place("MOVE_AFTER MOVE_BEFORE", "price", targetColumn="cost")
_in_place("MOVE_TO_INDEX", "price", targetIndex=0)
_adding("DUPLICATE RENAME FLAG_COLUMN_FROM_NULL FLAG_DUPLICATES_IN_COLUMN", "email")
_in_place("SORT", None, expressions=[{"sourceColumn": "price"}])
_in_place("REMOVE_DUPLICATES", "email")
_in_place("DELETE_DUPLICATE_ROWS", None)
_adding("FLAG_DUPLICATE_ROWS PI RANDOM NOW TODAY", None)
STEPS["REMOVE_VALUES"] = step("REMOVE_VALUES", ("LESS_THAN", "price", "500"))

# Repairs and outliers
_REMEDIES = ("AVERAGE", "MEDIAN", "SUM", "MOST_FREQUENT", "MODE", "EMPTY", "NULL", "LAST_VALID")
for _remedy in _REMEDIES:
    _in_place(f"FILL_WITH_{_remedy}", "balance")
    _in_place(f"REPLACE_WITH_{_remedy}", "code", columnDataType="int")
_in_place("FILL_WITH_CUSTOM REPLACE_WITH_CUSTOM", "code", columnDataType="int", value="0")
_in_place("REPLACE_WITH_ROLLING_AVERAGE REPLACE_WITH_ROLLING_SUM", "code", columnDataType="int", period=5)
_in_place("REMOVE_INVALID", "code", columnDataType="int")
_adding("FLAG_OUTLIERS RESCALE_OUTLIERS_WITH_Z_SCORE", "price", outlierStrategy="Z_SCORE")
_adding("RESCALE_OUTLIERS_WITH_SKEW", "price", outlierStrategy="IQR", skewFunction="LOG")
_in_place("REMOVE_OUTLIERS", "price", outlierStrategy="MODIFIED_Z_SCORE", removeType="DELETE_ROWS")
_in_place("REPLACE_OUTLIERS", "price", outlierStrategy="IQR", replaceType="REPLACE_WITH_MEDIAN")
_AREA = {"advancedDataType": "Phone", "pattern": "AREA_CODE"}
_adding("EXTRACT_ADVANCED_DATATYPE_DETAILS", "phone", **_AREA)
_adding("ADVANCED_DATATYPE_FLAG", "phone", filterValues=["212"], **_AREA)
_in_place("ADVANCED_DATATYPE_FILTER", "phone", filterValues=["212"], strategy="DISCARD_ROWS", **_AREA)
_adding("GET_ADVANCED_DATATYPE", "email")

# Text
_in_place("LOWER_CASE UPPER_CASE CAPITAL_CASE SENTENCE_CASE ADD_DOUBLE_QUOTES ADD_SINGLE_QUOTES", "review")
_in_place("ADD_PREFIX ADD_SUFFIX", "review", pattern="--")
_in_place("REMOVE_COMBINED", "review", removeSpecialCharacters=True, collapseConsecutiveWhitespace=True)
_adding("LOWER UPPER PROPER TRIM REMOVE_WHITESPACE REMOVE_SYMBOLS LEN UNICODE", "review")
_adding("LEFT RIGHT", "review", position=10)
_adding("REPEAT_STRING", "email", count=2)
_adding("CHAR", "store")
_adding("SUBSTRING EXTRACT_BETWEEN_POSITIONS", "review", startPosition=5, endPosition=20)
_in_place("REPLACE_BETWEEN_POSITIONS SPLIT_COLUMN_BETWEEN_POSITIONS", "email", startPosition=2, endPosition=8)
_adding(
    "STARTS_WITH ENDS_WITH FIND RIGHT_FIND EXTRACT_PATTERN FLAG_COLUMN_FROM_PATTERN", "review", pattern=r"\d+"
)
_adding("EXTRACT_BETWEEN_DELIMITERS", "email", startPattern="@", endPattern=".")
_in_place("REPLACE_BETWEEN_DELIMITERS", "email", startPattern="@", endPattern=".", value="host")
_in_place("REPLACE_TEXT", "review", pattern="dogs", value="cats")
_in_place("REPLACE_PATTERN", "review", pattern=r"\d+", value="#")
for _name in ("EXACT", *(f"STRING_{way}_THAN{tie}" for way in ("GREATER", "LESS") for tie in ("", "_EQUAL"))):
    _adding(_name, None, sourceColumn1="email", sourceColumn2="review")
_adding("MERGE MERGE_COLUMNS_AND_VALUES", ["email", "city", "balance"], delimiter=" ")
_in_place("SPLIT_COLUMN_SINGLE_DELIMITER", "review", pattern=" ", limit=2)
_in_place(
    "SPLIT_COLUMN_MULTIPLE_DELIMITER", "email", patternOptions=[{"pattern": "@"}, {"pattern": "."}], limit=2
)
_in_place(
    "SPLIT_COLUMN_BETWEEN_DELIMITER",
    "phone",
    patternOption1={"pattern": "("},
    patternOption2={"pattern": ")"},
)
_in_place("SPLIT_COLUMN_FROM_START SPLIT_COLUMN_FROM_END", "email", position=4)
_in_place("SPLIT_COLUMN_WITH_INTERVALS", "phone", interval=5)
_adding("TOKENIZATION", "review", expandContractions="ENABLED", stopWordRemovalMode="DEFAULT")
_in_place("NUMBER_FORMAT", "price", decimalPlaces=1, numericThousandSeparator=",")
_in_place("FORMAT_PHONE_NUMBER", "phone", defaultRegion="US")
_adding("IP_TO_INT", "ip")
_adding("INT_TO_IP", "id")
_adding("URL_PARAMS", "url")

# Numbers
_adding("ABSOLUTE NEGATE SIGN IS_EVEN IS_ODD", "balance")
_adding("DEGREES RADIANS EXPONENT LN LOG SQUARE_ROOT ROUND CEILING FLOOR", "price")
_adding("ADD SUBTRACT MULTIPLY DIVIDE MOD", None, sourceColumn1="balance", sourceColumn2="small")
_adding("POWER", "price", exponent=3)
_adding("RANDOM_BETWEEN", None, lowerBound=1, upperBound=100)
_adding(
    "ANY COALESCE COUNT COUNT_DISTINCT SUM AVERAGE VARIANCE STANDARD_DEVIATION MAX MIN MEDIAN MODE",
    ["price", "cost", "small"],
)
_adding("KTH_LARGEST KTH_LARGEST_UNIQUE", ["price", "cost", "small"], value=2)
_adding("SKEWNESS", "price", skewFunction="LOG")
_adding("SCALE", "price", strategy="MIN_MAX")
_adding("BINARIZATION", "price", threshold=500)
_adding("BUCKETIZATION", "price", bucketNames=["a", "b", "c", "d"], percentage=25)
_adding("CATEGORICAL_MAPPING", "city", categoryMap={"Köln": "1", "Oslo": "2"}, mapType="NUMERIC")
_in_place("ONE_HOT_ENCODING", "city")
_adding("BOOLEAN_OPERATION", None, valueExpression="`price` > 500", trueValueExpression="high")
_adding("CASE_OPERATION", None, valueExpression="case when `price` > `cost` then 'gain' else `city` end")
_adding("CUSTOM_EXPRESSION", None, expression="(`price` - `cost`) * `small`")

# Dates
_adding("YEAR QUARTER MONTH MONTH_NAME WEEK_NUMBER DAY WEEK_DAY DATE_FORMAT", "written")
_adding("HOUR MINUTE", "spelled")
_adding("SECOND MILLISECOND UNIX_TIME", "moment")
_in_place("FORMAT_DATE", "spelled", targetDateFormat="yyyy-mm-dd")
_adding("UNIX_TIME_FORMAT", "balance")
_adding("DATE_ADD", "moment", units="MONTHS", dateAddValue=3)
_adding("DATE_DIFF", None, sourceColumn1="written", sourceColumn2="moment", units="YEARS")
_adding("CONVERT_TIMEZONE", "moment", fromTimeZone="Europe/Paris", toTimeZone="America/New_York")
_adding("DATE DATE_TIME TIME", None, dateTimeParameters={"day": {"sourceColumn": "small"}})

# Windows
_WINDOW = {"numRowsBefore": 5, "numRowsAfter": 0}
_adding("ROLLING_SUM ROLLING_AVERAGE ROLLING_COUNT_A ROLLING_MAX ROLLING_MIN FILL", "price", **_WINDOW)
_adding("ROLLING_STANDARD_DEVIATION ROLLING_VARIANCE", "price", **_WINDOW)
_adding("ROLLING_KTH_LARGEST ROLLING_KTH_LARGEST_UNIQUE", "price", value=2, **_WINDOW)
_adding("ROLLING_MODE", "small", **_WINDOW)
_adding("NEXT PREV", "price", numRows=1)
_adding("ROW_NUMBER", None, groupByColumns=["store"], orderByColumns=["moment"])
_adding("SESSION", "moment", groupByColumns=["store"], units="DAYS", value=30)

# Reshaping
_TOTAL = {"sourceColumnName": "price", "targetColumnName": "total", "functionName": "SUM"}
_in_place("GROUP_BY", ["email"], groupByAggFunctionOptions=[_TOTAL])
_in_place("PIVOT", "city", valueColumn="price", aggregateFunction="SUM")
_in_place(
    "TRANSPOSE", None, pivotColumns=["city"], valueColumns=["price"], aggregateFunction="SUM", newColumn="of"
)
_in_place("UNPIVOT", ["price", "cost"], unpivotColumn="name", valueColumn="value")
_in_place(
    "JOIN", None, joinKeys=[{"key": "id", "value": "id"}], joinType="LEFT_JOIN", secondaryDatasetName="same"
)
_in_place(
    "UNION",
    None,
    datasetsColumns=[["email"]] * 2,
    targetColumnNames=["email"],
    secondaryDatasetNames=["same"],
)
_adding("NEST_TO_ARRAY NEST_TO_MAP NEST_TO_STRUCT", ["price", "cost"])
_adding("UNNEST_ARRAY", "items")
_adding("UNNEST_MAP", "entries")
_adding("UNNEST_STRUCT", "record")
_adding("UNNEST_STRUCT_N", ["record"])
_adding("EXTRACT_VALUE UNNEST_SPECIFIC_KEY", "record", path="`record`.`inner`.`name`")
_in_place("JSON_TO_STRUCTS", ["document"])

# Personal data
_in_place("CRYPTOGRAPHIC_HASH DETERMINISTIC_ENCRYPT DETERMINISTIC_DECRYPT", ["email"], secretId="sample")
_in_place("ENCRYPT DECRYPT", ["email"], kmsKeyArn="sample")
_in_place("MASK_RANGE", ["email"], maskSymbol="#", stop=8)
_in_place("MASK_DELIMITER", ["email"], maskSymbol="#", startDelimiter=".", endDelimiter="@")
_in_place("MASK_CUSTOM", ["phone"], maskSymbol="#", customValue=r"\d{4}", regex=True)
_in_place("MASK_DATE", ["written"], maskSymbol="#", redact=["YEAR", "DAY"])
_in_place("SHUFFLE_ROWS", ["email"])
_in_place("REPLACE_WITH_RANDOM_BETWEEN", ["price"], lowerBound=1, upperBound=100)
_in_place("REPLACE_WITH_RANDOM_DATE_BETWEEN", ["moment"], startDate="2020-01-01", endDate="2021-01-01")
