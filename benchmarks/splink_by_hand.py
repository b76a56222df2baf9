"""Splink on historical_50k, set up as its documentation does: python splink_by_hand.py RECORDS OUT"""

import sys

import duckdb
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

connection = duckdb.connect()
connection.execute(
    "CREATE TABLE people AS SELECT *, first_name || ' ' || surname AS both_names FROM read_parquet(?)",
    [sys.argv[1]],
)
district = "substr(postcode_fake, 1, 3)"
settings = SettingsCreator(
    link_type="dedupe_only",
    unique_id_column_name="id",
    blocking_rules_to_generate_predictions=[
        block_on("substr(first_name, 1, 3)", "substr(surname, 1, 4)"),
        block_on("surname", "dob"),
        block_on("first_name", "dob"),
        block_on("postcode_fake", "first_name"),
        block_on("postcode_fake", "surname"),
        block_on("dob", "birth_place"),
        block_on(district, "dob"),
        block_on(district, "first_name"),
        block_on(district, "surname"),
        block_on("substr(first_name, 1, 2)", "substr(surname, 1, 2)", "substr(dob, 1, 4)"),
    ],
    comparisons=[
        compare.ForenameSurnameComparison(
            "first_name", "surname", forename_surname_concat_col_name="both_names"
        ),
        compare.DateOfBirthComparison("dob", input_is_string=True),
        compare.PostcodeComparison("postcode_fake"),
        compare.ExactMatch("birth_place").configure(term_frequency_adjustments=True),
        compare.ExactMatch("occupation").configure(term_frequency_adjustments=True),
    ],
)
linker = Linker(DuckDBAPI(connection).register("people"), settings)
certain = [
    block_on("first_name", "surname", "dob"),
    block_on("substr(first_name, 1, 2)", "surname", "substr(postcode_fake, 1, 2)"),
    block_on("dob", "postcode_fake"),
]
linker.training.estimate_probability_two_random_records_match(certain, recall=0.6)
linker.training.estimate_u_using_random_sampling(max_pairs=5e6)
for rule in (block_on("first_name", "surname"), block_on("dob")):
    linker.training.estimate_parameters_using_expectation_maximisation(
        rule, estimate_without_term_frequencies=True
    )
clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(linker.inference.predict(), 0.95)
connection.sql(f"SELECT *, cluster_id AS match_id FROM {clusters.physical_name}").write_parquet(sys.argv[2])
