"""When much of a tree is new, runs checks on all cores first. What the workers learn is then simply recalled."""

import os
from collections import defaultdict
from functools import partial
from itertools import islice

from msgspec import Raw, Struct, msgpack

from ptorefactor.base import cores, progress
from ptorefactor.checks.engine import jobs
from ptorefactor.checks.engine.jobs import Job
from ptorefactor.checks.engine.registry import batches
from ptorefactor.inventory.core import Inventory
from ptorefactor.tree.results import Result, Results


class _Learnt(Struct, array_like=True):
    ids: list[tuple[bytes, str]]
    values: list[tuple[str, str, Raw, int]]
    results: dict[str, Result]


def prepare(inventory: Inventory, results: Results, active: set[str]) -> None:
    if (workers := cores.for_files(results.new_files)) == 1:
        return
    results.new_files = 0  # once is enough
    tasks = [partial(_learn, inventory, results, group) for group in _groups(jobs.for_rules(inventory, active))]
    with cores.running(tasks, workers) as reports:
        for report in progress.track(reports, len(tasks), "Reading"):
            _adopt(inventory, results, msgpack.decode(report, type=_Learnt))


def _groups(wanted: list[Job]) -> list[list[Job]]:
    """Jobs that read the same files go together: those of one batch, or else those of one module."""
    by_batch, by_module = defaultdict(list), defaultdict(list)
    for name, part in wanted:
        check = jobs.checks()[name]
        if check.parts is batches:
            by_batch[part].append((name, part))
        elif not any(need.startswith("headers") for need in check.needs):  # these would parse every batch again
            by_module[name.partition(".")[0]].append((name, part))
    return [*by_module.values(), *by_batch.values()]


def _learn(inventory: Inventory, results: Results, group: list[Job]) -> bytes:
    cache, ids = inventory.facts.cache, inventory.snapshot.ids
    known = len(ids)
    cache.added.clear()
    results.added.clear()
    for name, part in group:
        jobs.findings(inventory, name, part)
    new_ids = [(os.fsencode(path), oid) for path, oid in islice(ids.items(), known, None)]
    return msgpack.encode(_Learnt(new_ids, cache.added, results.added))


def _adopt(inventory: Inventory, results: Results, learnt: _Learnt) -> None:
    for name, oid in learnt.ids:
        inventory.snapshot.note_id(os.fsdecode(name), oid)
    for value in learnt.values:
        inventory.facts.cache.put(*value)
    for key, result in learnt.results.items():
        results.add(key, result)
