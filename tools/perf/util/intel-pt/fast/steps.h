/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the ordinary decoder's steps into a stream, in one of two forms.
 *
 * For perf's samples a step goes in whole, as a record, because intel-pt.c makes
 * a dozen kinds of event from it. For any other consumer it becomes the same
 * items as the walker gives.
 */
#ifndef __PERF_INTEL_PT_FAST_STEPS_H
#define __PERF_INTEL_PT_FAST_STEPS_H

#include "util/auxtrace/stream.h"
#include "util/auxtrace/view.h"

struct intel_pt_state;

/* The value of a record's item */
enum pt_record_type {
	PT_RECORD_STEP,
	PT_RECORD_ERROR,	/* a step too */
	PT_RECORD_CYCLES,	/* a struct pt_cycles_change, which came in the next step */
	PT_RECORD_PEBS,
};

/* What it takes to tell the events of a PEBS record. */
struct pt_pebs_record {
	u64		ip, tsc, counters, offset;
	unsigned int	queue_nr;
};

void pt_steps__add_record(struct itrace_stream *stream, const struct intel_pt_state *state);

/* Updates @state from the record of a step at @item, and returns the item after it. */
const struct itrace_item *pt_steps__read_record(const struct itrace_item *item,
						struct intel_pt_state *state);

/* Where the reader of a stream will be, and what the current step has walked but not added. */
struct pt_steps {
	struct itrace_stream		*stream;
	const struct itrace_mapping	*mapping;
	u64				addr;
	bool				has_task;
	u64				task;

	/* Only the rest of a step tells whether the branch of its last block was taken. */
	const struct itrace_block	*block;
	unsigned int			nr_insns;
};

/* Call this when @stream is new, or has been emptied. */
void pt_steps__begin(struct pt_steps *steps, struct itrace_stream *stream);

/* Tells the reader of the view's task. Returns false if it knows already. */
bool pt_steps__set_task(struct pt_steps *steps, const struct itrace_view *view, int cpu);

/* These three add what only a consumer that reads in order gets. A @time of 0 is left out. */
void pt_steps__add_time(struct pt_steps *steps, u64 time);
void pt_steps__add_start(struct pt_steps *steps, u64 addr);
void pt_steps__add_pebs(struct pt_steps *steps, const struct intel_pt_state *state,
			unsigned int queue_nr);

/* Moves the reader to @addr, unless it is there. */
void pt_steps__go_to(struct pt_steps *steps, const struct itrace_mapping *mapping, u64 addr);

/* Notes that a step has walked @nr_insns of @block. These two return false for lack of memory. */
bool pt_steps__walk(struct pt_steps *steps, const struct itrace_mapping *mapping,
		    const struct itrace_block *block, unsigned int nr_insns);

/* Adds the rest of a step. If that is a branch, @target is the mapping that it goes to. */
bool pt_steps__end(struct pt_steps *steps, const struct intel_pt_state *state,
		   const struct itrace_mapping *target);

#endif /* __PERF_INTEL_PT_FAST_STEPS_H */
