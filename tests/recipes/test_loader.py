import json

import pytest

from sqlgen import SpecError
from sqlgen.recipes.loader import load_recipe, parse_recipe
from sqlgen.recipes.model import Condition, RecipeStep

STEP = RecipeStep("ADD", {"sourceColumn1": "größe", "value2": "5"}, (Condition("IS", "n", '["1", "é"]'),))
ACTION = {"Operation": "ADD", "Parameters": {"sourceColumn1": "größe", "value2": "5"}}
CONDITIONS = {"ConditionExpressions": [{"Condition": "IS", "TargetColumn": "n", "Value": '["1", "é"]'}]}
PLAIN = {"Action": ACTION, **CONDITIONS}
TEMPLATE = """
Parameters:
  Size: {Type: String, Default: größe}
  Unset: {Type: String}
Resources:
  Bucket: {Type: AWS::S3::Bucket}
  First:
    Type: AWS::DataBrew::Recipe
    Properties:
      Name: adding
      Steps:
        - Action:
            Operation: ADD
            Parameters: {SourceColumn1: !Ref Size, Value2: 5}
          ConditionExpressions:
            - {Condition: IS, TargetColumn: n, Value: ["1", é]}
  Joining:
    Type: AWS::DataBrew::Recipe
    Properties:
      Steps:
        - Action: {Operation: JOIN, Parameters: {SecondInputLocation: !Sub "s3://${Bucket}/${Size}.csv"}}
  Unknown:
    Type: AWS::DataBrew::Recipe
    Properties:
      Steps:
        - Action: {Operation: DELETE, Parameters: {SourceColumn: !Ref Unset}}
"""
FOLDED_YAML = """
- Action:
  Operation: ADD
  Parameters: {sourceColumn1: größe, value2: '5'}
  ConditionExpressions:
    - Condition: IS
      TargetColumn: n
      Value: >-
        ["1",
        "é"]
"""


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "document",
    [
        [PLAIN],
        PLAIN,
        {"Name": "adding", "RecipeVersion": "1.0", "Tags": {}, "Steps": [PLAIN]},
        {"RecipeAction": ACTION, **CONDITIONS},
        {"RecipeStep": PLAIN},
        {"Type": "AWS::DataBrew::Recipe", "Properties": {"Steps": [PLAIN]}},
        [
            {
                "action": {"operation": "ADD", "parameters": {"source_column1": "größe", "value2": 5}},
                "condition_expressions": [{"condition": "IS", "target_column": "n", "value": ["1", "é"]}],
            }
        ],
    ],
)
def test_json_shapes(saved, document):
    assert load_recipe(saved("r.json", json.dumps(document, ensure_ascii=False), "utf-8-sig")).steps == [STEP]


def test_yaml_and_the_empty_list(saved):
    assert load_recipe(saved("r.yml", FOLDED_YAML)).steps == [STEP]
    assert load_recipe(saved("r.json", "[ ]")).steps == []
    assert parse_recipe([STEP.to_plain()]).steps == [STEP]


def test_a_template_with_several_recipes(saved):
    path = saved("stack.yaml", TEMPLATE)
    assert load_recipe(path, "First").steps == load_recipe(path, "adding").steps == [STEP]
    assert load_recipe(path, "Joining").steps[0].parameters == {
        "secondInputLocation": "s3://${Bucket}/größe.csv"
    }
    with pytest.raises(SpecError, match=r"(?s)several recipes.*--name.*First, Joining, Unknown"):
        load_recipe(path)
    with pytest.raises(SpecError, match="depends on Unset"):
        load_recipe(path, "Unknown")


def test_every_malformed_step_is_named():
    with pytest.raises(SpecError) as raised:
        parse_recipe([PLAIN, "ADD", {"Action": {}}, {"Action": ACTION, "ConditionExpression": []}], "r.json")
    assert [problem.where for problem in raised.value.problems] == [f"r.json, step {n}" for n in (2, 3, 4)]
    assert "Did you mean 'ConditionExpressions'" in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        (r'["\ud800"]', "not valid JSON.*surrogate"),
        ('{"Rules": []}', "no list of steps"),
        ('{"SqlgenFormat": 2, "Steps": []}', "format 2"),
        ('{"Resources": {}}', "no resource of type"),
    ],
)
def test_files_that_are_no_recipes(saved, text, message):
    with pytest.raises(SpecError, match=message):
        load_recipe(saved("r.json", text))
