/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns ranges of instructions into samples, and keeps the branch stack and the call
 * stack for them. The target of a branch is the start of the next range, so its sample
 * is made only then. Each event has one struct perf_sample, which is reused.
 */
#ifndef __PERF_CS_ETM_SYNTH_H
#define __PERF_CS_ETM_SYNTH_H

#include <string.h>

#include "util/auxtrace.h"
#include "util/auxtrace/evsel-cache.h"
#include "util/branch.h"
#include "util/event.h"
#include "util/sample.h"
#include "a64.h"
#include "items.h"
#include "protocol.h"

struct cs_etm_synth {
	struct cs_etm_shared		*shared;
	const struct itrace_synth_opts	*opts;
	struct cs_etm_event {
		u64			sample_type;
		struct perf_sample	sample;
	}				branches, instructions;
	u64				period;		/* -1 without instruction samples */
	bool				has_samples, has_stacks;

	/* The caller keeps the time of the samples between these two. */
	u64				earliest, latest;
	bool				has_played;
	u64				trace_nr;	/* a new one empties the call stacks */

	struct evsel_cache		evsels;
	union perf_event		*event;
	struct branch_stack		*branch_stack;
	struct ip_callchain		*chain;
};

/* What the samples of one CPU in one AUX area, or those of a thread's area, depend on. */
struct cs_etm_track {
	u64			time;		/* the caller sets this */
	struct thread		*thread;
	struct machine		*machine;
	pid_t			pid, tid, wanted_tid;

	/* The last range, or the discontinuity since. */
	enum { CS_ETM_TRACK_EMPTY, CS_ETM_TRACK_GAP, CS_ETM_TRACK_RANGE } state;
	u64			ip;		/* of its last instruction */
	u32			flags;
	bool			taken;
	bool			has_ended;	/* only a discontinuity can follow */
	u8			isa, insn_len, cpumode, insn[A64_INSN_SIZE];
	int			cpu;

	u64			nr_insns;	/* since the last instruction sample */
	/* What the call stack has yet to see. It differs from the above at an exception. */
	u32			stack_flags;
	u64			stack_return;
	struct branch_entry	*ring;
	unsigned int		ring_at, ring_nr;
};

/* This adds the events to the session. Call the second in any case. */
int cs_etm_synth__init(struct cs_etm_synth *synth, struct cs_etm_shared *shared,
		       const struct itrace_synth_opts *opts, const struct evsel *trace_evsel,
		       bool has_times);
void cs_etm_synth__exit(struct cs_etm_synth *synth);

/* The track is of thread @tid until a context names one. */
int cs_etm_track__init(struct cs_etm_track *track, struct cs_etm_synth *synth, pid_t tid);
void cs_etm_track__exit(struct cs_etm_track *track);

/* Those with a result return 0, or the error of a sample that could not be delivered. */

int cs_etm_track__discontinuity(struct cs_etm_track *track, struct cs_etm_synth *synth, int cpu);
int cs_etm_track__context(struct cs_etm_track *track, struct cs_etm_synth *synth, int el,
			  pid_t tid);
/* Looks the thread up again, after records that may have replaced it. */
int cs_etm_track__refresh(struct cs_etm_track *track);
void cs_etm_track__exception(struct cs_etm_track *track, struct cs_etm_synth *synth,
			     enum cs_etm_exception kind, u64 return_address);
void cs_etm_track__exception_return(struct cs_etm_track *track, const struct cs_etm_synth *synth);
/* Gives the branches since the last instruction sample one of their own. */
int cs_etm_track__flush_stack(struct cs_etm_track *track, struct cs_etm_synth *synth);

/* The slow paths of the functions below. */
int cs_etm_synth__inject(struct cs_etm_synth *synth, struct cs_etm_event *event);
int cs_etm_synth__fail(int err);
int cs_etm_track__begin_range(struct cs_etm_track *track, struct cs_etm_synth *synth,
			      const struct cs_etm_range *range);
void cs_etm_track__read_last(struct cs_etm_track *track, struct cs_etm_synth *synth,
			     const struct cs_etm_range *range);

static __always_inline int cs_etm_track__deliver(const struct cs_etm_track *track,
						 struct cs_etm_synth *synth,
						 struct cs_etm_event *event)
{
	struct perf_sample *sample = &event->sample;
	int err;

	sample->time = min(max(track->time, synth->earliest), synth->latest);
	sample->pid = track->pid;
	sample->tid = track->tid;
	sample->flags = track->flags;
	synth->event->header.misc = sample->cpumode;

	err = unlikely(synth->opts->inject) ? cs_etm_synth__inject(synth, event) : 0;
	if (likely(!err))
		err = evsel_cache__deliver(&synth->evsels, synth->shared->session, synth->event,
					   sample);
	return unlikely(err) ? cs_etm_synth__fail(err) : 0;
}

/* Makes the sample of the branch from the last range, or from a gap, to @to. */
static __always_inline int cs_etm_track__branch(const struct cs_etm_track *track,
						struct cs_etm_synth *synth, u64 to, int cpu)
{
	struct perf_sample *sample = &synth->branches.sample;

	sample->ip = track->ip;
	sample->addr = to;
	sample->cpu = cpu;
	sample->cpumode = track->cpumode;
	sample->insn_len = track->insn_len;
	memcpy(sample->insn, track->insn, sizeof(track->insn));

	/* perf report needs a branch stack in each sample. */
	if (unlikely(synth->opts->last_branch)) {
		sample->branch_stack = synth->branch_stack;
		sample->branch_stack->nr = 1;
		sample->branch_stack->hw_idx = -1ULL;
		sample->branch_stack->entries[0] = (struct branch_entry){ .from = track->ip,
									  .to = to };
	}
	return cs_etm_track__deliver(track, synth, &synth->branches);
}

static __always_inline u8 cs_etm_synth__cpumode(const struct cs_etm_synth *synth, u64 ip, int el)
{
	bool is_kernel = ip >= synth->shared->kernel_start;

	if (unlikely(cs_etm_shared__is_guest(synth->shared, el)))
		return is_kernel ? PERF_RECORD_MISC_GUEST_KERNEL : PERF_RECORD_MISC_GUEST_USER;
	return is_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
}

static __always_inline void cs_etm_track__add_to_ring(struct cs_etm_track *track,
						      const struct cs_etm_synth *synth, u64 to)
{
	unsigned int size = synth->opts->last_branch_sz;

	track->ring_at = (track->ring_at ?: size) - 1;
	track->ring[track->ring_at].from = track->ip;
	track->ring[track->ring_at].to = to;
	track->ring_nr += track->ring_nr < size;
}

static __always_inline int cs_etm_track__range(struct cs_etm_track *track,
					       struct cs_etm_synth *synth,
					       const struct cs_etm_range *range)
{
	int err = 0;

	if (track->ring && track->taken && track->state == CS_ETM_TRACK_RANGE)
		cs_etm_track__add_to_ring(track, synth, range->start);

	track->nr_insns += range->nr_insns;
	if (unlikely(track->nr_insns >= synth->period || track->state != CS_ETM_TRACK_RANGE ||
		     track->flags & PERF_IP_FLAG_INTERRUPT || track->stack_flags ||
		     track->has_ended)) {
		/* The copy lets the compiler keep the caller's range in registers. */
		const struct cs_etm_range copy = *range;

		err = cs_etm_track__begin_range(track, synth, &copy);
	}
	if (track->taken && synth->opts->branches && likely(!err))
		err = cs_etm_track__branch(track, synth, range->start, range->cpu);

	track->ip = range->end - range->last_size;
	track->flags = range->flags;
	track->taken = range->taken;
	track->isa = range->isa;
	track->insn_len = range->last_size;
	track->cpumode = cs_etm_synth__cpumode(synth, track->ip, range->el);
	track->cpu = range->cpu;
	if (likely(range->bytes))
		memcpy(track->insn, range->bytes + (track->ip - range->start), A64_INSN_SIZE);
	else
		cs_etm_track__read_last(track, synth, range);

	if (unlikely(synth->has_stacks) && range->taken) {
		track->stack_flags = range->flags & (PERF_IP_FLAG_CALL | PERF_IP_FLAG_RETURN);
		track->stack_return = range->end;
	}
	return err;
}

#endif /* __PERF_CS_ETM_SYNTH_H */
