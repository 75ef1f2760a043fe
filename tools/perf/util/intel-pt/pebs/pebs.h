/* SPDX-License-Identifier: GPL-2.0 */
/*
 * PEBS via Intel PT: turn the blocks in a trace into samples of the events that
 * they belong to. A decoder needs only this and stacks.h.
 */
#ifndef __PERF_INTEL_PT_PEBS_PEBS_H
#define __PERF_INTEL_PT_PEBS_PEBS_H

#include <stdbool.h>
#include <linux/types.h>

struct intel_pt_blk_items;
struct intel_pt_pebs;
struct itrace_sample;
struct perf_sample;
struct perf_session;
union perf_event;

struct intel_pt_pebs_params {
	struct perf_session	*session;
	bool			have_clock;	/* a TSC can be turned into a time */
	bool			snapshots;	/* the trace is not continuous */
	bool			inject;		/* each sample needs its whole record */
	int			(*deliver)(void *data, union perf_event *event,
					   struct perf_sample *sample);
	void			*data;
};

/* Returns NULL if no event has aux-output, or an ERR_PTR(). */
struct intel_pt_pebs *intel_pt_pebs__new(const struct intel_pt_pebs_params *params);
void intel_pt_pebs__delete(struct intel_pt_pebs *pebs);

/* A file is read in advance. For a pipe, pass each record as it arrives, and say when it ends. */
int intel_pt_pebs__peek(struct intel_pt_pebs *pebs, union perf_event *event);
int intel_pt_pebs__end(struct intel_pt_pebs *pebs);

/* Whether a later record in the pipe could change the event of the block @items at @time. */
bool intel_pt_pebs__must_wait(struct intel_pt_pebs *pebs, unsigned int queue,
			      const struct intel_pt_blk_items *items, u64 time);

/*
 * Deliver a sample for each counter that the block @items of @queue applies to.
 * @context has what the trace tells: the task, guest, CPU, IP, instruction, mode and
 * time, and the stacks or NULL. No other field is read. Blocks may come in any order.
 */
int intel_pt_pebs__synth(struct intel_pt_pebs *pebs, unsigned int queue,
			 const struct intel_pt_blk_items *items, const struct perf_sample *context);

/*
 * In place of that, only fill in the event and the period of each sample, and return
 * their number. @counters and @offset are those of the block.
 */
int intel_pt_pebs__identify(struct intel_pt_pebs *pebs, unsigned int queue, u64 counters, u64 time,
			    u64 offset, struct itrace_sample *samples);

/* At the end: say what was left out or ignored, if anything. */
void intel_pt_pebs__warn(struct intel_pt_pebs *pebs);

#endif /* __PERF_INTEL_PT_PEBS_PEBS_H */
