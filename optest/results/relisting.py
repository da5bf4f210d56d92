"""A run as it would have been with other lists, as far as that can be foreseen."""

from dataclasses import replace

from optest.defects import Lists
from optest.defects.known import as_known, as_listed
from optest.inventory import Platform
from optest.records import Record
from optest.results.causes import WrongOutputs
from optest.results.lines import Tested
from optest.results.results import Results, Shard


def relisted(results: Results, lists: Lists) -> Results:
    """Apply other lists to a finished run."""
    outputs = WrongOutputs(results.records)

    def record_then(record: Record, platform: Platform) -> Record:
        if (output := outputs.behind(record)) and record_then(output, platform).fails_as_listed:
            return record.replace(status="off", blocked=True, problems=())
        if record.status == "failed":
            return as_listed(record, lists.rules_about(record, platform))
        if record.status == "crashed" and (rules := lists.rules_explaining(record, platform)):
            return as_known(record, rules[:1])
        return record

    def shard_then(shard: Shard) -> Shard:
        platform = shard.run.platform
        pairs = ((old, record_then(old, platform)) for old in shard.records)
        records = [old if new is old else lists.with_abilities(new, platform) for old, new in pairs]
        return replace(shard, records=records)

    shards = list(map(shard_then, results.shards))
    broken = {each.test for each in beyond_entries(results)}
    broken |= {r.test for shard in shards for r in shard.records if r.is_gating_failure}

    def test_then(test: Tested) -> Tested:
        # A test that was cut short still counts as broken: its later checks have not run.
        is_cured = not (test.cut_short or test.test in broken)
        return Tested(test.test, "xfailed") if test.has_failed and is_cured else test

    return Results([replace(each, tests=list(map(test_then, each.tests))) for each in shards])


def beyond_entries(results: Results) -> list[Tested]:
    """The failures that no entry can excuse. A death outside any check names no operator."""
    died = (each for each in results.tests if each.outcome == "crashed" and not each.op)
    return list(dict.fromkeys([*results.failures_outside_checks(), *died]))
