#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Write NAME.data, a recording with most kinds of records and features, and NAME.map.

Sample N has the address 0x1000 + N. The lines of the map are
    whole OFFSET SAMPLES       a record ends there, and so many samples are complete
    field NAME OFFSET WIDTH    a size or a count
"""
import argparse
import struct

(MMAP, COMM, SAMPLE, MMAP2, NAMESPACES, TEXT_POKE) = 1, 3, 9, 10, 16, 20
(ATTR, FINISHED_ROUND, ID_INDEX, AUXTRACE, THREAD_MAP, CPU_MAP) = 64, 68, 69, 71, 73, 74
(FEATURE, COMPRESSED, PADDED_COMPRESSED) = 80, 81, 83
(BUILD_ID, EVENT_DESC, AUXTRACE_INDEX, COMPRESSION) = 2, 12, 18, 27
(CALLCHAIN_DEFERRED, BPF_METADATA) = 22, 84
UNKNOWN_RECORDS = (40, 63, 99, 1000)
UNKNOWN_FEATURES = (60, 200)
UNUSED_FEATURES = (32, 33, 34)
USER_DEFERRED = 2**64 - 640
# IP, TID, TIME, CALLCHAIN, ID, PERIOD and RAW
SAMPLE_TYPE = 0x567
(SAMPLE_ID_ALL, DEFER_CALLCHAIN, DEFER_OUTPUT) = 18, 38, 39
MAGIC = int.from_bytes(b'PERFILE2', 'little')
PID, ID, CPUS = 100, 7, 2


class Bytes:
    """Bytes that know where their sizes and counts are."""

    def __init__(self, *parts):
        self.data, self.fields = b'', []
        for part in parts:
            if isinstance(part, Bytes):
                self.fields += [(name, len(self) + at, width) for name, at, width in part.fields]
                part = part.data
            self.data += part

    def __len__(self):
        return len(self.data)

    def named(self, prefix):
        self.fields = [(f'{prefix}.{name}', at, width) for name, at, width in self.fields]
        return self


def pack(layout, *values):
    return struct.pack(('>' if options.big_endian else '<') + layout, *values)


def count(name, layout, value):
    field = Bytes(pack(layout, value))
    field.fields = [(name, 0, len(field))]
    return field


def padded(data, alignment=8):
    return data + bytes(-len(data) % alignment)


def string(text):
    data = padded(text.encode() + b'\0', 64)
    return Bytes(count('length', 'I', len(data)), data)


def listed(layout, *items):
    return Bytes(count('count', layout, len(items)), *items)


def section(name, offset, size):
    return Bytes(count('offset', 'Q', offset), count('size', 'Q', size)).named(name)


def record(kind, *parts):
    body = Bytes(*parts)
    return Bytes(pack('IH', kind, 2), count('size', 'H', 8 + len(body)), body).named(f'type{kind}')


def kernel_record(kind, *parts, time=1):
    return record(kind, *parts, pack('IIQQ', PID, PID, time, ID))


def attribute():
    flags = [SAMPLE_ID_ALL] + [DEFER_CALLCHAIN, DEFER_OUTPUT] * options.deferred
    flags = sum(1 << (63 - flag if options.big_endian else flag) for flag in flags)
    known = Bytes(pack('I', 1), count('attr_size', 'I', options.attr_size),
                  pack('5Q', 0, 1000, SAMPLE_TYPE, 0, flags))
    rest = bytearray(options.attr_size - len(known))
    if options.new_fields:
        rest[-1] = 1
    return Bytes(known, bytes(rest))


def sample(nr):
    chain = (USER_DEFERRED, nr) if options.deferred else (0x1000 + nr,)
    return record(SAMPLE, pack('QIIQQQ', 0x1000 + nr, PID, PID, 10 + nr, ID, 1000),
                  listed('Q', *[pack('Q', entry) for entry in chain]),
                  count('raw_size', 'I', 4), bytes(4))


def deferred_frames(nr):
    return kernel_record(CALLCHAIN_DEFERRED, pack('Q', nr),
                         listed('Q', pack('Q', 0x1000 + nr), pack('Q', 0x1800 + nr)), time=10 + nr)


def features():
    cpus = listed('I', string('0-1'))
    capabilities = listed('I', Bytes(string('branches'), string('32')))
    found = {
        BUILD_ID: record(0, pack('i', -1), bytes(24), padded(b'/no/program\0', 64)),
        3: string('host'),
        6: string('x86_64'),
        7: Bytes(count('cpus', 'I', CPUS), pack('I', CPUS)),
        9: string('AuthenticAMD,25,17,1'),
        11: listed('I', string('perf'), string('record')),
        EVENT_DESC: Bytes(count('count', 'I', 1), count('attr_size', 'I', options.attr_size),
                          attribute().data, count('ids', 'I', 1), string('ticks'),
                          pack('Q', ID)),
        13: Bytes(cpus, cpus, bytes(8 * CPUS), cpus, bytes(4 * CPUS)),
        14: listed('I', Bytes(pack('IQQ', 0, 1, 1), string('0-1'))),
        16: listed('I', Bytes(pack('I', 1), string('software'))),
        17: listed('I', Bytes(string('group'), pack('I', 0), count('members', 'I', 1))),
        AUXTRACE_INDEX: listed('Q'),
        20: Bytes(pack('I', 1), listed('I', Bytes(pack('4I', 1, 64, 64, 8), string('Data'),
                                                  string('32K'), string('0')))),
        22: Bytes(pack('QQ', 1, 4096), listed('Q', Bytes(pack('QQ', 0, 1), count('bits', 'Q', 1),
                                                         pack('Q', 1)))),
        28: capabilities,
        30: listed('I', Bytes(string('cpu_core'), string('0-1'))),
        31: listed('I', Bytes(capabilities, string('cpu_core'))),
    }
    if options.zstd:
        found[COMPRESSION] = Bytes(pack('5I', 0, 1, 1, 1, 1 << 19))
    if options.unknown or options.unknown_features:
        found.update({number: Bytes(b'\xff' * 24) for number in UNKNOWN_FEATURES})
    if options.unused:
        found.update({number: Bytes(pack('II', 64, 0)) for number in UNUSED_FEATURES})
    return [(number, found[number].named(f'feature{number}')) for number in sorted(found)]


def compress(records, kind):
    """One zstd stream of stored blocks, whose ends are not those of the records."""
    plain, start, ends = b'', b'\x28\xb5\x2f\xfd\x00\x50', []
    for data, samples in records:
        plain += data.data
        ends.append((len(plain), samples))
    for at in range(0, len(plain), 501):
        block = plain[at:at + 501]
        data, start = start + (len(block) << 3).to_bytes(3, 'little') + block, b''
        if kind == PADDED_COMPRESSED:
            data = Bytes(count('data_size', 'Q', len(data)), padded(data))
        yield record(kind, data), max(n for end, n in ends if end <= at + len(block))


def records():
    """Each with the number of samples so far."""
    task, where = pack('II', PID, PID), pack('3Q', 0x1000, 0x1000, 0)
    first = [
        record(ID_INDEX, listed('Q', Bytes(pack('Q', ID), count('index', 'Q', 0), bytes(16)))),
        record(THREAD_MAP, listed('Q', pack('Q16s', PID, b'program'))),
        record(CPU_MAP, pack('H', 0), listed('H', pack('H', 0), pack('H', 1))),
        Bytes(record(AUXTRACE, count('trace_size', 'Q', 16), bytes(16), count('index', 'I', 0),
                     bytes(12)), bytes(16)) if options.trace else record(FINISHED_ROUND),
    ]
    if options.unused:
        first.append(record(BPF_METADATA, bytes(512), pack('Q', 0)))
    ring = [(data, 0) for data in (
        kernel_record(COMM, task, b'program\0'),
        kernel_record(MMAP, task, where, padded(b'/no/program\0')),
        kernel_record(MMAP2, task, where, bytes(24), pack('II', 5, 2), padded(b'/no/program\0')),
        kernel_record(NAMESPACES, task, listed('Q', *[bytes(16)] * 7)),
        kernel_record(TEXT_POKE, pack('Q', 0), count('old', 'H', 2), count('new', 'H', 2),
                      bytes(4)),
    )]
    for nr in range(1, options.samples + 1):
        ring.append((sample(nr), nr))
        if options.deferred:
            ring.append((deferred_frames(nr), nr))
        if options.unknown and nr <= len(UNKNOWN_RECORDS):
            kind = UNKNOWN_RECORDS[nr - 1]
            ring.append((kernel_record(kind, b'\xff' * 16, time=10 + nr) if kind < ATTR else
                         record(kind, b'\xff' * 16), nr))
    return [(data, 0) for data in first] + list(compress(ring, options.zstd) if options.zstd
                                                else ring)


def as_pipe():
    head = Bytes(pack('Q', MAGIC), pack('Q', 16), record(ATTR, attribute(), pack('Q', ID)),
                 *[record(FEATURE, pack('Q', number), data) for number, data in features()
                   if number not in (BUILD_ID, AUXTRACE_INDEX)],
                 record(FEATURE, pack('Q', max(31, *dict(features())) + 1)))
    return head, b''


def as_file(size):
    event = Bytes(attribute(), section('ids', 104, 8))
    start = 112 + len(event)
    bits = sum(1 << number for number, _ in features())
    head = Bytes(pack('Q', MAGIC), count('header_size', 'Q', 104),
                 count('entry_size', 'Q', len(event)), section('attrs', 112, len(event)),
                 section('data', start, 0 if options.unfinished else size), bytes(16),
                 pack('4Q', *[bits >> at & (2**64 - 1) for at in range(0, 256, 64)]),
                 pack('Q', ID), event)

    table, offset = [], start + size + 16 * len(features())
    for number, data in features():
        table.append(section(f'section{number}', offset, len(data)))
        offset += len(data)
    return head, b'' if options.unfinished else Bytes(*table, *dict(features()).values())


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('name')
    parser.add_argument('--samples', type=int, default=20)
    parser.add_argument('--attr-size', type=int, default=136)
    parser.add_argument('--zstd', type=int, choices=(COMPRESSED, PADDED_COMPRESSED))
    for flag in ('pipe', 'unfinished', 'unknown', 'unknown-features', 'unused', 'deferred',
                 'new-fields', 'trace', 'big-endian'):
        parser.add_argument('--' + flag, action='store_true')
    return parser.parse_args()


def main():
    stored = records()
    body = Bytes(*[data for data, _ in stored])
    head, tail = as_pipe() if options.pipe else as_file(len(body))
    whole = Bytes(head, body, tail)
    with open(options.name + '.data', 'wb') as file:
        file.write(whole.data)
    with open(options.name + '.map', 'w') as file:
        offset = len(head)
        for data, samples in stored:
            offset += len(data)
            print('whole', offset, samples, file=file)
        for field in whole.fields:
            print('field', *field, file=file)


options = parse_arguments()
main()
