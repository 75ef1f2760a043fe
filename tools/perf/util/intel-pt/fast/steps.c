// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <string.h>
#include <linux/bitops.h>

#include "util/event.h"
#include "util/intel-pt-decoder/intel-pt-decoder.h"
#include "steps.h"

/* Every step has the fields before the PEBS items, which take 2 KB and are mostly not there. */
#define COMMON_SIZE	offsetof(struct intel_pt_state, items)

struct pebs_part {
	u32	mask[INTEL_PT_BLK_TYPE_CNT];
	u32	is_32_bit;
	u64	offset;
	u64	values[];
};

struct event_part {
	int			cfe_type, cfe_vector, evd_cnt;
	struct intel_pt_evd	evd[];
};

static size_t pebs_size(const u32 *mask)
{
	size_t size = sizeof(struct pebs_part);

	for (int type = 0; type < INTEL_PT_BLK_TYPE_CNT; type++) {
		for (u32 ids = mask[type]; ids; ids &= ids - 1)
			size += sizeof(u64);
	}
	return size;
}

static void *write_pebs(struct pebs_part *part, const struct intel_pt_blk_items *items)
{
	u64 *value = part->values;

	memcpy(part->mask, items->mask, sizeof(part->mask));
	part->is_32_bit = items->is_32_bit;
	part->offset = items->offset;
	for (int type = 0; type < INTEL_PT_BLK_TYPE_CNT; type++) {
		for (u32 ids = items->mask[type]; ids; ids &= ids - 1)
			*value++ = items->val[type][__ffs(ids)];
	}
	return value;
}

static const void *read_pebs(const struct pebs_part *part, struct intel_pt_blk_items *items)
{
	const u64 *value = part->values;

	memcpy(items->mask, part->mask, sizeof(part->mask));
	items->is_32_bit = part->is_32_bit;
	items->offset = part->offset;
	for (int type = 0; type < INTEL_PT_BLK_TYPE_CNT; type++) {
		for (u32 ids = part->mask[type]; ids; ids &= ids - 1)
			items->val[type][__ffs(ids)] = *value++;
	}
	return value;
}

void pt_steps__add_record(struct itrace_stream *stream, const struct intel_pt_state *state)
{
	size_t size = COMMON_SIZE;
	struct event_part *event;
	void *to;

	if (state->type & INTEL_PT_BLK_ITEMS)
		size += pebs_size(state->items.mask);
	if (state->type & INTEL_PT_EVT)
		size += sizeof(*event) + state->evd_cnt * sizeof(*state->evd);

	to = itrace_stream__add_record(stream, size, state->err ? PT_RECORD_ERROR : PT_RECORD_STEP);
	to = mempcpy(to, state, COMMON_SIZE);
	if (state->type & INTEL_PT_BLK_ITEMS)
		to = write_pebs(to, &state->items);
	if (state->type & INTEL_PT_EVT) {
		event = to;
		*event = (struct event_part){ state->cfe_type, state->cfe_vector, state->evd_cnt };
		memcpy(event->evd, state->evd, state->evd_cnt * sizeof(*state->evd));
	}
}

const struct itrace_item *pt_steps__read_record(const struct itrace_item *item,
						struct intel_pt_state *state)
{
	const void *from = (const char *)(item + 1) + COMMON_SIZE;

	memcpy(state, item + 1, COMMON_SIZE);
	if (state->type & INTEL_PT_BLK_ITEMS)
		from = read_pebs(from, &state->items);
	if (state->type & INTEL_PT_EVT) {
		const struct event_part *event = from;

		state->cfe_type = event->cfe_type;
		state->cfe_vector = event->cfe_vector;
		state->evd_cnt = event->evd_cnt;
		state->evd = (struct intel_pt_evd *)event->evd;
	}
	return itrace_item__after_record(item);
}

void pt_steps__begin(struct pt_steps *steps, struct itrace_stream *stream)
{
	steps->stream = stream;
	steps->mapping = NULL;
	steps->has_task = false;
}

bool pt_steps__set_task(struct pt_steps *steps, const struct itrace_view *view, int cpu)
{
	struct itrace_item item = itrace_item__task(cpu, view->pid, view->tid);

	if (steps->has_task && item.value == steps->task)
		return false;

	itrace_stream__add(steps->stream, item);
	steps->has_task = true;
	steps->task = item.value;
	return true;
}

void pt_steps__add_time(struct pt_steps *steps, u64 time)
{
	if (time)
		itrace_stream__add(steps->stream,
				   itrace_item__with_detail(ITRACE_ITEM_TIME, 0, time));
}

void pt_steps__add_start(struct pt_steps *steps, u64 addr)
{
	u32 flags = PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_TRACE_BEGIN;

	itrace_stream__add(steps->stream,
			   itrace_item__with_detail(ITRACE_ITEM_BRANCH, flags, addr));
	steps->addr = addr;
	steps->mapping = NULL;
}

void pt_steps__add_pebs(struct pt_steps *steps, const struct intel_pt_state *state,
			unsigned int queue_nr)
{
	const struct intel_pt_blk_items *items = &state->items;
	const struct pt_pebs_record record = {
		.ip = items->has_ip ? items->ip : items->has_rip ? items->rip : state->from_ip,
		.tsc = items->has_timestamp ? items->timestamp : state->timestamp,
		.counters = items->has_applicable_counters ? items->applicable_counters : 0,
		.offset = items->offset,
		.queue_nr = queue_nr,
	};

	memcpy(itrace_stream__add_record(steps->stream, sizeof(record), PT_RECORD_PEBS), &record,
	       sizeof(record));
}

void pt_steps__go_to(struct pt_steps *steps, const struct itrace_mapping *mapping, u64 addr)
{
	if (mapping != steps->mapping || addr != steps->addr)
		itrace_stream__add(steps->stream,
				   itrace_item__with_pointer(ITRACE_ITEM_MAPPING, mapping, addr));
	steps->mapping = mapping;
	steps->addr = addr;
}

static bool add_run(struct pt_steps *steps, bool taken, u64 to)
{
	struct itrace_run *run = itrace_runs__single(steps->stream->runs, steps->block, taken);

	if (!run)
		return false;

	itrace_stream__add(steps->stream, itrace_item__with_pointer(ITRACE_ITEM_RUN, run, to));
	steps->addr = to;
	steps->block = NULL;
	return true;
}

/* Adds the last block that was walked, which was not left by a branch. */
static bool add_untaken(struct pt_steps *steps)
{
	const struct itrace_block *block = steps->block;

	if (!block)
		return true;
	if (steps->nr_insns == block->nr_insns && block->end == ITRACE_END_CONDITIONAL)
		return add_run(steps, /*taken=*/false, steps->addr + block->size);

	itrace_stream__add(steps->stream,
			   itrace_item__with_pointer(ITRACE_ITEM_PART, block, steps->nr_insns));
	steps->addr += itrace_block__size_of(block, steps->nr_insns);
	steps->block = NULL;
	return true;
}

bool pt_steps__walk(struct pt_steps *steps, const struct itrace_mapping *mapping,
		    const struct itrace_block *block, unsigned int nr_insns)
{
	if (!add_untaken(steps))
		return false;

	pt_steps__go_to(steps, mapping, mapping->start + block->offset);
	steps->block = nr_insns ? block : NULL;
	steps->nr_insns = nr_insns;
	return true;
}

/* Returns true if the step has stopped at the branch of the last block that it walked. */
static bool is_at_last_branch(const struct pt_steps *steps, const struct intel_pt_state *state)
{
	const struct itrace_block *block = steps->block;

	return block && steps->nr_insns == block->nr_insns && block->flags &&
	       state->from_ip == steps->addr + itrace_block__last(block);
}

/* Returns the flags of a branch that no instruction made, or 0. */
static u32 outside_flags(const struct intel_pt_state *state)
{
	u32 flags = 0;

	if (state->flags & INTEL_PT_ABORT_TX)
		flags = PERF_IP_FLAG_TX_ABORT;
	else if (state->flags & INTEL_PT_ASYNC)
		flags = PERF_IP_FLAG_ASYNC |
			(state->to_ip ? PERF_IP_FLAG_CALL | PERF_IP_FLAG_INTERRUPT : 0);
	if (!state->from_ip || state->type & INTEL_PT_TRACE_BEGIN)
		flags = PERF_IP_FLAG_TRACE_BEGIN;
	if (!state->to_ip || state->type & INTEL_PT_TRACE_END)
		flags |= PERF_IP_FLAG_TRACE_END;
	return flags ? flags | PERF_IP_FLAG_BRANCH : 0;
}

static bool end_with_error(struct pt_steps *steps, const struct intel_pt_state *state)
{
	/* The trace did not fit this block, so it is not known to have run. */
	if (is_at_last_branch(steps, state) || state->err == INTEL_PT_ERR_NOINSN)
		steps->block = NULL;
	if (!add_untaken(steps))
		return false;

	if (state->err != INTEL_PT_ERR_NODATA)
		itrace_stream__add(steps->stream,
				   itrace_item__with_detail(ITRACE_ITEM_GAP, state->err,
							    state->from_ip));
	return true;
}

bool pt_steps__end(struct pt_steps *steps, const struct intel_pt_state *state,
		   const struct itrace_mapping *target)
{
	u32 flags = outside_flags(state);

	if (state->err)
		return end_with_error(steps, state);
	if (!(state->type & INTEL_PT_BRANCH))
		return add_untaken(steps);

	if (is_at_last_branch(steps, state) &&
	    !(flags & (PERF_IP_FLAG_ASYNC | PERF_IP_FLAG_TX_ABORT))) {
		/* A branch that is not taken ends a step only if it leaves an address filter. */
		bool taken = !flags || steps->block->end != ITRACE_END_CONDITIONAL ||
			     state->to_ip != steps->addr + steps->block->size;

		if (!add_run(steps, taken, state->to_ip))
			return false;
		pt_steps__go_to(steps, target, state->to_ip);
	} else if (!add_untaken(steps)) {
		return false;
	}

	if (flags) {
		itrace_stream__add(steps->stream, itrace_item__with_detail(ITRACE_ITEM_BRANCH,
									   flags, state->to_ip));
		steps->addr = state->to_ip;
		pt_steps__go_to(steps, target, state->to_ip);
	}
	return true;
}
