#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: mutate.py COUNT DIRECTORY

Add that many mutations of the files in the directory. They depend only on those files.
libFuzzer's own do not repeat, even with a seed, because they follow the order of the
directory and the coverage of code that hashes addresses.
"""
import pathlib
import random
import sys


def mutate(data: bytearray, rng: random.Random) -> None:
    at, other = rng.randrange(len(data)), rng.randrange(len(data))
    size = rng.randint(1, 8)
    kind = rng.randrange(5)
    if kind == 0:
        data[at] ^= 1 << rng.randrange(8)
    elif kind == 1:
        data[at] = rng.randrange(256)
    elif kind == 2:
        data[at:at + size] = bytes([rng.choice((0, 0xff))]) * size
    elif kind == 3:
        data[at:at] = data[other:other + size]
    elif size < len(data):
        del data[at:at + size]


def main(count: int, directory: pathlib.Path) -> None:
    seeds = sorted(directory.iterdir())
    rng = random.Random(1)
    for number in range(count):
        data = bytearray(rng.choice(seeds).read_bytes())
        for _ in range(rng.randint(1, 4)):
            mutate(data, rng)
        (directory / f'mutant-{number}').write_bytes(data)


main(int(sys.argv[1]), pathlib.Path(sys.argv[2]))
