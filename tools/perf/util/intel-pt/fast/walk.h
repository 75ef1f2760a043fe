/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The walker, which follows TNT and TIP packets through the cached runs of
 * blocks, and takes the timing packets between them. It stops before anything
 * else, which the ordinary decoder then takes as a slow step.
 *
 * It works on a struct pt_flow, and knows nothing of that decoder: handover.h
 * moves the state between the two.
 */
#ifndef __PERF_INTEL_PT_FAST_WALK_H
#define __PERF_INTEL_PT_FAST_WALK_H

#include <linux/bits.h>

#include "util/auxtrace/stream.h"
#include "util/auxtrace/view.h"
#include "clock.h"

/* More instructions than any trace has, but few enough that adding a count cannot wrap. */
#define PT_NO_PERIOD_END	BIT_ULL(62)

#define PT_STACK_SIZE		1024

/* Where a trace has come to. Instructions are counted from the start of the walk. */
struct pt_flow {
	const u8			*at;		/* the next packet */
	const u8			*end;		/* a packet from here on may be cut off */
	u64				ip, last_ip;
	bool				has_read_ip;
	u64				tnt;		/* the next bit is the highest */
	int				nr_tnt;
	u64				nr_insns;
	bool				has_decided;	/* a branch by the trace */
	const struct itrace_run		*last_run;

	/* The part of the return stack that the walker can reach. */
	u64				*stack;
	size_t				depth;
	bool				has_deeper_stack;

	struct pt_clock			clock;
	u64				timestamp_insn;	/* the count at the clock's last time */

	/*
	 * Samples get a new time only from the branch that the next TNT or TIP packet
	 * is for. Until then it is pending, and they keep these values.
	 */
	bool				is_pending;
	u64				sample_timestamp, sample_insn;
	u64				sample_cycles, exact_cycles;

	/*
	 * The walker stops before a sample period can end: at this count, or at this
	 * TSC, to which each instruction since the last time adds a tick.
	 */
	u64				period_end;
	u64				period_end_time, period_ticks;
};

/* What goes into the stream. */
enum pt_walk_output {
	PT_WALK_NOTHING,	/* but the times of taken branches */
	PT_WALK_RUNS,
	PT_WALK_TIMED_RUNS,
	PT_WALK_TIMED_CALLS,	/* only the runs that bring a time or change the call stack */
};

struct pt_walk {
	struct pt_flow			flow;
	enum pt_walk_output		output;
	bool				samples_every_insn, approximates_ipc;
	bool				reports_every_time;	/* or else the first and the last */
	struct itrace_view		*view;
	struct itrace_stream		*stream;
	const struct itrace_mapping	*mapping;	/* of the flow's address; it has a region */

	/* The walker reads no packet from @limit on, and stops once the time is @until. */
	const u8			*limit;
	u64				until;

	/* These are private. */
	struct itrace_item		*first_item;
	u64				reported_time;
	const u8			*crossed_at;	/* into another mapping */
	int				nr_crossings;
};

void pt_walk__run(struct pt_walk *walk);

#endif /* __PERF_INTEL_PT_FAST_WALK_H */
