"""A schema's checks on a document's selected tables. They choose among the samples' readings, then flag."""

from collections.abc import Sequence

from strategies.evidence.grounding import Grounding
from strategies.selectors.checks.selected import FAILS, Selected
from strategies.selectors.checks.sums import flag_sums, settle_sums
from strategies.selectors.checks.values import ValueRules, flag_counts, flag_values, settle_values
from strategies.selectors.choosing import Choice
from strategies.tables.findings import Finding, FoundTable
from strategies.tables.schema import Schema
from strategies.tables.schema_checks import Sum

__all__ = ["FAILS", "checked", "flagged"]


def checked(choices: Sequence[Choice], schema: Schema, grounding: Grounding, drawn: int) -> Selected:
    """`drawn` counts the samples. The choices' findings are changed in place."""
    tables, rules = Selected(choices, schema, grounding, drawn), ValueRules(schema, grounding)
    settle_values(tables, rules)
    settle_sums(tables, rules, _sums(schema))
    return _flagged(tables, rules)


def flagged(
    found: Sequence[FoundTable], disputed: Sequence[tuple[str, Finding]], schema: Schema, grounding: Grounding
) -> Selected:
    """For tables whose values are settled. The findings are flagged in place."""
    tables = Selected([], schema, grounding, 0)
    for table in found:
        tables.add(table, [finding for name, finding in disputed if name == table.name])
    return _flagged(tables, ValueRules(schema, grounding))


def _flagged(tables: Selected, rules: ValueRules) -> Selected:
    flag_values(tables, rules)
    flag_counts(tables)
    flag_sums(tables, _sums(tables.schema))
    return tables


def _sums(schema: Schema) -> list[Sum]:
    return [check for check in schema.checks if isinstance(check, Sum)]
