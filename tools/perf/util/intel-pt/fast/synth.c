// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/auxtrace.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/intel-pt-decoder/intel-pt-decoder.h"
#include "synth.h"
#include "util/session.h"
#include "util/synthetic-events.h"
#include "util/thread-stack.h"
#include "util/tsc.h"

static void init_event(struct pt_event *event, const struct pt_fast_event *params,
		       u64 *last_insn_cnt, u64 *last_cyc_cnt)
{
	event->sample_type = params->sample_type;
	event->last_insn_cnt = last_insn_cnt;
	event->last_cyc_cnt = last_cyc_cnt;
	perf_sample__init(&event->sample, /*all=*/true);
	event->sample.id = params->id;
	event->sample.stream_id = params->id;
	event->sample.period = 1;
}

/* Returns the flags of the branches that give a sample or change the call stack. */
static u32 wanted_flags(const struct pt_fast_params *params)
{
	u32 flags = params->branches.id ? params->branches_filter ?: ~0U : 0;

	if (params->callstack)
		flags |= PERF_IP_FLAG_CALL | PERF_IP_FLAG_RETURN;
	return flags;
}

void pt_synth__init(struct pt_synth *synth, const struct pt_fast_params *params,
		    const struct pt_fast_queue_params *queue)
{
	*synth = (struct pt_synth){ .params = params, .queue = *queue, .tsc = -1ULL };
	synth->later_wanted = wanted_flags(params);
	init_event(&synth->branches, &params->branches,
		   queue->last_br_insn_cnt, queue->last_br_cyc_cnt);
	init_event(&synth->instructions, &params->instructions,
		   queue->last_in_insn_cnt, queue->last_in_cyc_cnt);
}

void pt_synth__exit(struct pt_synth *synth)
{
	perf_sample__exit(&synth->branches.sample);
	perf_sample__exit(&synth->instructions.sample);
}

static void set_task(struct perf_sample *sample, const struct pt_slice *slice)
{
	sample->pid = slice->pid;
	sample->tid = slice->tid;
	sample->cpu = slice->cpu;
}

void pt_synth__begin(struct pt_synth *synth, const struct pt_slice *slice,
		     const struct intel_pt_state *state)
{
	synth->slice = slice;
	synth->trace_nr = state->trace_nr;
	/*
	 * Pass the first branch on whatever its kind, because the thread stack
	 * finds out from it whether the trace has had a gap.
	 */
	synth->wanted = ~0U;
	synth->flags = 0;
	if (synth->params->event_trace && !state->to_iflag)
		synth->flags = PERF_IP_FLAG_INTR_DISABLE;
	set_task(&synth->branches.sample, slice);
	set_task(&synth->instructions.sample, slice);

	if (!synth->params->thread_stack)
		thread_stack__set_trace_nr(slice->thread, slice->cpu, state->trace_nr);
}

void pt_synth__set_time(struct pt_synth *synth, u64 tsc)
{
	if (tsc == synth->tsc || !synth->params->tc)
		return;

	synth->tsc = tsc;
	synth->branches.sample.time = tsc_to_perf_time(tsc, synth->params->tc);
	synth->instructions.sample.time = synth->branches.sample.time;
}

static __always_inline int deliver(struct pt_synth *synth, struct pt_event *kind,
				   const struct pt_step *step)
{
	struct perf_session *session = synth->params->session;
	union perf_event *event = synth->queue.event_buf;
	struct perf_sample *sample = &kind->sample;
	int err = 0;

	sample->ip = step->from;
	sample->addr = step->to;
	sample->cpumode = step->from >= synth->kernel_start ? PERF_RECORD_MISC_KERNEL :
							      PERF_RECORD_MISC_USER;
	sample->flags = step->flags | synth->flags;
	sample->insn_len = step->length;
	memcpy(sample->insn, step->bytes, INTEL_PT_INSN_BUF_SZ);

	sample->cyc_cnt = synth->sample_ipc ? synth->cycles - *kind->last_cyc_cnt : 0;
	sample->insn_cnt = 0;
	if (unlikely(sample->cyc_cnt)) {
		sample->insn_cnt = step->insn_cnt - *kind->last_insn_cnt;
		*kind->last_insn_cnt = step->insn_cnt;
		*kind->last_cyc_cnt = synth->cycles;
	}

	event->header.type = PERF_RECORD_SAMPLE;
	event->header.misc = sample->cpumode;
	event->header.size = sizeof(event->header);
	if (synth->params->opts->inject) {
		event->header.size = perf_event__sample_event_size(sample, kind->sample_type, 0);
		err = perf_event__synthesize_sample(event, kind->sample_type, 0, sample);
	}

	if (!err)
		err = evsel_cache__deliver(&synth->evsels, session, event, sample);
	if (unlikely(err))
		pr_err("Intel PT: failed to deliver event, error %d\n", err);
	return err;
}

int pt_synth__instruction(struct pt_synth *synth, const struct pt_step *step)
{
	synth->instructions.sample.period = step->insn_cnt - *synth->queue.last_insn_cnt;
	*synth->queue.last_insn_cnt = step->insn_cnt;
	return deliver(synth, &synth->instructions, step);
}

void pt_synth__flush_log(struct pt_synth *synth)
{
	const struct pt_slice *slice = synth->slice;

	if (!synth->nr_logged)
		return;

	if (synth->params->br_stack_sz) {
		thread_stack__add_branches(slice->thread, slice->cpu, synth->log, synth->nr_logged);
	} else {
		for (size_t i = 0; i < synth->nr_logged; i++)
			thread_stack__event(slice->thread, slice->cpu, PERF_IP_FLAG_CALL,
					    synth->log[i].from, synth->log[i].to, /*insn_len=*/0,
					    synth->trace_nr, /*callstack=*/true, /*br_stack_sz=*/0,
					    synth->params->mispred_all);
	}
	synth->nr_logged = 0;
}

int pt_synth__branch(struct pt_synth *synth, const struct pt_step *step)
{
	const struct pt_fast_params *params = synth->params;

	synth->wanted = synth->later_wanted;
	if (params->thread_stack) {
		pt_synth__flush_log(synth);
		thread_stack__event(synth->slice->thread, synth->slice->cpu,
				    step->flags | synth->flags, step->from, step->to, step->length,
				    synth->trace_nr, params->callstack, params->br_stack_sz,
				    params->mispred_all);
	}

	if (!params->branches.id ||
	    (params->branches_filter && !(params->branches_filter & step->flags)))
		return 0;
	return deliver(synth, &synth->branches, step);
}
