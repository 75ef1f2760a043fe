#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Usage: builder.py NAME...

Write NAME.data, a recording of a kind that no guest can make. The functions below are the names.
"""
import sys

import perf_data as data
from perf_data import pack, padded, record, string

PID, CPUS, FIRST_ID = 100, 2, 50
CODE, HEAP, TEXT = 0x400000, 0x800000, 0xffffffff81000000
KERNEL, USER = 1, 2
(IP, TID, TIME, READ, CPU, PERIOD, RAW) = 1, 2, 4, 0x10, 0x80, 0x100, 0x400
(DATA_SRC, IDENTIFIER) = 0x8000, 0x10000
(EXCLUDE_USER, EXCLUDE_KERNEL, SAMPLE_ID_ALL) = 1 << 4, 1 << 5, 1 << 18
(HARDWARE, TRACEPOINT, SPE) = 0, 2, 8
FORMAT_ID_GROUP = 12
TASK = pack('II', PID, PID)


def attribute(kind, config, fields, flags=0, read_format=0):
    return pack('II5Q', kind, 128, config, 1024, IDENTIFIER | IP | TID | TIME | CPU | fields,
                read_format, SAMPLE_ID_ALL | flags).ljust(128, b'\0')


def sideband(kind, body, time, cpu=0, mode=USER):
    return record(kind, body + TASK + pack('3Q', time, cpu, FIRST_ID), mode)


def sample(event, ip, time, period, rest=b'', mode=USER):
    return record(data.SAMPLE, pack('QQ', FIRST_ID + event, ip) + TASK
                  + pack('3Q', time, 0, period) + rest, mode)


def recording(events, records, features=None, comm=b'program', first=()):
    """The events are attributes by name. The program that ran does not exist."""
    ids = [pack('Q', FIRST_ID + nr) for nr in range(len(events))]
    described = [attr + pack('I', 1) + string(name) + own
                 for (name, attr), own in zip(events.items(), ids)]
    features = {
        data.F_ARCH: string('x86_64'),
        data.F_NRCPUS: pack('II', CPUS, CPUS),
        data.F_CPUID: string('GenuineIntel,6,106,6'),
        data.F_EVENT_DESC: pack('II', len(events), 128) + b''.join(described),
        **(features or {}),
    }
    return data.Recording(list(zip(events.values(), ids)), features, [
        *first,
        sideband(data.MMAP, pack('ii3Q', -1, 0, TEXT, 0x1000, TEXT)
                 + padded(b'[kernel.kallsyms]_text\0'), 0, mode=KERNEL),
        sideband(data.COMM, TASK + padded(comm + b'\0'), 1),
        sideband(data.MMAP, TASK + pack('3Q', CODE, 0x1000, 0) + padded(b'/no/program\0'), 2),
        *records,
        record(data.FINISHED_ROUND),
    ])


def spe_trace(cpu):
    pc, target, address, latency, events, timestamp = 0xb0, 0xb1, 0xb2, 0x98, 0x52, 0x71
    load, store, branch = b'\x49\0', b'\x49\1', b'\x4a\1'
    retired, l1_access, l1_refill, mispredicted, llc_access, llc_miss = 2, 4, 8, 128, 256, 512
    ops = ([(load, l1_access, 4)] * 10
           + [(load, l1_access | l1_refill | llc_access | llc_miss, 200)] * 5
           + [(store, l1_access, 2)] * 4
           + [(branch, mispredicted, 12)] * 3)
    packets = b''
    for nr, (op, happened, cycles) in enumerate(ops):
        packets += pack('BQ', pc, CODE + 4 * cycles) + op
        packets += pack('BHBH', events, retired | happened, latency, cycles)
        packets += pack('BQ', target, CODE) if op == branch else pack('BQ', address, HEAP + 8 * nr)
        packets += pack('BQ', timestamp, 1000 + 10 * nr + cpu)
    return padded(packets)


def spe():
    """Each CPU samples 10 loads that hit, 5 that miss, 4 stores and 3 branches."""
    auxtrace_arm_spe, records = 4, []
    for cpu in range(CPUS):
        packets = spe_trace(cpu)
        records += [
            sideband(data.ITRACE_START, TASK, 10 + cpu, cpu),
            sideband(data.AUX, pack('3Q', 0, len(packets), 0), 2000 + cpu, cpu),
            record(data.AUXTRACE, pack('3Q4I', len(packets), 0, 0, cpu, PID, cpu, 0)) + packets,
        ]
    return recording({'arm_spe_0//': attribute(SPE, 1, DATA_SRC)}, records, {
        data.F_ARCH: string('aarch64'),
        data.F_CPUID: string('0x00000000410fd080'),
        data.F_AUXTRACE: b'',
    }, first=[record(data.TIME_CONV, pack('3Q', 0, 1, 0)),
              record(data.AUXTRACE_INFO, pack('IIQQ', auxtrace_arm_spe, 0, SPE, 1))])


def twins():
    """Two events of one type and config, with periods of 1000 and 3000, and an odd command."""
    events = {'cycles:u': attribute(HARDWARE, 0, PERIOD, EXCLUDE_KERNEL),
              'cycles:k': attribute(HARDWARE, 0, PERIOD, EXCLUDE_USER)}
    samples = [sample(nr % 2, CODE, 10 + nr, 3000 if nr % 2 else 1000) for nr in range(8)]
    return recording(events, samples, comm='Grüße "\\\x1b'.encode() + b'\xff')


def group():
    """Three periods of 1000 cycles, with 2000 instructions, none, and 500."""
    events = {name: attribute(HARDWARE, config, PERIOD | READ, read_format=FORMAT_ID_GROUP)
              for config, name in enumerate(('cycles', 'instructions'))}
    samples = [sample(0, CODE, 10 * nr, 1000,
                      pack('5Q', 2, 1000 * nr, FIRST_ID, total, FIRST_ID + 1))
               for nr, total in enumerate((2000, 2000, 2500), 1)]
    return recording(events, samples,
                     {data.F_GROUP_DESC: pack('I', 1) + string('{anon_group}') + pack('II', 0, 2)})


def tracing_data(system, tracepoints):
    """A tracepoint has fields of 32 bits, and its position as its ID."""
    def field(name, offset, size):
        return f'\tfield:unsigned int {name};\toffset:{offset};\tsize:{size};\tsigned:0;\n'

    def sized(text):
        return pack('Q', len(text)) + text.encode()

    formats = [sized(f'name: {name}\nID: {nr}\nformat:\n' + field('common_type', 0, 2)
                     + field('common_pid', 4, 4) + '\n' + field(first, 8, 4) + field(second, 12, 4)
                     + f'\nprint fmt: "%u", REC->{first}\n')
               for nr, (name, (first, second)) in enumerate(tracepoints.items(), 1)]
    return (b'\x17\x08\x44tracing0.6\0' + pack('BBI', 0, 8, 4096)
            + b'header_page\0' + sized(field('timestamp', 0, 8) + field('commit', 8, 8))
            + b'header_event\0' + sized('') + pack('II', 0, 1)
            + system.encode() + b'\0' + pack('I', len(formats)) + b''.join(formats)
            + pack('IIQ', 0, 0, 0))


def traced(system, tracepoints, hits):
    """A hit is the position of a tracepoint, a time, and the values of its two fields."""
    events = {f'{system}:{name}': attribute(TRACEPOINT, nr, PERIOD | RAW)
              for nr, name in enumerate(tracepoints, 1)}
    samples = [sample(nr, CODE, time, 1, padded(pack('5I', 20, nr + 1, PID, *values)))
               for nr, time, *values in hits]
    return recording(events, samples, {data.F_TRACING_DATA: tracing_data(system, tracepoints)})


def kvm():
    """A guest exits 6 times for HLT and 3 times for CPUID, each time for a microsecond."""
    hits = [(0, 10, 0, 0)]
    for nr, reason in enumerate((12, 12, 10) * 3, 1):
        hits += [(1, 5000 * nr, reason, 0), (0, 5000 * nr + 1000, 0, 0)]
    return traced('kvm', {'kvm_entry': ('vcpu_id', 'rip'), 'kvm_exit': ('exit_reason', 'isa')},
                  hits)


def lock():
    """Five waits of 2 microseconds for one spinlock."""
    hits = []
    for nr in range(1, 6):
        hits += [(0, 5000 * nr, HEAP, 1), (1, 5000 * nr + 2000, HEAP, 0)]
    return traced('lock', {'contention_begin': ('lock_addr', 'flags'),
                           'contention_end': ('lock_addr', 'ret')}, hits)


def idle():
    """The first event has no samples, and the second has three."""
    events = {name: attribute(HARDWARE, config, PERIOD)
              for config, name in enumerate(('cycles', 'instructions'))}
    return recording(events, [sample(1, CODE, 10 + nr, 1000) for nr in range(3)])


def foreign():
    """A sample in a kernel that is not running here."""
    build_id = record(0, pack('i', -1) + bytes(range(1, 25)) + padded(b'[kernel.kallsyms]\0', 64),
                      KERNEL)
    return recording({'cycles': attribute(HARDWARE, 0, PERIOD)},
                     [sample(0, TEXT + 16, 10, 1000, mode=KERNEL)], {data.F_BUILD_ID: build_id})


def empty():
    return recording({'cycles': attribute(HARDWARE, 0, PERIOD)}, [])


if __name__ == '__main__':
    for wanted in sys.argv[1:]:
        with open(wanted + '.data', 'wb') as file:
            file.write(globals()[wanted]().as_file())
