// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/event.h"
#include "runs.h"

#define FIRST_BITS	12
#define FULL_SIZE	(128 << 20)

static const struct itrace_run_entry no_run = { .exit = ITRACE_EXIT_NO_RUN };

/* A run while it is put together. */
struct draft {
	struct itrace_runs		*runs;
	const struct itrace_region	*region;
	u32				version;
	u64				start, offset;
	unsigned int			bits;
	int				open_call;	/* the block of a call that has not returned */
	enum itrace_run_exit		exit;
	const struct itrace_block	*blocks[ITRACE_RUN_BLOCKS];
	unsigned int			nr_blocks, first_decided;
	u32				taken, returned;
};

/*
 * The arena cannot free the old table when this one replaces it. Each table is
 * several times the size of the last, so little is wasted.
 */
static bool make_table(struct itrace_runs *runs, unsigned int bits)
{
	size_t size = sizeof(*runs->table) << bits;
	void *table = arena__alloc(&runs->arena, size + sizeof(*runs->table));

	if (!table)
		return false;

	/* No entry may lie across two cache lines. */
	table = (void *)PERF_ALIGN((unsigned long)table, sizeof(*runs->table));
	runs->table = memset(table, 0, size);
	runs->shift = 64 - bits;
	runs->mask = ((size_t)1 << bits) - 1;
	return true;
}

struct itrace_runs *itrace_runs__new(struct itrace_block_reader *reader,
				     const struct itrace_run_rules *rules)
{
	struct itrace_runs *runs = zalloc(sizeof(*runs));

	if (!runs)
		return NULL;

	runs->reader = reader;
	runs->rules = rules;
	if (!make_table(runs, FIRST_BITS))
		zfree(&runs);
	return runs;
}

void itrace_runs__delete(struct itrace_runs *runs)
{
	arena__clear(&runs->arena);
	free(runs);
}

bool itrace_runs__is_full(const struct itrace_runs *runs)
{
	return runs->arena.size > FULL_SIZE;
}

static struct itrace_run_entry *find_slot(const struct itrace_runs *runs, u64 key)
{
	size_t slot = itrace_runs__first_slot(runs, key);

	while (runs->table[slot].key && runs->table[slot].key != key)
		slot = (slot + 1) & runs->mask;
	return &runs->table[slot];
}

/*
 * An entry that is not in its first slot costs a mispredicted branch, so a table
 * is kept nearly empty for as long as it fits in the CPU's caches.
 */
static bool make_room(struct itrace_runs *runs)
{
	const struct itrace_run_entry *old = runs->table;
	size_t nr_old = runs->mask + 1;
	bool is_small = nr_old < 1 << 16;

	if (runs->nr_entries < nr_old / (is_small ? 8 : 2))
		return true;
	if (!make_table(runs, 64 - runs->shift + (is_small ? 2 : 1)))
		return false;

	for (size_t i = 0; i < nr_old; i++) {
		if (old[i].key)
			*find_slot(runs, old[i].key) = old[i];
	}
	return true;
}

static const struct itrace_run_entry *store(struct itrace_runs *runs,
					    const struct itrace_run_entry *entry)
{
	struct itrace_run_entry *slot;

	if (!make_room(runs))
		return &no_run;

	slot = find_slot(runs, entry->key);
	runs->nr_entries += !slot->key;
	*slot = *entry;
	return slot;
}

static const struct itrace_block *find_block(const struct draft *draft, u64 offset)
{
	return itrace_block_reader__find(draft->runs->reader, draft->region, offset, draft->version);
}

static bool is_unconditional(const struct itrace_block *block)
{
	return block->end == ITRACE_END_JUMP || block->end == ITRACE_END_CALL;
}

/*
 * A loop of direct jumps needs no trace, and so would never end. The slow step
 * reports that, and it has to see the loop from its start.
 */
static bool may_be_endless(const struct draft *draft, const struct itrace_block *block)
{
	for (int i = 0; i < ITRACE_RUN_BLOCKS; i++) {
		u64 offset = itrace_block__successor(block, /*taken=*/true);

		if (offset >= draft->region->size)
			return false;

		block = find_block(draft, offset);
		if (!block || !is_unconditional(block))
			return false;
	}
	return true;
}

static bool can_go_to(const struct draft *draft, u64 offset)
{
	const u64 *stops = draft->runs->rules->stops;
	u64 addr = draft->region->kernel_addr + offset;
	s64 distance = offset - draft->start;

	/* This leaves room for the size of one more block in the entry's 32 bits. */
	if (distance < INT32_MIN || distance > INT32_MAX - UINT16_MAX)
		return false;
	return !draft->region->kernel_addr || (addr != stops[0] && addr != stops[1]);
}

static bool next_bit(const struct draft *draft)
{
	return draft->bits >> (fls(draft->bits) - 2) & 1;
}

static void decide(struct draft *draft)
{
	draft->first_decided = min(draft->first_decided, draft->nr_blocks);
}

static void take_bit(struct draft *draft)
{
	unsigned int marker = 1U << (fls(draft->bits) - 2);

	draft->bits = marker | (draft->bits & (marker - 1));
	decide(draft);
}

static u64 return_offset(const struct draft *draft)
{
	return itrace_block__successor(draft->blocks[draft->open_call], /*taken=*/false);
}

/*
 * Each of the next three follows the branch of the block that comes next. If the
 * run has to end before that block, they return false and change nothing.
 */
static bool follow_direct(struct draft *draft, const struct itrace_block *block, bool *taken)
{
	bool is_conditional = block->end == ITRACE_END_CONDITIONAL;
	bool starts_chain = !draft->nr_blocks ||
			    !is_unconditional(draft->blocks[draft->nr_blocks - 1]);

	if (is_conditional ? draft->bits == ITRACE_TO_TARGET :
			     starts_chain && may_be_endless(draft, block))
		return false;

	*taken = !is_conditional || next_bit(draft);
	if (!can_go_to(draft, itrace_block__successor(block, *taken)))
		return false;

	if (is_conditional)
		take_bit(draft);
	draft->offset = itrace_block__successor(block, *taken);
	return true;
}

static bool follow_return(struct draft *draft)
{
	bool call_is_in_run = draft->open_call >= 0;

	if (draft->bits == ITRACE_TO_TARGET) {
		decide(draft);
		draft->exit = call_is_in_run ? ITRACE_EXIT_INDIRECT : ITRACE_EXIT_INDIRECT_RETURN;
	} else if (!draft->runs->rules->returns_are_bits || !next_bit(draft)) {
		return false;
	} else if (call_is_in_run) {
		take_bit(draft);
		draft->offset = return_offset(draft);
		draft->returned |= BIT(draft->open_call) | BIT(draft->nr_blocks);
	} else {
		take_bit(draft);
		draft->exit = ITRACE_EXIT_RETURN;
	}
	draft->open_call = -1;
	return true;
}

static bool follow(struct draft *draft, const struct itrace_block *block, bool *taken)
{
	*taken = true;
	switch (block->end) {
	case ITRACE_END_CONDITIONAL:
	case ITRACE_END_JUMP:
	case ITRACE_END_CALL:
		return follow_direct(draft, block, taken);
	case ITRACE_END_RETURN:
		return follow_return(draft);
	case ITRACE_END_INDIRECT_JUMP:
	case ITRACE_END_INDIRECT_CALL:
		if (draft->bits == ITRACE_TO_TARGET)
			decide(draft);
		draft->exit = ITRACE_EXIT_INDIRECT;
		return true;
	default:
		return false;
	}
}

static void add_blocks(struct draft *draft)
{
	while (draft->exit == ITRACE_EXIT_DIRECT && draft->bits != ITRACE_NO_BITS &&
	       draft->offset < draft->region->size && draft->nr_blocks < ITRACE_RUN_BLOCKS) {
		const struct itrace_block *block = find_block(draft, draft->offset);
		bool taken, is_call;

		if (!block)
			return;

		/* An entry has room for one return address. */
		is_call = block->end == ITRACE_END_CALL || block->end == ITRACE_END_INDIRECT_CALL;
		if ((is_call && draft->open_call >= 0) || !follow(draft, block, &taken))
			return;

		if (is_call)
			draft->open_call = draft->nr_blocks;
		draft->taken |= (u32)taken << draft->nr_blocks;
		draft->blocks[draft->nr_blocks++] = block;
	}
}

static struct itrace_run *new_run(const struct draft *draft)
{
	size_t size = draft->nr_blocks * sizeof(*draft->blocks);
	struct itrace_run *run = arena__alloc(&draft->runs->arena, sizeof(*run) + size);

	if (!run)
		return NULL;

	*run = (struct itrace_run){
		.taken = draft->taken,
		.nr_blocks = draft->nr_blocks,
		.first_decided = draft->first_decided,
	};
	for (unsigned int i = 0; i < draft->nr_blocks; i++) {
		const struct itrace_block *block = draft->blocks[i];
		u16 flags = draft->taken & BIT(i) ? block->flags : 0;

		run->blocks[i] = block;
		run->nr_insns += block->nr_insns;
		run->flags |= flags;
		if (flags & (PERF_IP_FLAG_CALL | PERF_IP_FLAG_RETURN))
			run->stack_changes |= BIT(i) & ~draft->returned;
	}
	return run;
}

static noinline const struct itrace_run_entry *add_run(struct itrace_runs *runs,
						       const struct itrace_region *region,
						       u64 offset, unsigned int bits, u32 version)
{
	struct itrace_run_entry entry = no_run;
	struct draft draft;

	if (itrace_file__state(region->file) != ITRACE_FILE_OPEN)
		return &no_run;

	draft.runs = runs;
	draft.region = region;
	draft.version = version;
	draft.start = offset;
	draft.offset = offset;
	draft.bits = bits;
	draft.open_call = -1;
	draft.exit = ITRACE_EXIT_DIRECT;
	draft.nr_blocks = 0;
	draft.first_decided = ITRACE_RUN_BLOCKS;
	draft.taken = 0;
	draft.returned = 0;
	add_blocks(&draft);

	entry.key = itrace_runs__key(region->code_addr + offset, bits);
	entry.version = version;
	entry.run = draft.nr_blocks ? new_run(&draft) : NULL;
	if (entry.run) {
		entry.next = draft.offset - offset;
		entry.pushes = draft.open_call >= 0;
		entry.return_to = entry.pushes ? return_offset(&draft) - offset : 0;
		entry.nr_insns = entry.run->nr_insns;
		entry.bits_left = draft.bits;
		entry.exit = draft.exit;
		entry.takes_early = !!(draft.taken & (BIT_ULL(draft.first_decided) - 1));
		entry.takes_late = !!((u64)draft.taken >> draft.first_decided);
	}
	return store(runs, &entry);
}

const struct itrace_run_entry *itrace_runs__search(struct itrace_runs *runs,
						   const struct itrace_region *region, u64 offset,
						   unsigned int bits, u32 version)
{
	const struct itrace_run_entry *entry;

	entry = find_slot(runs, itrace_runs__key(region->code_addr + offset, bits));
	if (entry->key && entry->version == version)
		return entry;
	return add_run(runs, region, offset, bits, version);
}

struct itrace_run *itrace_runs__single(struct itrace_runs *runs, const struct itrace_block *block,
				       bool taken)
{
	/* No other key has ITRACE_NO_BITS, so the block's ID can stand for the address. */
	struct itrace_run_entry entry = {
		.key = itrace_runs__key((u64)block->id << 1 | taken, ITRACE_NO_BITS),
	};
	const struct itrace_run_entry *found = find_slot(runs, entry.key);

	if (found->key)
		return found->run;

	entry.run = new_run(&(struct draft){
		.runs = runs,
		.blocks = { block },
		.nr_blocks = 1,
		.first_decided = is_unconditional(block) ? ITRACE_RUN_BLOCKS : 0,
		.taken = taken,
	});
	return entry.run ? store(runs, &entry)->run : NULL;
}
