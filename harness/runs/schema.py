"""The schema that a run followed. Its schema.yaml may have been edited since, or be only a suggestion."""

import json

import yaml

from harness.runs.folder import CONFIG, SCHEMA, Run
from strategies.tables.schema import Schema
from strategies.tables.schema_file import load_schema


def schema_setting(run: Run) -> str | None:
    """As `generator.schema` takes it."""
    if run.summary.schema:
        return json.dumps(run.summary.schema)
    config = yaml.safe_load((run.folder / CONFIG).read_text("utf-8"))  # it may be stored without
    return str(run.folder / SCHEMA) if config["generator"].get("schema") else None


def schema_of(run: Run) -> Schema | None:
    return load_schema(setting) if (setting := schema_setting(run)) else None
