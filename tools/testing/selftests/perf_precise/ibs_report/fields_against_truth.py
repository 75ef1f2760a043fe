#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: fields_against_truth.py CPU DATA TRUTH

Work out from the model's truth log which addresses and latencies each op sample
must have, and compare those that perf script -F ibs shows. The model puts junk
into every field that is not valid, so a field that is shown wrongly cannot match.
"""
import collections
import subprocess
import sys

cpu, data, truth = sys.argv[1:]
HAS_REFILL = cpu not in ('fam10h', 'fam14h', 'fam15h-m01')
# Erratum 717 makes the target of fam15h-m01 unreliable.
HAS_TARGET = cpu not in ('fam10h', 'fam15h-m01')
REFILL_CYCLES = {'l2': '7', 'walk': '40'}
FIELDS = ('ip', 'target', 'data_addr', 'phys_addr', 'tlb_refill_latency')


def parse(line):
    return dict(word.partition('=')[::2] for word in line.split())


def expected(op):
    linear, physical = 'invalid_linear' not in op, 'invalid_physical' not in op
    # From Zen 4 on, the physical address and the refill latency need both valid bits.
    zen4_valid = cpu not in ('zen4', 'zen5', 'zen6') or (linear and physical)
    return (op['pc'],
            op.get('target') if HAS_TARGET else None,
            op.get('addr') if linear else None,
            op.get('phys') if physical and zen4_valid else None,
            REFILL_CYCLES.get(op.get('tlb')) if HAS_REFILL and linear and zen4_valid else None)


with open(truth, encoding='ascii') as log:
    ops = [op for op in map(parse, log) if 'op' in op and 'seen' in op and 'invalid_rip' not in op]
script = subprocess.check_output(['perf', 'script', '-i', data, '-F', 'ibs'], text=True)
shown = collections.Counter(tuple(map(sample.get, FIELDS))
                            for sample in map(parse, script.splitlines()) if 'ip' in sample)
true = collections.Counter(map(expected, ops))

assert any('invalid_linear' in op or 'invalid_physical' in op for op in ops)
assert shown == true, f'only shown: {shown - true}\nonly true: {true - shown}'
