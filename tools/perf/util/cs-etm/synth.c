// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "util/callchain.h"
#include "util/debug.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/session.h"
#include "util/symbol_conf.h"
#include "util/synthetic-events.h"
#include "util/thread.h"
#include "util/thread-stack.h"
#include "synth.h"

/* As with all traces, the IDs of the events are this far from those of the recorded one. */
#define ID_OFFSET	1000000000

#define FLAGS_CALL		(PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_CALL)
#define FLAGS_RETURN		(PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_RETURN)
#define FLAGS_EXCEPTION_RETURN	(FLAGS_RETURN | PERF_IP_FLAG_INTERRUPT)

static int add_event(struct cs_etm_synth *synth, struct cs_etm_event *event,
		     struct perf_event_attr attr, u64 id)
{
	event->sample_type = attr.sample_type;
	event->sample.id = id;
	event->sample.stream_id = id;
	event->sample.period = 1;
	return perf_session__deliver_synth_attr_event(synth->shared->session, &attr, id);
}

static int add_events(struct cs_etm_synth *synth, const struct evsel *evsel, bool has_times)
{
	const struct perf_event_attr *recorded = &evsel->core.attr;
	const struct itrace_synth_opts *opts = synth->opts;
	u64 id = (evsel->core.ids ? evsel->core.id[0] : 0) + ID_OFFSET ?: 1;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.sample_type = (recorded->sample_type & PERF_SAMPLE_MASK & ~PERF_SAMPLE_TIME) |
			       PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD |
			       (has_times ? PERF_SAMPLE_TIME : 0),
		.read_format = recorded->read_format,
		.exclude_user = recorded->exclude_user,
		.exclude_kernel = recorded->exclude_kernel,
		.exclude_hv = recorded->exclude_hv,
		.exclude_host = recorded->exclude_host,
		.exclude_guest = recorded->exclude_guest,
		.sample_id_all = recorded->sample_id_all,
	};
	int err = 0;

	if (opts->branches) {
		attr.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
		attr.sample_period = 1;
		attr.sample_type |= PERF_SAMPLE_ADDR;
		err = add_event(synth, &synth->branches, attr, id++);
		attr.sample_type &= ~(u64)PERF_SAMPLE_ADDR;
	}
	if (err || !opts->instructions)
		return err;

	attr.config = PERF_COUNT_HW_INSTRUCTIONS;
	attr.sample_period = synth->period;
	if (opts->callchain)
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (opts->last_branch) {
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX;
	}
	return add_event(synth, &synth->instructions, attr, id);
}

int cs_etm_synth__init(struct cs_etm_synth *synth, struct cs_etm_shared *shared,
		       const struct itrace_synth_opts *opts, const struct evsel *trace_evsel,
		       bool has_times)
{
	*synth = (struct cs_etm_synth){
		.shared = shared,
		.opts = opts,
		/* The period counts instructions in any unit, and 0 asks for each one. */
		.period = opts->instructions ? opts->period ?: 1 : -1ULL,
		.has_samples = opts->branches || opts->instructions,
		.has_stacks = opts->instructions && opts->callchain,
		.latest = -1ULL,
		.trace_nr = 1,
		.event = malloc(PERF_SAMPLE_MAX_SIZE),
		.branch_stack = zalloc(sizeof(struct branch_stack) +
				       (opts->last_branch_sz + 1) * sizeof(struct branch_entry)),
		.chain = zalloc(sizeof(struct ip_callchain) +
				(opts->callchain_sz + 1) * sizeof(u64)),
	};
	if (!synth->event || !synth->branch_stack || !synth->chain)
		return -ENOMEM;

	synth->event->header.type = PERF_RECORD_SAMPLE;
	synth->event->header.size = sizeof(synth->event->header);
	if (synth->has_stacks && !symbol_conf.use_callchain) {
		symbol_conf.use_callchain = true;
		if (callchain_register_param(&callchain_param) < 0)
			return -EINVAL;
	}
	return add_events(synth, trace_evsel, has_times);
}

void cs_etm_synth__exit(struct cs_etm_synth *synth)
{
	perf_sample__exit(&synth->branches.sample);
	perf_sample__exit(&synth->instructions.sample);
	free(synth->event);
	free(synth->branch_stack);
	free(synth->chain);
}

int cs_etm_synth__inject(struct cs_etm_synth *synth, struct cs_etm_event *event)
{
	synth->event->header.size = perf_event__sample_event_size(&event->sample,
								  event->sample_type, 0);
	return perf_event__synthesize_sample(synth->event, event->sample_type, 0, &event->sample);
}

int cs_etm_synth__fail(int err)
{
	/* A tool that has ended the session has said why. */
	if (!session_done())
		pr_err("CS ETM Trace: failed to deliver event, error %d\n", err);
	return err;
}

static int set_thread(struct cs_etm_track *track, struct thread *thread)
{
	if (!thread)
		return -ENOMEM;

	thread__put(track->thread);
	track->thread = thread;
	track->pid = thread__pid(thread);
	track->tid = thread__tid(thread);
	return 0;
}

int cs_etm_track__refresh(struct cs_etm_track *track)
{
	return set_thread(track, machine__find_thread(track->machine, -1, track->wanted_tid) ?:
				 machine__idle_thread(track->machine));
}

int cs_etm_track__init(struct cs_etm_track *track, struct cs_etm_synth *synth, pid_t tid)
{
	unsigned int ring_size = synth->opts->last_branch ? synth->opts->last_branch_sz : 0;

	*track = (struct cs_etm_track){
		.machine = &synth->shared->session->machines.host, .wanted_tid = tid,
	};
	if (ring_size) {
		track->ring = calloc(ring_size, sizeof(*track->ring));
		if (!track->ring)
			return -ENOMEM;
	}
	/* The trace does not tell of mispredictions. */
	for (unsigned int i = 0; i < ring_size; i++)
		track->ring[i].flags.predicted = 1;
	return set_thread(track, machine__findnew_thread(track->machine, -1, tid));
}

void cs_etm_track__exit(struct cs_etm_track *track)
{
	thread__put(track->thread);
	free(track->ring);
}

int cs_etm_track__context(struct cs_etm_track *track, struct cs_etm_synth *synth, int el, pid_t tid)
{
	struct machines *machines = &synth->shared->session->machines;

	if (tid == -1)
		return 0;

	track->machine = cs_etm_shared__is_guest(synth->shared, el) ?
			 machines__find_guest(machines, DEFAULT_GUEST_KERNEL_ID) : NULL;
	track->machine = track->machine ?: &machines->host;
	track->wanted_tid = tid;
	return cs_etm_track__refresh(track);
}

/* Reads the instruction at @addr into @insn, and returns its size. */
static u8 read_insn(struct cs_etm_synth *synth, const struct cs_etm_range *range, u64 addr,
		    u8 insn[A64_INSN_SIZE])
{
	memset(insn, 0, A64_INSN_SIZE);
	if (range->bytes && addr >= range->start)
		memcpy(insn, range->bytes + (addr - range->start), A64_INSN_SIZE);
	else
		cs_etm_memory__read(synth->shared, range->code, addr, insn, A64_INSN_SIZE);

	/* A T32 instruction has 32 bits if its first half starts with 11101, 11110 or 11111. */
	if (range->isa != CS_ETM_ISA_T32 || insn[1] >= 0xe8)
		return A64_INSN_SIZE;
	memset(insn + 2, 0, 2);
	return 2;
}

void cs_etm_track__read_last(struct cs_etm_track *track, struct cs_etm_synth *synth,
			     const struct cs_etm_range *range)
{
	track->insn_len = read_insn(synth, range, track->ip, track->insn);
}

static bool is_svc(u8 isa, const u8 *insn)
{
	u32 opcode = get_unaligned_le32(insn);

	if (isa == CS_ETM_ISA_T32)
		return insn[1] == 0xdf;
	if (isa == CS_ETM_ISA_A32)
		return (opcode >> 24 & 0xf) == 0xf && opcode >> 28 != 0xf;
	return isa == CS_ETM_ISA_A64 && a64_insn__classify(opcode, 0).op == A64_OP_SVC;
}

static bool follows_svc(struct cs_etm_synth *synth, const struct cs_etm_range *range)
{
	u8 insn[A64_INSN_SIZE];

	read_insn(synth, range, range->start - (range->isa == CS_ETM_ISA_T32 ? 2 : 4), insn);
	return is_svc(range->isa, insn);
}

static void update_stack(struct cs_etm_track *track, struct cs_etm_synth *synth, u64 to)
{
	if (track->stack_flags)
		thread_stack__event(track->thread, track->cpu, track->stack_flags,
				    track->stack_return, to, /*insn_len=*/0, synth->trace_nr,
				    /*callstack=*/true, /*br_stack_sz=*/0, /*mispred_all=*/false);
	track->stack_flags = 0;
}

static void copy_ring(const struct cs_etm_track *track, struct cs_etm_synth *synth)
{
	struct branch_stack *stack = synth->branch_stack;
	size_t nr = min(track->ring_nr, synth->opts->last_branch_sz - track->ring_at);

	stack->nr = track->ring_nr;
	stack->hw_idx = 0;
	memcpy(stack->entries, track->ring + track->ring_at, nr * sizeof(*track->ring));
	memcpy(stack->entries + nr, track->ring, (track->ring_nr - nr) * sizeof(*track->ring));
	synth->instructions.sample.branch_stack = stack;
}

/* The caller has set the sample's instruction, its CPU and its mode. */
static int deliver_instruction(struct cs_etm_track *track, struct cs_etm_synth *synth, u64 period)
{
	struct perf_sample *sample = &synth->instructions.sample;

	sample->period = period;
	if (synth->has_stacks) {
		thread_stack__set_trace_nr(track->thread, sample->cpu, synth->trace_nr);
		thread_stack__sample(track->thread, sample->cpu, synth->chain,
				     synth->opts->callchain_sz + 1, sample->ip,
				     synth->shared->kernel_start);
		sample->callchain = synth->chain;
	}
	return cs_etm_track__deliver(track, synth, &synth->instructions);
}

static int sample_instructions(struct cs_etm_track *track, struct cs_etm_synth *synth,
			       const struct cs_etm_range *range)
{
	struct perf_sample *sample = &synth->instructions.sample;
	u64 addr = range->start, skip = synth->period - (track->nr_insns - range->nr_insns) - 1;
	u8 insn[A64_INSN_SIZE];
	int err = 0;

	if (track->ring)
		copy_ring(track, synth);

	for (; track->nr_insns >= synth->period && !err && !session_done(); skip = synth->period) {
		for (; skip && range->isa == CS_ETM_ISA_T32; skip--)
			addr += read_insn(synth, range, addr, insn);
		addr += skip * A64_INSN_SIZE;

		sample->ip = addr;
		sample->cpu = range->cpu;
		sample->cpumode = cs_etm_synth__cpumode(synth, addr, range->el);
		sample->insn_len = read_insn(synth, range, addr, (u8 *)sample->insn);
		track->nr_insns -= synth->period;
		err = deliver_instruction(track, synth, synth->period);
	}
	if (track->nr_insns >= synth->period)
		track->nr_insns = 0;
	return err;
}

int cs_etm_track__begin_range(struct cs_etm_track *track, struct cs_etm_synth *synth,
			      const struct cs_etm_range *range)
{
	if (track->state == CS_ETM_TRACK_GAP) {
		track->flags = PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_TRACE_BEGIN;
		track->stack_flags = synth->has_stacks ? track->flags : 0;
		track->cpu = range->cpu;
	}
	if (track->flags == FLAGS_EXCEPTION_RETURN && follows_svc(synth, range))
		track->flags = FLAGS_RETURN | PERF_IP_FLAG_SYSCALLRET;

	track->state = CS_ETM_TRACK_RANGE;
	track->has_ended = false;
	synth->has_played = true;
	update_stack(track, synth, range->start);
	return track->nr_insns >= synth->period ? sample_instructions(track, synth, range) : 0;
}

int cs_etm_track__flush_stack(struct cs_etm_track *track, struct cs_etm_synth *synth)
{
	struct perf_sample *sample = &synth->instructions.sample;
	u64 period = track->nr_insns;

	if (!track->ring || !synth->opts->instructions || track->state != CS_ETM_TRACK_RANGE)
		return 0;

	copy_ring(track, synth);
	sample->ip = track->ip;
	sample->cpu = track->cpu;
	sample->cpumode = track->cpumode;
	sample->insn_len = track->insn_len;
	memcpy(sample->insn, track->insn, sizeof(track->insn));
	track->nr_insns = 0;
	return deliver_instruction(track, synth, period);
}

int cs_etm_track__discontinuity(struct cs_etm_track *track, struct cs_etm_synth *synth, int cpu)
{
	int err = 0;

	if (track->state == CS_ETM_TRACK_RANGE) {
		track->flags |= PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_TRACE_END;
		err = cs_etm_track__flush_stack(track, synth);
		if (!err && synth->opts->branches)
			err = cs_etm_track__branch(track, synth, 0, cpu);
	}

	/* The next range gives a branch from nowhere. */
	track->state = CS_ETM_TRACK_GAP;
	track->taken = true;
	track->ip = 0;
	track->flags = 0;
	track->stack_flags = 0;
	track->insn_len = 0;
	track->cpumode = PERF_RECORD_MISC_USER;
	memset(track->insn, 0, sizeof(track->insn));
	track->ring_at = 0;
	track->ring_nr = 0;
	return err;
}

static u32 exception_flags(const struct cs_etm_track *track, enum cs_etm_exception kind)
{
	if (kind == CS_ETM_EXCEPTION_SYSCALL ||
	    (kind == CS_ETM_EXCEPTION_CALL && is_svc(track->isa, track->insn)))
		return FLAGS_CALL | PERF_IP_FLAG_SYSCALLRET;
	if (kind == CS_ETM_EXCEPTION_INTERRUPT)
		return FLAGS_CALL | PERF_IP_FLAG_INTERRUPT | PERF_IP_FLAG_ASYNC;
	return kind == CS_ETM_EXCEPTION_OTHER ? 0 : FLAGS_CALL | PERF_IP_FLAG_INTERRUPT;
}

void cs_etm_track__exception(struct cs_etm_track *track, struct cs_etm_synth *synth,
			     enum cs_etm_exception kind, u64 return_address)
{
	if (track->state != CS_ETM_TRACK_RANGE)
		return;

	/* One sample stands for a taken branch and an exception right after it. */
	track->flags = exception_flags(track, kind);
	track->taken = true;
	track->has_ended = synth->shared->is_user_only;
	if (synth->has_stacks) {
		return_address = return_address ?: track->ip + track->insn_len;
		update_stack(track, synth, return_address);
		track->stack_flags = PERF_IP_FLAG_CALL;
		track->stack_return = return_address;
	}
}

void cs_etm_track__exception_return(struct cs_etm_track *track, const struct cs_etm_synth *synth)
{
	if (track->state != CS_ETM_TRACK_RANGE)
		return;

	track->flags = FLAGS_EXCEPTION_RETURN;
	track->taken = true;
	if (synth->has_stacks)
		track->stack_flags = PERF_IP_FLAG_RETURN;
}
