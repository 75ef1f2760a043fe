#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Usage: newer.py file|pipe|zstd NAME...

Write NAME.data in that form, as Linux 7.3 and its perf would. The functions in KINDS are the names.
"""
import sys

import builder
import perf_data as data
from builder import (CODE, DATA_SRC, FIRST_ID, FORMAT_ID_GROUP, HARDWARE, HEAP, KERNEL,
                     PERIOD, PID, RAW, READ, SPE, TASK, TEXT, USER, attribute, recording, sideband)
from perf_data import pack, padded, record, string

(EXIT, FORK, MMAP2, CALLCHAIN_DEFERRED) = 4, 7, 10, 22
(THREAD_MAP, CPU_MAP, STAT_CONFIG, STAT, STAT_ROUND) = 73, 74, 75, 76, 77
(F_NUMA_TOPOLOGY, F_STAT, F_E_MACHINE) = 14, 19, 33
(ADDR, CALLCHAIN, REGS_USER, WEIGHT) = 8, 0x20, 0x1000, 0x4000
(REGS_INTR, PHYS_ADDR) = 1 << 18, 1 << 19
(INHERIT, MMAP, DEFER) = 1 << 1, 1 << 8, 3 << 38
(IN_KERNEL, IN_USER, USER_DEFERRED) = 2**64 - 128, 2**64 - 512, 2**64 - 640
(SOFTWARE, TOOL) = 1, 0xfffffffe
(ARM_SPE, UNKNOWN_TRACE) = 4, 7
THREAD = PID + 1
ROUND = record(data.FINISHED_ROUND)
FOREIGN_KERNEL = {data.F_BUILD_ID: builder.foreign().features[data.F_BUILD_ID]}


def words(*values):
    return pack(f'{len(values)}Q', *values)


def counted(*values):
    return words(len(values), *values)


def sample(tid, time, ip, rest, mode=USER):
    return record(data.SAMPLE, words(FIRST_ID, ip) + pack('II', PID, tid) + words(time, 0) + rest,
                  mode)


def of_thread(kind, tid, time, body):
    return record(kind, body + pack('II', PID, tid) + words(time, 0, FIRST_ID), USER)


def task(kind, time):
    return of_thread(kind, THREAD, time, pack('4IQ', PID, PID, THREAD, PID, time))


def waiting(tid, time, cookie, rest=b''):
    """A sample in the kernel, whose address there is its time."""
    chain = counted(IN_KERNEL, TEXT + time, USER_DEFERRED, cookie)
    return sample(tid, time, TEXT + time, words(1) + chain + rest, KERNEL)


def frames(tid, time, cookie, *offsets):
    return of_thread(CALLCHAIN_DEFERRED, tid, time,
                     words(cookie) + counted(*[CODE + offset for offset in offsets]))


def deferred():
    return recording({'cycles': attribute(HARDWARE, 0, PERIOD | CALLCHAIN, DEFER | MMAP)}, [
        task(FORK, 5),
        waiting(PID, 0x10, 1), waiting(THREAD, 0x11, 1), waiting(PID, 0x12, 1),
        frames(THREAD, 0x13, 1, 0xb1, 0xb2),
        sample(THREAD, 0x14, CODE + 0xc1, words(1) + counted(IN_USER, CODE + 0xc1)),
        ROUND, ROUND,
        # The first is from another CPU's buffer, and the last is taken on the way out.
        frames(PID, 0x20, 1, 0xa1, 0xa2), waiting(PID, 0x19, 1), waiting(PID, 0x21, 1),
        # The frames of this one are lost.
        sample(PID, 0x22, CODE + 0xc2, words(1) + counted(USER_DEFERRED, 3)),
        waiting(PID, 0x23, 5), frames(PID, 0x24, 5, 0xa3),
        waiting(THREAD, 0x25, 7), task(EXIT, 0x26), frames(THREAD, 0x27, 7, 0xb3),
        waiting(PID, 0x28, 9),
    ], FOREIGN_KERNEL)


def sleeper():
    """A thread sleeps while another one has 70 MB of samples."""
    def raw(size):
        return pack('I', size) + bytes(size)

    busy = [sample(PID, 0x20 + nr, CODE, words(1) + counted(IN_USER, CODE) + raw(64004)) + ROUND
            for nr in range(1100)]
    return recording({'cycles': attribute(HARDWARE, 0, PERIOD | CALLCHAIN | RAW, DEFER)},
                     [task(FORK, 5), waiting(THREAD, 0x10, 1, raw(4)), *busy,
                      frames(THREAD, 0x1000, 1, 0xb1)])


def inherited():
    """Two threads count apart, and the second one's number is then used again."""
    def counts(tid, time, cycles):
        return sample(tid, time, CODE, words(1, 2, cycles, FIRST_ID, 3 * cycles, FIRST_ID + 1))

    events = {name: attribute(HARDWARE, config, PERIOD | READ, INHERIT, FORMAT_ID_GROUP)
              for config, name in enumerate(('cycles', 'instructions'))}
    return recording(events, [
        task(FORK, 5), counts(PID, 10, 100), counts(THREAD, 11, 10), counts(PID, 12, 300),
        counts(THREAD, 13, 30), task(EXIT, 14), task(FORK, 15), counts(THREAD, 16, 50),
    ])


def off_cpu():
    def slept(time, period, *offsets):
        raw = TASK + words(period) + counted(IN_USER, *[CODE + at for at in offsets]) + words(1)
        return record(data.SAMPLE, words(FIRST_ID, 0, 0, time, 0, 0)
                      + pack('I', len(raw) + 4) + raw + bytes(4), USER)

    return recording({'offcpu-time': attribute(SOFTWARE, 10, PERIOD | RAW)},
                     [slept(10, 5000, 0xa1, 0xa2), slept(11, 7000, 0xb1)])


def vectors():
    """AX is followed by two vectors of two words and a predicate, for both sets of registers."""
    def regs(ax):
        return words(2 | 4, ax, 2, 2, 1, 1, *range(5))

    attr = bytearray(attribute(HARDWARE, 0, PERIOD | REGS_USER | WEIGHT | REGS_INTR | PHYS_ADDR)
                     + bytes(48))
    attr[4], attr[80], attr[96] = len(attr), 1, 1
    attr[144:] = pack('4H2I2Q', 1, 1, 2, 0, 1, 1, 3, 3)
    made = recording({'cycles': bytes(attr)}, [
        sample(PID, 10, CODE, words(1) + regs(0xaa) + words(77) + regs(0xbb) + words(0x5000))])
    del made.features[data.F_EVENT_DESC]
    return made


def levels():
    """A load that hits in L0, and one that finds a modified line in L2."""
    load_hit, l2, hitm = 2 | 2 << 5, 0x20 << 5 | 2 << 33, 0x10 << 19
    return recording({'mem-loads': attribute(HARDWARE, 0, ADDR | PERIOD | WEIGHT | DATA_SRC)}, [
        record(data.SAMPLE, words(FIRST_ID, CODE) + TASK + words(10 + nr, HEAP, 0, 1, 9, source),
               USER) for nr, source in enumerate((load_hit | 7 << 33, load_hit | l2 | hitm))
    ], {F_NUMA_TOPOLOGY: pack('IIQQ', 1, 0, 1, 1) + string('0-1')})


def stat():
    """Two intervals with 5 and 7 page faults, and a user_time that has no ID."""
    def interval(time, faults):
        return [record(STAT, pack('Qii3Q', FIRST_ID, -1, 0, faults, time, time)),
                record(STAT, pack('Qii3Q', 0, -1, 0, 999, 1, 1)),
                record(STAT_ROUND, words(0, time))]

    made = recording({'page-faults': attribute(SOFTWARE, 2, 0), 'user_time': attribute(TOOL, 2, 0)},
                     [], {F_STAT: b''})
    made.events[1] = made.events[1][0], b''
    made.records = [record(THREAD_MAP, words(1, PID) + padded(b'program', 16)),
                    record(CPU_MAP, padded(pack('HHh', 0, 1, -1))),
                    record(STAT_CONFIG, words(3, 0, 1, 1, 1000, 2, 1)),
                    *interval(10**9, 5), *interval(2 * 10**9, 5 + 7)]
    return made


def spe_recording(cpus, header=None):
    """A CPU is its MIDR, its event filter, and its ops: a store bit, a source and events."""
    records, blocks = [], b''
    for cpu, (midr, event_filter, ops) in enumerate(cpus):
        blocks += words(0x1010101010101010, cpu, 4, midr, SPE, 256, event_filter)
        packets = padded(b''.join(
            pack('BQBQBIBBBIBQBHBQ', 0xb0, CODE, 0xb4, CODE, 0x64, PID, 0x49, store, 0x62, events,
                 0xb2, HEAP + 0x100 * cpu + nr, 0x53, source, 0x71, 10000 * (cpu + 1) + nr)
            for nr, (store, source, events) in enumerate(ops)))
        records.append(record(data.AUXTRACE, pack('3Q4I', len(packets), 0, 0, cpu, PID, cpu, 0))
                       + packets)
    info = pack('II', ARM_SPE, 0) + words(*header or (2, 4, SPE, len(cpus))) + blocks
    return recording({'arm_spe_0//': attribute(SPE, 1, DATA_SRC)}, records, {
        data.F_ARCH: string('aarch64'),
        data.F_NRCPUS: pack('II', len(cpus), len(cpus)),
        data.F_CPUID: string(f'{cpus[0][0]:#018x}'),
        data.F_AUXTRACE: b'',
    }, first=[record(data.TIME_CONV, words(0, 1, 0)), record(data.AUXTRACE_INFO, info)])


def spe(header=None):
    """Source 8 on a Neoverse V2, an AmpereOne and a HIP12, and a CPU that has only events."""
    l1_miss, l2, l2_miss = 12, 1 << 19, 3 << 19
    modified, fetched, snooped = 1 << 21, 1 << 22, 1 << 23
    return spe_recording([
        (0x410fd4f1, 0, [(0, 8, 0)]), (0xc00fac40, 0, [(0, 8, 0)]), (0x480fd060, 0, [(0, 8, 0)]),
        (0x410fd080, snooped, [(0, 8, l1_miss | l2), (0, 8, l1_miss | fetched),
                               (1, 8, l1_miss | l2_miss),
                               (0, 8, l1_miss | l2 | snooped | modified)]),
    ], header)


def spe_too_many_cpus():
    return spe((2, 4, SPE, 1 << 61))


def spe_other_pmu():
    return spe((2, 4, SPE + 1, 4))


def mapped_ids():
    """A trace whose build ID is only in a mapping."""
    made = spe()
    made.records.insert(2, sideband(MMAP2, TASK + words(2 * CODE, 0x1000, 0) + pack('I', 20)
                                    + b'\x11' * 20 + pack('II', 5, 2) + padded(b'/no/library\0'),
                                    3, mode=USER | 1 << 14))
    return made


def short_arch():
    made = builder.twins()
    made.features |= {data.F_ARCH: string('x86'), F_E_MACHINE: pack('II', 62, 0)}
    return made


def unknown_trace():
    made = builder.twins()
    made.records[:0] = [record(data.AUXTRACE_INFO, pack('IIQ', UNKNOWN_TRACE, 0, 0)),
                        record(data.AUXTRACE, pack('3Q4I', 16, 0, 0, 0, PID, 0, 0)) + bytes(16)]
    return made


KINDS = (deferred, sleeper, inherited, off_cpu, vectors, levels, stat, spe, spe_too_many_cpus,
         spe_other_pmu, mapped_ids, short_arch, unknown_trace)

if __name__ == '__main__':
    for kind in KINDS:
        if kind.__name__ in sys.argv[2:]:
            with open(kind.__name__ + '.data', 'wb') as file:
                file.write(getattr(kind(), 'as_' + sys.argv[1])())
