/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts the gaps in an Intel PT trace and measures their length, by cause, for
 * the summary at the end of a command.
 *
 * The caller reports the start of each gap, and the time of each queue as it is
 * decoded. A gap ends at the first later time in its queue. All times are TSC
 * values.
 */
#ifndef __PERF_INTEL_PT_GAPS_H
#define __PERF_INTEL_PT_GAPS_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_tsc_conversion;

enum pt_gap_cause {
	PT_GAP_OVERFLOW,	/* an OVF packet */
	PT_GAP_FULL_BUFFER,	/* an AUX record with PERF_AUX_FLAG_TRUNCATED */
	PT_GAP_CAUSES
};

struct pt_gap_total {
	u64	nr;
	u64	nr_timed;	/* gaps whose start and end are both known */
	u64	ticks;
};

/* The totals of a session. Zero the structure to initialize it. */
struct pt_gaps {
	struct pt_gap_total	totals[PT_GAP_CAUSES];
	u64			traced_ticks;	/* gaps included, summed over the queues */
};

/* The gaps of a queue that have not ended yet. Zero the structure to initialize it. */
struct pt_queue_gaps {
	u64	now;
	struct {
		u64	nr, start;
	} open[PT_GAP_CAUSES];
};

/*
 * Reports a gap that begins at @start. If that is 0, or @queue is NULL, the gap
 * is counted but its length is not measured.
 */
void pt_gaps__open(struct pt_gaps *gaps, struct pt_queue_gaps *queue, enum pt_gap_cause cause,
		   u64 start);

/* Reports that @queue has trace at @now, which ends the gaps that began before it. */
void pt_gaps__advance(struct pt_gaps *gaps, struct pt_queue_gaps *queue, u64 now);

/*
 * Prints the summary if there were any gaps. It gives their share of the traced
 * time only if @whole_trace says that all of the trace was decoded.
 */
void pt_gaps__warn(const struct pt_gaps *gaps, struct perf_tsc_conversion *tc, bool whole_trace);

#endif /* __PERF_INTEL_PT_GAPS_H */
