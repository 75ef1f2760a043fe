// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/string.h>

#include "util/event.h"
#include "legs.h"

struct flow_block {
	struct flow_function	*function;	/* NULL until it has been looked up */
	bool			is_entry;
	bool			is_split;	/* it runs on into another function */
};

void flow_legs__exit(struct flow_legs *legs)
{
	free(legs->blocks);
	free(legs->draft.items);
}

static struct flow_place place_of(const struct flow_legs *legs, const struct itrace_block *block,
				  unsigned int at)
{
	return flow_functions__find(legs->functions,
				    (struct itrace_location){ block->region, block->offset + at });
}

static const struct flow_block *find_block(struct flow_legs *legs, const struct itrace_block *block)
{
	struct flow_block *known;

	if (block->id >= legs->nr_blocks) {
		size_t nr = 2 * (size_t)block->id + 1;

		legs->blocks = must_alloc(reallocarray(legs->blocks, nr, sizeof(*known)));
		memset(legs->blocks + legs->nr_blocks, 0, (nr - legs->nr_blocks) * sizeof(*known));
		legs->nr_blocks = nr;
	}

	known = &legs->blocks[block->id];
	if (!known->function) {
		struct flow_place first = place_of(legs, block, 0);

		known->function = first.function;
		known->is_entry = first.is_entry;
		known->is_split = block->nr_insns > 1 &&
				  place_of(legs, block, itrace_block__last(block)).function !=
					  first.function;
	}
	return known;
}

static struct flow_leg *last_leg(const struct flow_legs *legs)
{
	return &legs->draft.items[legs->draft.nr - 1];
}

static void add_insns(struct flow_legs *legs, struct flow_place place, u64 start, unsigned int size,
		      unsigned int nr_insns)
{
	if (!legs->draft.nr || last_leg(legs)->function != place.function ||
	    last_leg(legs)->transfer != FLOW_BY_JUMP)
		*array__add(&legs->draft) = (struct flow_leg){
			.function = place.function, .start = start, .is_entry = place.is_entry,
		};
	last_leg(legs)->end = start + size;
	last_leg(legs)->nr_insns += nr_insns;
}

static void add_block(struct flow_legs *legs, const struct itrace_block *block,
		      unsigned int nr_insns)
{
	const struct flow_block *known = find_block(legs, block);
	const u8 *lengths = itrace_block__lengths(block);

	if (!known->is_split) {
		add_insns(legs, (struct flow_place){ known->function, known->is_entry },
			  block->offset, block->size, nr_insns);
		return;
	}
	for (unsigned int i = 0, at = 0; i < nr_insns; at += lengths[i++])
		add_insns(legs, place_of(legs, block, at), block->offset + at, lengths[i], 1);
}

enum flow_transfer flow_transfer__of(const struct itrace_block *block)
{
	if (block->flags &
	    (PERF_IP_FLAG_SYSCALLRET | PERF_IP_FLAG_INTERRUPT | PERF_IP_FLAG_VMENTRY))
		return block->flags & PERF_IP_FLAG_CALL ? FLOW_BY_TRAP : FLOW_BY_TRAP_RETURN;

	switch (block->end) {
	case ITRACE_END_CALL:
	case ITRACE_END_INDIRECT_CALL:
		return FLOW_BY_CALL;
	case ITRACE_END_RETURN:
		return FLOW_BY_RETURN;
	case ITRACE_END_INDIRECT_JUMP:
		return FLOW_BY_INDIRECT_JUMP;
	default:
		return FLOW_BY_JUMP;
	}
}

const struct flow_leg *__flow_legs__of_run(struct flow_legs *legs, struct itrace_run *run,
					   struct itrace_runs *cache)
{
	struct flow_leg *first;
	size_t size;

	legs->draft.nr = 0;
	for (unsigned int i = 0; i < run->nr_blocks; i++) {
		add_block(legs, run->blocks[i], run->blocks[i]->nr_insns);
		last_leg(legs)->takes_time |= i == run->first_decided;
		if (run->taken >> i & 1)
			last_leg(legs)->transfer = flow_transfer__of(run->blocks[i]);
	}
	last_leg(legs)->is_last = true;
	array__for_each(&legs->draft, first) {
		if (first->function->kind != FLOW_STUB && first->function->kind != FLOW_PLT_HEAD)
			first->site = itrace_region__dso_offset(run->blocks[0]->region,
								first->end - 1);
	}

	size = legs->draft.nr * sizeof(*first);
	first = memcpy(must_alloc(arena__alloc(&cache->notes, size)), legs->draft.items, size);
	first->takes_time |= run->first_decided == ITRACE_RUN_BLOCKS;

	run->tag = (unsigned long)first;
	if (first->is_last && first->transfer == FLOW_BY_JUMP)
		run->count = (unsigned long)first->function;
	return first;
}

const struct flow_leg *flow_legs__of_part(struct flow_legs *legs, const struct itrace_block *block,
					  unsigned int nr_insns)
{
	legs->draft.nr = 0;
	add_block(legs, block, nr_insns);
	last_leg(legs)->is_last = true;
	return legs->draft.items;
}
