// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "util/dso.h"
#include "util/event.h"
#include "util/map.h"
#include "util/session.h"
#include "code.h"
#include "x86.h"

/* The result of looking for a block that only the session can tell about. */
#define ASK_SESSION	1

/* A time can be wrong, so intel-pt.c keeps a task past its record, up to the kernel's switch. */
static bool waits_for_switch(const struct pt_code *code)
{
	const struct pt_shared *shared = code->source->shared;

	return shared->is_ordered && shared->rules.stops[0] && !code->lost_switches &&
	       code->is_tracing;
}

static void update_view(struct pt_code *code)
{
	const struct pt_source *source = code->source;
	/* A trace without times is decoded against what was mapped last. */
	u64 time = source->shared->has_times ? code->view_time : ITRACE_END_OF_TIME;

	if (source->cpu == -1)
		itrace_view__of_thread(&code->view, source->tid, time);
	else if (waits_for_switch(code))
		itrace_view__until_switch_in(&code->view, source->cpu, time);
	else
		itrace_view__of_cpu(&code->view, source->cpu, time);
}

void pt_code__init(struct pt_code *code, struct pt_source *source)
{
	*code = (struct pt_code){
		.source = source,
		.lost_switches = __atomic_load_n(&source->lost_switches, __ATOMIC_RELAXED),
	};
	itrace_view__init(&code->view, &source->shared->timeline, 0);
}

void pt_code__resume(struct pt_code *code, bool is_joined)
{
	struct pt_source *source = code->source;
	const struct itrace_timeline *timeline = &source->shared->timeline;

	code->is_joined = is_joined;
	code->view.kernel_start = source->shared->kernel_start;
	if (is_joined)
		__atomic_store_n(&source->lost_switches, code->lost_switches, __ATOMIC_RELAXED);

	if (source->shared->has_chunks) {
		if (!code->view.until)
			update_view(code);
	} else if (source->slice) {
		pid_t pid = source->slice->thread ? source->slice->pid : -1;

		if (pid != code->view.pid || code->nr_records != timeline->nr_records ||
		    !code->view.until)
			itrace_view__of_process(&code->view, pid, ITRACE_END_OF_TIME);
		code->nr_records = timeline->nr_records;
	}
}

static void move_view(struct pt_code *code, u64 time)
{
	code->view_time = max(code->view_time, time);
	if (code->view_time >= code->view.until && code->source->shared->has_chunks)
		update_view(code);
}

void pt_code__follow_time(struct pt_code *code, u64 timestamp)
{
	code->timestamp = max(code->timestamp, timestamp);
	move_view(code, code->timestamp);
}

static bool is_task_switch(const struct pt_code *code, const struct intel_pt_state *state)
{
	u64 switch_ip = code->source->shared->rules.stops[0];

	return switch_ip && state->to_ip == switch_ip && state->from_ip && !code->lost_switches &&
	       state->type & INTEL_PT_BRANCH &&
	       !(state->flags & (INTEL_PT_ASYNC | INTEL_PT_ABORT_TX)) &&
	       !(intel_pt_insn_type(state->insn_op) &
		 (PERF_IP_FLAG_CONDITIONAL | PERF_IP_FLAG_INTERRUPT));
}

void pt_code__follow_step(struct pt_code *code, const struct intel_pt_state *state)
{
	const struct pt_shared *shared = code->source->shared;
	u64 kernel_start = shared->kernel_start;

	if (!shared->has_chunks || !shared->has_times)
		return;

	if (state->err) {
		code->timestamp = state->est_timestamp;
		if (shared->is_ordered && shared->rules.stops[0] &&
		    state->from_ip >= kernel_start && !code->lost_switches) {
			code->lost_switches = true;
			update_view(code);
		}
		return;
	}

	/* The kernel may have written records since the last timing packet, such as for an mmap. */
	if ((!state->from_ip || state->from_ip >= kernel_start) && state->to_ip &&
	    state->to_ip < kernel_start)
		code->timestamp = state->est_timestamp;
	pt_code__follow_time(code, state->timestamp);

	if (shared->has_pebs && state->type & INTEL_PT_BLK_ITEMS && state->items.has_timestamp)
		move_view(code, min_t(u64, state->items.timestamp, ITRACE_END_OF_TIME - 1));

	if (is_task_switch(code, state)) {
		u64 time = itrace_view__pending_switch(&code->view, code->source->cpu,
						       code->view_time);

		code->timestamp = time ?: code->timestamp;
		code->view_time = max(code->view_time, time);
		code->is_tracing = false;
		update_view(code);
	}
	if (state->type & INTEL_PT_BRANCH)
		code->is_tracing = state->to_ip;
}

static void wake_workers(const struct pt_code *code)
{
	itrace_engine__wake(code->source->shared->engine);
}

const struct itrace_mapping *pt_code__find(struct pt_code *code, u64 addr)
{
	const struct itrace_mapping *mapping = itrace_view__find(&code->view, addr);

	if (mapping || !code->is_joined)
		return mapping;

	mapping = itrace_view__resolve(&code->view, addr);
	wake_workers(code);
	return mapping ?: &itrace_unmapped;
}

bool pt_code__is_ready(struct pt_code *code, u64 addr, u64 *wait_until)
{
	const struct itrace_mapping *mapping = itrace_view__find(&code->view, addr);
	const struct itrace_file *file = mapping && mapping->region ? mapping->region->file : NULL;

	*wait_until = 0;
	if (!file)
		return mapping;

	switch (itrace_file__state(file)) {
	case ITRACE_FILE_UNBOUND:
		*wait_until = file->first_time;
		return false;
	case ITRACE_FILE_OPEN:
	case ITRACE_FILE_MISSING:
		return true;
	case ITRACE_FILE_CLOSED:
	case ITRACE_FILE_IN_KERNEL:
	default:
		return false;
	}
}

/* intel-pt.c reports an unreadable file the first few times, and from then on is silent. */
static bool is_given_up(const struct itrace_file *file)
{
	struct dso *dso = file->map ? map__dso(file->map) : NULL;

	return dso && dso__data(dso)->status == DSO_DATA_STATUS_ERROR &&
	       dso__data(dso)->status_seen & 1U << DSO_DATA_STATUS_SEEN_ITRACE;
}

static void open_file(struct pt_code *code, u64 addr)
{
	struct pt_shared *shared = code->source->shared;
	const struct itrace_mapping *mapping = pt_code__find(code, addr);
	struct itrace_file *file = mapping->region ? mapping->region->file : NULL;

	if (!file || itrace_file__state(file) != ITRACE_FILE_CLOSED)
		return;

	if (!itrace_file__open(file, &shared->timeline.session->machines.host,
			       shared->makes_samples)) {
		if (shared->makes_samples && !is_given_up(file))
			return;
		itrace_file__set_state(file, ITRACE_FILE_MISSING);
	}
	wake_workers(code);
}

/* Returns 0, ASK_SESSION, or the error for the ordinary decoder. */
static int find_block(struct pt_code *code, u64 addr, const struct itrace_mapping **mapping,
		      const struct itrace_block **block)
{
	const struct pt_shared *shared = code->source->shared;
	const struct itrace_region *region;
	u64 wait_until;

	if (!shared->makes_samples && code->is_joined)
		open_file(code, addr);
	if (!pt_code__is_ready(code, addr, &wait_until))
		return shared->makes_samples || !code->is_joined ? ASK_SESSION : -EINVAL;

	*mapping = itrace_view__find(&code->view, addr);
	region = (*mapping)->region;
	if (!region)
		return shared->has_chunks ? -EINVAL : ASK_SESSION;
	if (itrace_file__state(region->file) == ITRACE_FILE_MISSING)
		return shared->makes_samples ? -ENOENT : -EINVAL;

	*block = itrace_block_reader__find(code->steps.stream->runs->reader, region,
					   addr - (*mapping)->start,
					   itrace_view__version(&code->view, region));
	code->has_failed |= !*block;
	return *block ? 0 : -EINVAL;
}

/* A walk to the next branch, or to one of the two limits that the ordinary decoder sets. */
struct insn_walk {
	u64			ip, to_ip;
	u64			nr_insns, max_insns;
	struct intel_pt_insn	*insn;
};

/* Walks @block. Returns true if the walk has ended in it. */
static bool walk_block(struct insn_walk *walk, const struct itrace_block *block)
{
	bool has_branch = block->end != ITRACE_END_NONE && block->end != ITRACE_END_BAD;
	const u8 *lengths = itrace_block__lengths(block);
	unsigned int nr = 0, at = 0;

	if (has_branch && walk->to_ip - walk->ip >= block->size &&
	    (!walk->max_insns || walk->nr_insns + block->nr_insns <= walk->max_insns)) {
		nr = block->nr_insns - 1;
		at = itrace_block__last(block);
		walk->nr_insns += nr;
		walk->ip += at;
	}

	for (; nr < block->nr_insns; at += lengths[nr++]) {
		if (++walk->nr_insns == walk->max_insns ||
		    (has_branch && nr + 1 == block->nr_insns)) {
			pt_x86__get_insn(block, nr, at, walk->insn);
			return true;
		}
		walk->ip += lengths[nr];
		if (walk->to_ip && walk->ip == walk->to_ip)
			return true;
	}
	return false;
}

static int walk_blocks(struct pt_code *code, struct insn_walk *walk)
{
	struct itrace_stream *stream = code->steps.stream;
	bool has_ended = walk->to_ip && walk->ip == walk->to_ip;

	while (!has_ended) {
		const struct itrace_mapping *mapping;
		const struct itrace_block *block;
		u64 before = walk->nr_insns;
		int ret = find_block(code, walk->ip, &mapping, &block);

		if (ret)
			return ret;

		has_ended = walk_block(walk, block);
		if (!code->source->shared->makes_samples) {
			if (itrace_stream__is_overfull(stream))
				return -EINVAL;
			code->has_failed |= !pt_steps__walk(&code->steps, mapping, block,
							    walk->nr_insns - before);
		}
		if (!has_ended && block->end == ITRACE_END_BAD)
			return -EINVAL;
	}
	return 0;
}

int pt_code__walk_insn(struct pt_code *code, struct intel_pt_insn *insn, u64 *insn_cnt, u64 *ip,
		       u64 to_ip, u64 max_insn_cnt)
{
	struct insn_walk walk = {
		.ip = *ip, .to_ip = to_ip, .max_insns = max_insn_cnt, .insn = insn
	};
	const struct intel_pt_params *params = &code->source->params;
	int ret;

	*insn = (struct intel_pt_insn){};
	ret = walk_blocks(code, &walk);
	if (ret != ASK_SESSION) {
		*ip = walk.ip;
		if (!ret)
			*insn_cnt = walk.nr_insns;
		return ret;
	}

	if (!code->is_joined) {
		code->has_failed = true;
		return -EINVAL;
	}
	ret = params->walk_insn(insn, insn_cnt, ip, to_ip, max_insn_cnt, params->data);
	open_file(code, walk.ip);
	return ret;
}
