// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "util/alloc/ptr-hashmap.h"
#include "util/event.h"
#include "util/alloc/out-of-memory.h"
#include "runs.h"

#define MEMORY_SIZE	(128 << 20)
/* Nothing is added to a cache with less room than this, so no single step has to check. */
#define MIN_ROOM	4096

#define FIRST_TABLE_BITS	12

#define NARROW		1
#define WIDE		6
/* A wide node takes 2 KB, so only so many of them stay near the CPU. */
#define MAX_WIDE_NODES	2048

/* A draft has its bits with one more set bit above them, and 0 if it goes to a target. */
#define NO_BITS		1
#define TO_TARGET	0

/* A run while it is put together. */
struct draft {
	struct itrace_runs		*runs;
	const struct itrace_region	*region;
	u32				version;
	u64				start, offset;
	unsigned int			bits;
	int				open_call;	/* the block of an unreturned call */
	enum itrace_run_exit		exit;
	const struct itrace_block	*blocks[ITRACE_RUN_BLOCKS];
	unsigned int			nr_blocks, first_decided;
	u32				taken, returned;
};

struct itrace_runs *itrace_runs__new(struct itrace_block_reader *reader,
				     const struct itrace_run_rules *rules)
{
	struct itrace_runs *runs = malloc(sizeof(*runs));

	if (!runs)
		return NULL;

	*runs = (struct itrace_runs){
		.memory = mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
		/* So a node's count of visits is never taken for a link. */
		.nodes_end = 2 * ITRACE_NODE_HOT,
		.runs_start = MEMORY_SIZE,
		.table = calloc(1 << FIRST_TABLE_BITS, sizeof(*runs->table)),
		.table_bits = FIRST_TABLE_BITS,
		.singles = ptr_hashmap__new(),
		.reader = reader,
		.rules = rules,
	};
	if (runs->memory == MAP_FAILED)
		out_of_memory(MEMORY_SIZE);
	if (runs->memory == MAP_FAILED || !runs->table || !runs->singles) {
		itrace_runs__delete(runs);
		return NULL;
	}

	/* The nodes are read at random, and with small pages most would miss the TLB. */
	madvise(runs->memory, MEMORY_SIZE, MADV_HUGEPAGE);
	for (int i = 0; i < ITRACE_RETURN_LINKS; i++)
		runs->return_links[i] = &runs->spare_link;
	return runs;
}

void itrace_runs__delete(struct itrace_runs *runs)
{
	if (runs->memory != MAP_FAILED)
		munmap(runs->memory, MEMORY_SIZE);
	arena__clear(&runs->notes);
	hashmap__free(runs->singles);
	free(runs->table);
	free(runs);
}

static u32 room(const struct itrace_runs *runs)
{
	return runs->runs_start - runs->nodes_end;
}

bool itrace_runs__is_full(const struct itrace_runs *runs)
{
	return room(runs) < ITRACE_RUNS_RESERVE;
}

static itrace_link_t *find_slot(const struct itrace_runs *runs, u64 code_addr, u32 version)
{
	size_t slot = (code_addr + ((u64)version << 40)) * 0x9e3779b97f4a7c15ULL >>
		      (64 - runs->table_bits);

	for (; runs->table[slot]; slot = (slot + 1) & (BIT(runs->table_bits) - 1)) {
		const struct itrace_node *node = itrace_link__node(runs->table[slot], runs->memory);

		if (node->code_addr == code_addr && node->version == version)
			break;
	}
	return &runs->table[slot];
}

static size_t node_size(unsigned int width)
{
	return sizeof(struct itrace_run_entry) << (width + 1);
}

static bool grow_table(struct itrace_runs *runs)
{
	itrace_link_t *old = runs->table, *new = calloc(BIT(runs->table_bits + 2), sizeof(*new));
	size_t nr_old = BIT(runs->table_bits);

	if (!new)
		return false;

	runs->table = new;
	runs->table_bits += 2;
	for (size_t i = 0; i < nr_old; i++) {
		const struct itrace_node *node = itrace_link__node(old[i], runs->memory);

		if (old[i])
			*find_slot(runs, node->code_addr, node->version) = old[i];
	}
	free(old);
	return true;
}

static itrace_link_t new_node(struct itrace_runs *runs, u64 code_addr, u32 version,
			      unsigned int width)
{
	itrace_link_t link = runs->nodes_end | width;
	struct itrace_node *node = itrace_link__node(link, runs->memory);

	runs->nodes_end += node_size(width);
	node->code_addr = code_addr;
	node->version = version;
	return link;
}

itrace_link_t itrace_runs__search(struct itrace_runs *runs, u64 code_addr, u32 version)
{
	itrace_link_t *slot = find_slot(runs, code_addr, version);

	if (likely(*slot) || room(runs) < MIN_ROOM)
		return *slot;

	/* Each collision costs a miss in the CPU's cache, so the table is kept mostly empty. */
	if (runs->nr_nodes >= BIT(runs->table_bits) / 4) {
		if (!grow_table(runs))
			return 0;
		slot = find_slot(runs, code_addr, version);
	}
	runs->nr_nodes++;
	*slot = new_node(runs, code_addr, version, NARROW);
	return *slot;
}

/* More bits only help if a run can go on after the first. */
static bool goes_on(const struct itrace_run_entry *entry)
{
	return entry->exit == ITRACE_EXIT_DIRECT && entry->nr_bits;
}

itrace_link_t itrace_runs__widen(struct itrace_runs *runs, itrace_link_t link)
{
	struct itrace_node *node = itrace_link__node(link, runs->memory);

	/* The caller is about to count a visit, which must not take the new node past being hot. */
	if (node->visits > ITRACE_NODE_HOT) {
		itrace_link__node(node->visits, runs->memory)->visits = 0;
		return node->visits;
	}

	if ((link & ITRACE_LINK_WIDTH) == WIDE ||
	    !(goes_on(&node->entries[1]) || goes_on(&node->entries[2])) ||
	    runs->nr_wide_nodes == MAX_WIDE_NODES || room(runs) < MIN_ROOM) {
		node->visits = 0;
		return link;
	}

	runs->nr_wide_nodes++;
	node->visits = new_node(runs, node->code_addr, node->version, WIDE);
	*find_slot(runs, node->code_addr, node->version) = node->visits;
	return node->visits;
}

static const struct itrace_block *find_block(const struct draft *draft, u64 offset)
{
	return itrace_block_reader__find(draft->runs->reader, draft->region, offset,
					 draft->version);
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
		u64 offset = itrace_block__successor(block, block->end != ITRACE_END_NONE);

		if (offset >= draft->region->size)
			return false;

		block = find_block(draft, offset);
		if (!block || !(is_unconditional(block) || block->end == ITRACE_END_NONE ||
				block->end == ITRACE_END_SPECIAL))
			return false;
	}
	return true;
}

static bool can_go_to(const struct draft *draft, u64 offset)
{
	const u64 *stops = draft->runs->rules->stops;
	u64 addr = draft->region->kernel_addr + offset;
	s64 distance = offset - draft->start;

	if (distance != (s32)distance)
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

	if (is_conditional ? draft->bits == TO_TARGET :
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

	if (draft->bits == TO_TARGET) {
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
		if (draft->bits == TO_TARGET)
			decide(draft);
		draft->exit = ITRACE_EXIT_INDIRECT;
		return true;
	default:
		return false;
	}
}

static void add_blocks(struct draft *draft)
{
	while (draft->exit == ITRACE_EXIT_DIRECT && draft->bits != NO_BITS &&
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
		if (taken)
			draft->taken |= BIT(draft->nr_blocks);
		draft->blocks[draft->nr_blocks++] = block;
	}
}

/* Like add_blocks(), for a trace that has a bit for each block and needs no return stack. */
static void add_block_per_bit(struct draft *draft)
{
	while (draft->exit == ITRACE_EXIT_DIRECT && draft->bits > NO_BITS &&
	       draft->offset < draft->region->size && draft->nr_blocks < ITRACE_RUN_BLOCKS) {
		const struct itrace_block *block = find_block(draft, draft->offset);
		bool taken;

		if (!block || block->end == ITRACE_END_NONE || block->end >= ITRACE_END_SPECIAL)
			return;

		taken = next_bit(draft) && block->flags;
		if (!can_go_to(draft, itrace_block__successor(block, taken)))
			return;

		take_bit(draft);
		if (taken && block->end >= ITRACE_END_RETURN)
			draft->exit = ITRACE_EXIT_INDIRECT;
		draft->offset = itrace_block__successor(block, taken);
		if (taken)
			draft->taken |= BIT(draft->nr_blocks);
		draft->blocks[draft->nr_blocks++] = block;
	}
}

static struct itrace_run *new_run(const struct draft *draft)
{
	struct itrace_runs *runs = draft->runs;
	struct itrace_run *run;

	runs->runs_start -= PERF_ALIGN(sizeof(*run) + draft->nr_blocks * sizeof(*draft->blocks),
				       sizeof(u64));
	run = (struct itrace_run *)(runs->memory + runs->runs_start);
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
		if (flags & (PERF_IP_FLAG_CALL | PERF_IP_FLAG_RETURN) ||
		    (flags && block->end == ITRACE_END_INDIRECT_JUMP))
			run->stack_changes |= BIT(i) & ~draft->returned;
	}
	return run;
}

static itrace_link_t link_to(const struct draft *draft, u64 offset)
{
	return itrace_runs__search(draft->runs, draft->region->code_addr + offset, draft->version);
}

/* Returns false if there is no room for a node that the run leads to. */
static bool link_entry(const struct draft *draft, struct itrace_run_entry *entry)
{
	if (draft->open_call >= 0) {
		entry->return_to = link_to(draft, return_offset(draft));
		if (!entry->return_to)
			return false;
	}
	if (draft->exit != ITRACE_EXIT_DIRECT)
		return true;

	if (draft->offset >= draft->region->size) {
		entry->exit = ITRACE_EXIT_FAR;
		entry->distance = draft->offset - draft->start;
		return true;
	}
	entry->next = link_to(draft, draft->offset);
	return entry->next;
}

void itrace_runs__fill(struct itrace_runs *runs, const struct itrace_region *region,
		       struct itrace_node *node, unsigned int index)
{
	unsigned int bits = index ? index + 1 : TO_TARGET;
	struct itrace_run_entry entry;
	struct itrace_run *run;
	struct draft draft;

	if (itrace_file__state(region->file) != ITRACE_FILE_OPEN || itrace_runs__is_exhausted(runs))
		return;

	draft.runs = runs;
	draft.region = region;
	draft.version = node->version;
	draft.start = node->code_addr - region->code_addr;
	draft.offset = draft.start;
	draft.bits = bits;
	draft.open_call = -1;
	draft.exit = ITRACE_EXIT_DIRECT;
	draft.nr_blocks = 0;
	draft.first_decided = ITRACE_RUN_BLOCKS;
	draft.taken = 0;
	draft.returned = 0;
	if (runs->rules->branches_are_bits)
		add_block_per_bit(&draft);
	else
		add_blocks(&draft);
	if (!draft.nr_blocks) {
		node->entries[index].exit = ITRACE_EXIT_NO_RUN;
		return;
	}

	run = new_run(&draft);
	entry = (struct itrace_run_entry){
		.run = (char *)run - runs->memory,
		.nr_insns = run->nr_insns,
		.changes_stack = !!run->stack_changes,
		.exit = draft.exit,
		.nr_bits = fls(bits) - fls(draft.bits),
		.takes_early = !!(draft.taken & (BIT_ULL(draft.first_decided) - 1)),
		.takes_late = !!((u64)draft.taken >> draft.first_decided),
	};
	if (link_entry(&draft, &entry))
		node->entries[index] = entry;
}

struct itrace_run *itrace_runs__single(struct itrace_runs *runs, const struct itrace_block *block,
				       bool taken)
{
	long key = (long)block | taken;
	struct itrace_run *run;

	if (hashmap__find(runs->singles, key, &run))
		return run;
	if (room(runs) < MIN_ROOM)
		return NULL;

	run = new_run(&(struct draft){
		.runs = runs,
		.blocks = { block },
		.nr_blocks = 1,
		.first_decided = is_unconditional(block) ? ITRACE_RUN_BLOCKS : 0,
		.taken = taken,
	});
	return hashmap__add(runs->singles, key, run) ? NULL : run;
}
