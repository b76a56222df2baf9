import json

import pytest

from sqlgen.errors import SpecError
from sqlgen.rules.loader import load_ruleset

RULE = {
    "Name": "adult",
    "Disabled": False,
    "CheckExpression": ":col1 >= :val1",
    "SubstitutionMap": {":col1": "`age`", ":val1": "18"},
    "Threshold": {"Type": "GREATER_THAN_OR_EQUAL", "Unit": "PERCENTAGE", "Value": 99.5},
}
PAIRS = [{"value_reference": key, "value": value} for key, value in RULE["SubstitutionMap"].items()]
SNAKE = {"name": "adult", "check_expression": ":col1 >= :val1", "substitution_map": PAIRS}
TEMPLATE = """
Parameters: {Least: {Type: Number, Default: 18}}
Resources:
  Bucket: {Type: AWS::S3::Bucket}
  People:
    Type: AWS::DataBrew::Ruleset
    Properties:
      Name: !Sub "${AWS::StackName}-rules"
      TargetArn: !GetAtt Data.Arn
      Rules:
        - Name: adult
          CheckExpression: ":col1 >= :val1"
          SubstitutionMap:
            - {ValueReference: ":col1", Value: "`age`"}
            - {ValueReference: ":val1", Value: !Ref Least}
          Threshold: {Value: 99.5}
"""


@pytest.mark.parametrize(
    "document",
    [
        RULE,
        [RULE],
        {"Name": "people", "TargetArn": "arn:x", "Rules": [RULE], "Tags": {}},
        {"Rulesets": [{"Name": "people", "Rules": [RULE]}]},
        {"name": "people", "rules": [SNAKE | {"threshold": {"value": "99.5"}}]},
        TEMPLATE,
    ],
)
def test_every_shape_gives_the_same_rule(tmp_path, document):
    path = tmp_path / ("people.yaml" if isinstance(document, str) else "people.rules.json")
    path.write_text(document if isinstance(document, str) else json.dumps(document))
    [ruleset] = load_ruleset(path)
    assert ruleset.name.lower() == "people"
    assert [rule.definition for rule in ruleset.rules] == [RULE]


@pytest.mark.parametrize("modified", [1649410100.5, "2022-04-08T11:28:20.500+02:00"])
def test_the_date_of_a_described_ruleset(modified):
    [ruleset] = load_ruleset({"Rules": [RULE], "LastModifiedDate": modified})
    assert ruleset.last_modified == "Fri Apr 08 09:28:20 UTC 2022"


def test_every_problem_is_named_at_once(tmp_path):
    expressions = {
        ":col1 >= 18": "in place of '18'",
        ":col1 = :val1": "in place of '='",
        ":col1 BEGINS_WITH :val1": "Did you mean 'ENDS_WITH'",
        ":col1 >= :val2": ":val2 is not in the SubstitutionMap",
        ":val1 >= :col1": "in backticks",
        ">= :val1": "which column",
        "(:col1 >= :val1": "')' should come in place of the end",
        ":col1 IN :val1": "needs a list",
        "AGG(:col1, MEEN) > :val1": "Did you mean 'MEAN'",
        "AGG(:col1, QUANTILE, :val1) > :val1": "0.25, 0.5 or 0.75",
        "AGG(ROWS_COUNT) > :val1 AND :col1 > :val1": "mixes AGG",
        "(" * 500: "limit of 64 levels",
    }
    faults = [({"CheckExpression": text}, message) for text, message in expressions.items()] + [
        ({"Treshold": {}}, "Did you mean 'Threshold'"),
        ({"Threshold": {"Value": 101}}, "from 0 to 100"),
        ({"Threshold": {"Value": 1, "Unit": "ROWS"}}, "COUNT, PERCENTAGE"),
        ({"ColumnSelectors": [{"Regex": "*"}]}, "not a valid regular expression"),
        ({"ColumnSelectors": [{"Name": None}]}, "expected a Name or a Regex"),
        ({"Threshold": {"Unit": "COUNT"}}, "Threshold.Value: expected a number of rows"),
        ({"SubstitutionMap": 7}, "must be an object"),
    ]
    path = tmp_path / "rules.json"
    path.write_text(json.dumps({"Rules": [RULE | change for change, _ in faults]}))
    with pytest.raises(SpecError) as caught:
        load_ruleset(path)
    for number, (problem, (_, message)) in enumerate(zip(caught.value.problems, faults, strict=True), 1):
        assert problem.where.startswith(f"{path}, rule {number} (adult)")
        assert message in str(problem)


@pytest.mark.parametrize("document", [{}, [], [1], {"Rules": []}, {"Rules": None}, {"Resources": {}}])
def test_a_file_without_rules_cannot_pass(document):
    with pytest.raises(SpecError, match=r"(?i)rule"):
        load_ruleset(document)
