import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from app.config import Config, ConfigError, parse_config
from app.config.reference import PAGE_FILE, SCHEMA_FILE, page_text, schema_text

DOCS = Path(__file__).parents[2] / "docs"
EDITOR = Draft7Validator(json.loads(schema_text()))


def test_the_published_schema_and_reference_are_current():
    page = (DOCS / PAGE_FILE).read_text(encoding="utf-8")
    hint = "run: python -m app.config.reference docs"
    assert (DOCS / SCHEMA_FILE).read_text(encoding="utf-8") == schema_text(), hint
    assert page == page_text(page), hint


def test_the_schema_is_valid_and_accepts_the_defaults():
    Draft7Validator.check_schema(EDITOR.schema)
    EDITOR.validate(Config().model_dump(mode="json"))


@pytest.mark.parametrize("page", [PAGE_FILE, "stale.md"])
def test_the_examples_in_the_manual_are_valid(page):
    examples = re.findall(r"```yaml\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        assert parse_config(example) != Config()
        EDITOR.validate(YAML(typ="safe").load(example))


@pytest.mark.parametrize(
    "text",
    [
        "stale: {afer: 3d}",
        "stale: {after: 60}",
        "stale: [{limit: 0}]",
        "mode: loud",
        "similar: {min_confidence: 2}",
        "signatures: {rules: [{issue: 1}]}",
    ],
)
def test_an_editor_objects_where_the_server_does(text):
    assert not EDITOR.is_valid(YAML(typ="safe").load(text))
    with pytest.raises(ConfigError):
        parse_config(text)
