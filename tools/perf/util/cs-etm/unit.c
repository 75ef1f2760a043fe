// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/event.h"
#include "a64.h"
#include "protocol.h"
#include "unit.h"

#define EXCEPTION_FLAGS \
	(PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_CALL | PERF_IP_FLAG_ASYNC | PERF_IP_FLAG_INTERRUPT)

void cs_etm_output__record(struct cs_etm_output *output, u64 value, const void *payload,
			   size_t size)
{
	void *to;

	if (!output->shared->makes_samples)
		return;

	to = itrace_stream__add_record(output->stream, size, value);
	if (size)
		memcpy(to, payload, size);
}

void cs_etm_output__gap(struct cs_etm_output *output, u64 addr)
{
	itrace_stream__add(output->stream, itrace_item__with_detail(ITRACE_ITEM_GAP, 0, addr));
}

static void add_record(struct cs_etm_unit *unit, enum cs_etm_record type, u8 a, u32 b)
{
	cs_etm_output__record(unit->output, cs_etm_record__value(type, a, b), NULL, 0);
}

void cs_etm_unit__init(struct cs_etm_unit *unit, struct cs_etm_output *output,
		       const struct cs_etm_fragment *fragment, u8 id, pid_t tid)
{
	memset(unit, 0, offsetof(struct cs_etm_unit, place));
	unit->output = output;
	unit->source = &fragment->origin->sources[id];
	unit->id = id;
	unit->el = ocsd_EL_unknown;
	unit->mapping = &itrace_unmapped;
	cs_etm_place__init(&unit->place, output->shared, &fragment->bounds, unit->source->cpu, tid);
}

bool cs_etm_unit__equal(const struct cs_etm_unit *a, const struct cs_etm_unit *b)
{
	return a->el == b->el && a->is_in_handler == b->is_in_handler &&
	       a->starts_turn == b->starts_turn && a->starts_flow == b->starts_flow &&
	       a->told_changes == b->told_changes && a->mapping == b->mapping &&
	       !memcmp(&a->open, &b->open, sizeof(a->open)) && a->lacks_code == b->lacks_code &&
	       cs_etm_place__equal(&a->place, &b->place);
}

static void add_task(struct cs_etm_unit *unit)
{
	itrace_stream__add(unit->output->stream,
			   itrace_item__task(unit->source->cpu, unit->place.view.pid,
					     unit->place.tid));
}

void cs_etm_unit__select(struct cs_etm_unit *unit)
{
	if (unit->output->unit == unit)
		return;

	unit->output->unit = unit;
	unit->output->mapping = NULL;
	add_task(unit);
	add_record(unit, CS_ETM_RECORD_UNIT, unit->id, unit->source->cpu);
	add_record(unit, CS_ETM_RECORD_LEVEL, unit->el, 0);
}

static void go_to(struct cs_etm_output *output, const struct itrace_mapping *mapping, u64 addr)
{
	if (mapping != output->mapping || addr != output->addr)
		itrace_stream__add(output->stream,
				   itrace_item__with_pointer(ITRACE_ITEM_MAPPING, mapping, addr));
	output->mapping = mapping;
	output->addr = addr;
}

void cs_etm_unit__go_to(struct cs_etm_unit *unit, u64 addr)
{
	go_to(unit->output, unit->mapping, addr);
}

/* Call this after anything that may have moved the unit's place. */
static void tell_changes(struct cs_etm_unit *unit)
{
	if (unit->told_changes == unit->place.now)
		return;

	unit->told_changes = unit->place.now;
	unit->mapping = &itrace_unmapped;
	add_record(unit, CS_ETM_RECORD_CHANGES, 0, unit->place.now);
}

static void add_time(struct cs_etm_output *output, u64 time)
{
	itrace_stream__add(output->stream, itrace_item__with_detail(ITRACE_ITEM_TIME, 0, time));
}

/*
 * A reader needs a time before the first instruction, and the trace has it only
 * afterwards. Without timestamps, the order of the AUX records has to do.
 */
static void tell_start(struct cs_etm_unit *unit, u64 addr, const struct cs_etm_ahead *ahead)
{
	struct cs_etm_output *output = unit->output;
	u32 flags = PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_TRACE_BEGIN;
	u64 time = output->shared->tells_times ? cs_etm_ahead__next_timestamp(ahead) :
						 unit->place.bounds->until;

	if (time)
		add_time(output, time);
	if (unit->starts_flow) {
		itrace_stream__add(output->stream,
				   itrace_item__with_detail(ITRACE_ITEM_BRANCH, flags, addr));
		output->mapping = NULL;
	}
	unit->starts_turn = false;
	unit->starts_flow = false;
}

bool cs_etm_unit__find_code(struct cs_etm_unit *unit, u64 addr, const struct cs_etm_ahead *ahead)
{
	struct cs_etm_output *output = unit->output;
	struct cs_etm_place *place = &unit->place;
	const struct itrace_mapping *mapping = unit->mapping;

	if (!itrace_mapping__has(mapping, addr) &&
	    !cs_etm_shared__is_guest(output->shared, unit->el)) {
		cs_etm_place__set_thread(place, place->tid);
		if (addr < output->shared->kernel_start &&
		    !cs_etm_place__enter(place, addr, ahead, output->is_main))
			return false;
		tell_changes(unit);
		mapping = itrace_view__find(&place->view, addr);
	}

	if (!mapping || !(cs_etm_memory__is_open(mapping) || cs_etm_memory__is_missing(mapping))) {
		if (!output->is_main)
			return false;
		mapping = cs_etm_memory__open(output->shared, &place->view, addr);
	}
	unit->mapping = mapping;
	unit->is_in_handler = false;
	if (unit->starts_turn || unit->starts_flow)
		tell_start(unit, addr, ahead);
	return true;
}

const struct itrace_block *cs_etm_unit__find_block(struct cs_etm_unit *unit, u64 addr)
{
	const struct itrace_region *region = unit->mapping->region;
	const struct itrace_block *block;

	if (!itrace_mapping__has(unit->mapping, addr))
		return NULL;

	block = itrace_block_reader__find(unit->output->stream->runs->reader, region,
					  addr - unit->mapping->start,
					  itrace_view__version(&unit->place.view, region));
	unit->output->has_failed |= !block;
	return block;
}

static void add_run(struct cs_etm_output *output, const struct itrace_block *block, bool taken,
		    u64 to)
{
	struct itrace_run *run = itrace_runs__single(output->stream->runs, block, taken);

	if (run)
		itrace_stream__add(output->stream,
				   itrace_item__with_pointer(ITRACE_ITEM_RUN, run, to));
	output->has_failed |= !run;
	output->addr = to;
}

void cs_etm_unit__arrive(struct cs_etm_unit *unit, u64 addr)
{
	const struct cs_etm_open_branch *open = &unit->open;
	struct cs_etm_output *output = unit->output;
	const struct itrace_mapping *mapping = unit->mapping;

	if (!open->mapping)
		return;

	addr = addr ?: open->target;
	if (!itrace_mapping__has(mapping, addr))
		mapping = itrace_mapping__has(open->mapping, addr) ? open->mapping :
			  addr < output->shared->kernel_start ?
			  itrace_view__find(&unit->place.view, addr) : &itrace_unmapped;

	go_to(output, open->mapping, open->addr);
	if (open->block)
		add_run(output, open->block, /*taken=*/true, addr);
	else
		itrace_stream__add(output->stream, itrace_item__with_detail(ITRACE_ITEM_BRANCH,
									    EXCEPTION_FLAGS, addr));
	output->addr = addr;
	go_to(output, mapping, addr);
	unit->open = (struct cs_etm_open_branch){};
}

void cs_etm_unit__discontinuity(struct cs_etm_unit *unit, bool has_lost)
{
	cs_etm_unit__arrive(unit, 0);
	if (has_lost)
		cs_etm_output__gap(unit->output, 0);
	if (has_lost || !unit->is_in_handler)
		cs_etm_place__lose_track(&unit->place);
	unit->starts_flow = unit->output->shared->has_reader;
	unit->mapping = &itrace_unmapped;
	add_record(unit, CS_ETM_RECORD_DISCONTINUITY, has_lost, 0);
}

void cs_etm_unit__context(struct cs_etm_unit *unit, int el, pid_t tid)
{
	pid_t old_tid = unit->place.tid;

	unit->el = el;
	unit->mapping = &itrace_unmapped;
	cs_etm_place__set_thread(&unit->place, tid == -1 ? old_tid : tid);
	tell_changes(unit);
	if (unit->place.tid != old_tid) {
		add_task(unit);
		unit->starts_turn = unit->output->shared->has_reader;
	}
	add_record(unit, CS_ETM_RECORD_CONTEXT, el, tid);
}

void cs_etm_unit__timestamp(struct cs_etm_unit *unit, u64 timestamp)
{
	struct cs_etm_output *output = unit->output;

	if (output->shared->tells_times)
		add_time(output, timestamp);
	if (timestamp >= unit->place.next_timestamp) {
		cs_etm_place__set_time(&unit->place, timestamp);
		tell_changes(unit);
	}
}

static void count_code(struct cs_etm_unit *unit, u32 nr_insns, u32 index)
{
	/* A packet can have started before the point up to which the bytes are counted. */
	if (unit->lacks_code)
		unit->skipped += (s32)(index - unit->lacks_from);
	unit->lacks_code = !nr_insns;
	unit->lacks_from = index;
	unit->instructions += nr_insns;
}

void cs_etm_unit__count_skipped(struct cs_etm_unit *unit)
{
	if (unit->lacks_code)
		count_code(unit, 0, unit->nr_bytes);
}

static void add_block(struct cs_etm_unit *unit, const struct itrace_block *block, bool taken)
{
	const struct itrace_mapping *mapping = unit->mapping;
	u64 start = mapping->start + block->offset;
	u64 next = mapping->start + itrace_block__successor(block, taken);

	if (taken && block->end >= ITRACE_END_RETURN)
		next = 0;
	if (taken && !itrace_mapping__has(mapping, next) && !unit->output->shared->makes_samples) {
		unit->open = (struct cs_etm_open_branch){ mapping, block, start, next };
		return;
	}
	cs_etm_unit__go_to(unit, start);
	add_run(unit->output, block, taken, next);
}

void cs_etm_unit__block(struct cs_etm_unit *unit, const struct itrace_block *block, bool taken,
			u32 index)
{
	count_code(unit, block->nr_insns, index);
	add_block(unit, block, taken);
}

static void add_part(struct cs_etm_unit *unit, const struct itrace_block *block, u64 start,
		     u64 size)
{
	cs_etm_unit__go_to(unit, start);
	itrace_stream__add(unit->output->stream, itrace_item__with_pointer(ITRACE_ITEM_PART, block,
									   size / A64_INSN_SIZE));
	unit->output->addr += size;
}

/* Returns true if the last instruction of @block is the one that @range ends with. */
static bool ends_range(const struct itrace_block *block, u64 start,
		       const struct cs_etm_range *range)
{
	if (start + block->size != range->end || block->end == ITRACE_END_NONE ||
	    block->end == ITRACE_END_BAD)
		return false;
	return range->has_atom && (block->op == A64_OP_PLAIN || block->op == A64_OP_ERET);
}

/* For samples a range must stay in one piece. Returns false if it is not within a block. */
static bool add_as_block(struct cs_etm_unit *unit, const struct cs_etm_range *range)
{
	const struct itrace_block *block = cs_etm_unit__find_block(unit, range->start);

	if (block && ends_range(block, range->start, range))
		add_block(unit, block, range->taken);
	else if (block && !range->has_atom && range->end - range->start <= block->size)
		add_part(unit, block, range->start, range->end - range->start);
	else
		return false;
	return true;
}

/* Returns false if the blocks do not cover all of it. */
static bool add_as_blocks(struct cs_etm_unit *unit, const struct cs_etm_range *range)
{
	for (u64 start = range->start; start < range->end; ) {
		const struct itrace_block *block = cs_etm_unit__find_block(unit, start);

		if (!block || !block->size || cs_etm_output__is_overfull(unit->output))
			return false;

		if (ends_range(block, start, range))
			add_block(unit, block, range->taken);
		else if (block->op == A64_OP_SVC && start + block->size == range->end)
			add_block(unit, block, /*taken=*/true);
		else
			add_part(unit, block, start, min_t(u64, block->size, range->end - start));
		start += block->size;
	}
	return true;
}

void cs_etm_unit__range(struct cs_etm_unit *unit, struct cs_etm_range *range, u32 index)
{
	struct cs_etm_output *output = unit->output;
	bool has_blocks = output->stream->runs && range->isa == CS_ETM_ISA_A64 &&
			  cs_etm_memory__is_open(unit->mapping);

	count_code(unit, range->nr_insns, index);
	if (!output->shared->makes_samples) {
		if (!has_blocks || !add_as_blocks(unit, range))
			cs_etm_output__gap(output, range->start);
	} else if (!has_blocks || !add_as_block(unit, range)) {
		if (!cs_etm_shared__is_guest(output->shared, unit->el))
			range->code = cs_etm_code__of(&unit->place.view, unit->mapping);
		cs_etm_output__record(output, CS_ETM_RECORD_RANGE, range, sizeof(*range));
	}
}

void cs_etm_unit__no_code(struct cs_etm_unit *unit, u64 addr, u32 index)
{
	const struct cs_etm_range range = { .start = addr, .code.mapping = unit->mapping };

	if (!unit->lacks_code)
		cs_etm_output__gap(unit->output, addr);
	count_code(unit, 0, index);
	cs_etm_output__record(unit->output, CS_ETM_RECORD_NO_CODE, &range, sizeof(range));
}

void cs_etm_unit__exception(struct cs_etm_unit *unit, u32 number, u64 return_address)
{
	enum cs_etm_exception kind = cs_etm_protocol__exception(unit->source->unit->metadata,
								number);
	const struct itrace_mapping *mapping = unit->mapping;
	struct cs_etm_output *output = unit->output;
	bool is_call = kind == CS_ETM_EXCEPTION_CALL || kind == CS_ETM_EXCEPTION_SYSCALL;

	/* The branch of a system call is that of its block. */
	if (!unit->open.block || unit->open.block->op != A64_OP_SVC)
		cs_etm_unit__arrive(unit, return_address);
	if (!output->shared->makes_samples && !unit->open.block && !unit->lacks_code &&
	    itrace_mapping__has(mapping, return_address))
		unit->open = (struct cs_etm_open_branch){ .mapping = mapping,
							  .addr = return_address };
	if (output->shared->is_user_only)
		cs_etm_unit__arrive(unit, 0);

	if (is_call && return_address < output->shared->kernel_start)
		cs_etm_place__make_call(&unit->place, mapping, return_address);
	unit->is_in_handler = true;
	unit->mapping = &itrace_unmapped;
	cs_etm_output__record(output, cs_etm_record__value(CS_ETM_RECORD_EXCEPTION, kind, 0),
			      &return_address, sizeof(return_address));
}

void cs_etm_unit__exception_return(struct cs_etm_unit *unit)
{
	add_record(unit, CS_ETM_RECORD_EXCEPTION_RETURN, 0, 0);
}
