#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: true_edges.py TRUTH MAPPINGS CSV

Compare the edges of one thread's user code with the instructions of the truth log.
"""
import collections
import csv
import re
import sys

MMAP = re.compile(r'MMAP2? .*\[0x(\w+)\(0x(\w+)\) @ (\w+).*\]: ..x. (.*)')


def instructions(path):
    for line in open(path):
        if not line.startswith('insns'):
            continue
        for start, lengths in re.findall(r' (\w+)\+(\w+)', line):
            address = int(start, 16)
            for length in lengths:
                yield address, int(length, 16)
                address += int(length, 16)


def main(truth, mmaps, table):
    mappings = [(int(start, 16), int(size, 16), int(offset, 16), name)
                for start, size, offset, name in MMAP.findall(open(mmaps).read())]

    def place(address):
        return next((name, address - start + offset) for start, size, offset, name
                    in reversed(mappings) if start <= address < start + size)

    ran = list(instructions(truth))
    pairs = collections.Counter((a, b, a + size == b) for (a, size), (b, _) in zip(ran, ran[1:]))
    expected = {(place(a), place(b)): n for (a, b, adjacent), n in pairs.items() if not adjacent}
    # The log does not tell a jump to the next instruction from no jump.
    unseen = {(place(a), place(b)) for a, b, adjacent in pairs if adjacent}

    counted = {((row['from_dso'], int(row['from_offset'], 16)),
                (row['to_dso'], int(row['to_offset'], 16))): int(row['count'])
               for row in csv.DictReader(open(table)) if row['to_dso'] != '[unknown]'}
    counted = {edge: n for edge, n in counted.items() if edge not in unseen}

    assert len(expected) > 500, len(expected)
    assert counted == expected, sorted(set(counted.items()) ^ set(expected.items()))[:10]


main(*sys.argv[1:])
