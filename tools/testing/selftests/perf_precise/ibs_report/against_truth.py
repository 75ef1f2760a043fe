#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: against_truth.py CPU op|fetch DATA TRUTH PROGRAM FUNCTION...

Work out each function's figures from the model's truth log, and compare those
of perf ibs report. The log holds the very ops that were sampled, so with a
fixed period no sampling error is allowed for, only rounding.
"""
import json
import math
import shutil
import subprocess
import sys

cpu, unit, data, truth, program, *functions = sys.argv[1:]
HAS_L2_MISS = cpu not in ('fam10h', 'fam14h', 'fam15h-m01')
HAS_FETCH_L2_MISS = cpu.startswith('zen') or cpu == 'fam15h'
MILAN = cpu == 'zen3'
FROM_ZEN4 = cpu in ('zen4', 'zen5', 'zen6')
# What keeps an access from having TLB bits
NO_TLB_BITS = {'invalid_linear'} | ({'invalid_physical'} if cpu in ('zen5', 'zen6') else set())
# The cycles that the model gives an op and a fetch that never stall
PIPELINE_DEPTH = 8
FETCH_HIT = 4


def parse(line):
    return {key: value or True for key, _, value in (w.partition('=') for w in line.split())}


def percent(lines, test):
    return 100 * sum(bool(test(line)) for line in lines) / len(lines) if lines else None


def mean(values):
    return sum(values) / len(values) if values else None


def column_of(load):
    source = load['source']
    # These CPUs do not tell the source of a miss that joined an earlier one.
    if 'joined_miss' in load and source != 'l1' and (MILAN or (not HAS_L2_MISS and source == 'l2')):
        return 'other'
    return {'near_core': 'l3', 'far_core': 'l3', 'device': 'other'}.get(source, source)


def op_figures(ops):
    loads = [op for op in ops if 'load' in op]
    accesses = [op for op in ops if ('load' in op or 'store' in op) and not NO_TLB_BITS & set(op)]
    latencies = sorted(int(op['latency']) for op in loads if op['source'] != 'l1')
    branches = [op for op in ops if 'branch' in op]
    return {
        'mispredict': percent(branches, lambda op: 'mispredicted' in op),
        **{name: percent(loads, lambda op, name=name: column_of(op) == name)
           for name in ('l1', 'l2', 'l3', 'dram', 'remote', 'other')},
        'dtlb_miss': percent(accesses, lambda op: op['tlb'] != 'l1'),
        'dtlb_walk': percent(accesses, lambda op: op['tlb'] == 'walk'),
        'latency': mean(latencies),
        'latency_p95': latencies[math.ceil(len(latencies) * 95 / 100) - 1] if latencies else None,
        'tag_to_retire': mean([int(op['cycles']) + PIPELINE_DEPTH for op in ops]),
    }


def fetch_figures(fetches):
    with_status = [fetch for fetch in fetches if 'invalid_physical' not in fetch]
    attempted = [fetch for fetch in with_status if 'killed' not in fetch]
    completed = [fetch for fetch in with_status if 'completed' in fetch]
    return {
        'dropped': percent(fetches, lambda fetch: 'completed' not in fetch),
        'icache_miss': percent([] if MILAN else attempted,
                               lambda f: f.get('source', 'l1') != 'l1'),
        'op_cache_miss': percent(attempted if FROM_ZEN4 else [],
                                 lambda f: 'op_cache_miss' in f),
        'l2_miss': percent(completed if HAS_FETCH_L2_MISS else [],
                           lambda f: f['source'] not in ('l1', 'l2')),
        'itlb_miss': percent(attempted, lambda fetch: fetch['tlb'] != 'l1'),
        'itlb_walk': percent(attempted, lambda fetch: fetch['tlb'] == 'walk'),
        'latency': mean([int(fetch['stall']) + FETCH_HIT for fetch in completed]),
    }


with open(truth, encoding='ascii') as log:
    lines = [line for line in map(parse, log)
             if unit in line and 'seen' in line and 'invalid_rip' not in line]
symbols = subprocess.check_output(['nm', '-S', shutil.which(program)], text=True).splitlines()
extents = {w[3]: range(int(w[0], 16), int(w[0], 16) + int(w[1], 16))
           for w in map(str.split, symbols) if len(w) == 4}
rows = {row['symbol']: row for row in json.loads(subprocess.check_output(
    ['perf', 'ibs', 'report', '-i', data, '--' + unit, '--json']))}

for function in functions:
    own = [line for line in lines if int(line['pc'], 16) in extents[function]]
    assert len(own) >= 30, f'{function}: only {len(own)} samples'
    figures = op_figures(own) if unit == 'op' else fetch_figures(own)
    for name, true in {'samples': len(own), **figures}.items():
        shown = rows[function][name]
        print(function, name, shown, true)
        slack = 0.016 * true if name == 'latency_p95' and true else 0.006
        assert shown == true or abs(shown - true) <= slack
