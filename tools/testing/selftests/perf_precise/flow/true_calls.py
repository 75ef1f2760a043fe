#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: true_calls.py TRUTH MAPPINGS CSV

Compare the calls and the instructions of each function in the table of perf flow report with
the truth log of either model. The bounds of the functions come from readelf.
"""
import bisect
import collections
import csv
import os
import re
import subprocess
import sys

MMAP = re.compile(r'MMAP2? .*\[0x(\w+)\(0x(\w+)\) @ (\w+).*\]: ..x. (.*)')
SYMBOL = re.compile(r': (\w+) +(\w+) (?:I?FUNC|NOTYPE) +\w+ +\w+ +\d+ [^$\n]')
FDE = re.compile(r' FDE .* pc=(\w+)\.\.(\w+)')
X86_DIRECT_JUMP = re.compile(rb'[\xf2\x3e\x2e]?([\x70-\x7f\xe3\xe9\xeb]|\x0f[\x80-\x8f])')
ARM_BRANCH = re.compile(r'(\w+) cpu=(\d+) pc=(\w+)(?:.* target=(\w+))?')


def readelf(option, path):
    return subprocess.run(['readelf', '-W', option, path], capture_output=True, text=True,
                          errors='replace').stdout


class Binary:
    def __init__(self, path):
        self.code = open(path, 'rb').read()
        sections = readelf('-S', path)
        address, offset = re.search(r' \.text +\w+ +(\w+) (\w+)', sections).groups()
        bias = int(address, 16) - int(offset, 16)
        self.stubs = [range(int(start, 16), int(start, 16) + int(size, 16)) for start, size
                      in re.findall(r' \.i?plt\S* +\w+ +\w+ (\w+) (\w+)', sections)]

        symbols = readelf('-s', path)
        for first, rest in re.findall(r'Build ID: (..)(\w+)', readelf('-n', path)):
            symbols += readelf('-s', f'/usr/lib/debug/.build-id/{first}/{rest}.debug')
        sizes = {}
        for start, size in SYMBOL.findall(symbols):
            start = int(start, 16) - bias
            sizes[start] = max(sizes.get(start, 0), int(size, 0))
        # A symbol without a size lasts up to the next one.
        starts = sorted(sizes)
        self.symbols = [(start, start + sizes[start] if sizes[start] else after)
                        for start, after in zip(starts, starts[1:] + [len(self.code)])]
        self.frames = sorted((int(start, 16) - bias, int(end, 16) - bias) for start, end
                             in FDE.findall(readelf('--debug-dump=frames', path)))

    def function_at(self, offset):
        """Return None for a PLT stub, and for code with neither a symbol nor an FDE."""
        if any(offset in stubs for stubs in self.stubs):
            return None
        for ranges in self.symbols, self.frames:
            index = bisect.bisect(ranges, (offset + 1,))
            if index and offset < ranges[index - 1][1]:
                return ranges[index - 1][0]
        return None


def x86_pairs(truth):
    """Count each instruction's address, with that of the one before it on the CPU."""
    pairs, last = collections.Counter(), {}
    for line in open(truth):
        if not line.startswith('insns'):
            continue
        cpu = line.split()[1]
        before = last.get(cpu)
        for start, lengths in re.findall(r' (\w+)\+(\w+)', line):
            address = int(start, 16)
            for length in lengths:
                pairs[before, address] += 1
                before = address
                address += int(length, 16)
        last[cpu] = before
    return pairs


def arm_pairs(truth):
    ranges, going, last = collections.Counter(), {}, {}
    for kind, cpu, pc, target in (m.groups() for m in map(ARM_BRANCH.match, open(truth)) if m):
        end = int(pc, 16) + (4 if kind == 'branch' else 0)
        if kind != 'trace_on' and end > going[cpu]:
            ranges[last.get(cpu), going[cpu], end] += 1
            last[cpu] = end - 4
        elif kind == 'trace_on' and end != going.get(cpu):
            last[cpu] = None
        going[cpu] = int(target or pc, 16)

    pairs = collections.Counter()
    for (before, start, end), count in ranges.items():
        for address in range(start, end, 4):
            pairs[before, address] += count
            before = address
    return pairs


def is_arm_direct_jump(code):
    word = int.from_bytes(code[:4], 'little')
    return word >> 26 == 0x05 or word >> 24 == 0x54 or (word >> 26) & 0x1f == 0x0d


def is_arm_call(code):
    word = int.from_bytes(code[:4], 'little')
    return word >> 26 == 0x25 or word >> 10 == 0x358fc0


def main(truth, mmaps, table):
    mappings = [(int(start, 16), int(size, 16), int(offset, 16), name)
                for start, size, offset, name in MMAP.findall(open(mmaps).read())]
    binaries = {name: Binary(name) for *_, name in mappings if os.path.exists(name)}

    def place(address):
        name, offset = next((name, address - start + offset) for start, size, offset, name
                            in reversed(mappings) if start <= address < start + size)
        return name, offset, binaries[name].function_at(offset) if name in binaries else None

    pairs = x86_pairs(truth)
    is_direct_jump = X86_DIRECT_JUMP.match if pairs else is_arm_direct_jump
    is_arm = not pairs
    pairs = pairs or arm_pairs(truth)

    def enters(before, name, offset, function):
        """A jump to a function's own start is a loop. On Arm, glibc calls into _start's middle."""
        origin, origin_offset, origin_function = place(before)
        code = binaries[origin].code[origin_offset:origin_offset + 4] if origin in binaries else b''
        if (origin, origin_function) == (name, function):
            return offset == function and not is_direct_jump(code)
        return offset == function or (is_arm and is_arm_call(code))

    expected = collections.Counter()
    for (before, address), count in pairs.items():
        name, offset, function = place(address)
        expected[name, function, 'instructions'] += count
        if function and (enters(before, name, offset, function) if before else offset == function):
            expected[name, function, 'calls'] += count

    counted = collections.Counter()
    for row in csv.DictReader(open(table)):
        name = row['dso']
        if row['instructions'] == '0':
            continue
        function = int(row['offset'] or '0', 16)
        if name not in binaries or binaries[name].function_at(function) is None:
            function = None
        counted[name, function, 'instructions'] += int(row['instructions'])
        counted[name, function, 'calls'] += int(row['calls']) if function else 0

    wrong = [f'{key[0]}+{key[1] or 0:#x}: {counted[key]} {key[2]}, not {expected[key]}'
             for key in {*counted, *expected} if counted[key] != expected[key]]
    assert not wrong, '\n'.join(sorted(wrong)[:16] + [f'{len(wrong)} of {len(expected)}'])
    assert len(expected) > 200, len(expected)


main(*sys.argv[1:])
