/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Dates the records of a jitdump for a hardware trace, which cannot be recorded on the
 * dump's CLOCK_MONOTONIC, and has nothing that relates the two clocks.
 *
 * Code must be mapped before it runs, and may be mapped early unless it replaces other
 * code. So code at a new address gets the time at which the JIT opened its dump. Other
 * code is dated as if the first record had been written then, which errs on the early side.
 */
#ifndef __PERF_JIT_CLOCK_H
#define __PERF_JIT_CLOCK_H

#include <stdbool.h>
#include <linux/types.h>

struct hashmap;
struct perf_session;

/* Set @opened, and zero the rest. */
struct jit_clock {
	u64		opened;		/* 0 if that was before the recording */
	u64		offset;
	u64		nr_records;
	struct hashmap	*used;		/* the addresses that have had code, in coarse steps */
};

/* Returns true if perf record refuses -k for one of the session's events. */
bool jit_clock__is_needed(const struct perf_session *session);

/* Returns perf's time for a record that puts @size bytes of code at @addr. */
u64 jit_clock__date(struct jit_clock *clock, u64 timestamp, u64 addr, u64 size);
void jit_clock__exit(struct jit_clock *clock);

#endif /* __PERF_JIT_CLOCK_H */
