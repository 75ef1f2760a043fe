/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Carries the count of cycles across the seams of a trace without CYC packets.
 *
 * The ordinary decoder then estimates the cycles from the time since tracing
 * last began, and rounds the result. A decoder that starts at a chunk does not
 * know that time, and would round differently. So the engine's decoders count
 * TSC ticks instead, which add up exactly, and note each change of the rule for
 * converting them. The reader of the streams converts them, in order.
 */
#ifndef __PERF_INTEL_PT_FAST_CYCLES_H
#define __PERF_INTEL_PT_FAST_CYCLES_H

#include "util/intel-pt-decoder/intel-pt-decoder.h"

/* A decoder has its count so far, and two earlier ones that its samples may still show. */
#define PT_CYCLE_COUNTS	3

struct pt_cycles_change {
	enum intel_pt_cycles_change	kind;
	double				cycles_per_tick;
	uint64_t			ticks[PT_CYCLE_COUNTS];
};

/* A zeroed structure is for the start of a trace. */
struct pt_cycles {
	struct pt_cycle_count {
		uint64_t	ticks, cycles;
	} start, at_change[PT_CYCLE_COUNTS];
	double	cycles_per_tick;
	bool	are_counted;	/* by CYC packets, so that a tick is a cycle from the start on */
};

/* Converts a count that a decoder has had since the last change, or had at that change. */
uint64_t pt_cycles__convert(const struct pt_cycles *cycles, uint64_t ticks);

/* @carry is what has to be added to the ticks of @change. */
void pt_cycles__change(struct pt_cycles *cycles, const struct pt_cycles_change *change,
		       uint64_t carry);

#endif /* __PERF_INTEL_PT_FAST_CYCLES_H */
