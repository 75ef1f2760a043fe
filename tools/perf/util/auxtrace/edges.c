// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/zalloc.h>

#include "util/event.h"
#include "edges.h"
#include "view.h"

#define FIRST_BITS	10

/* The counts of the block with this ID. Only a direct branch's target follows from the block. */
struct block_count {
	const struct itrace_block	*block;
	u64				nr_runs, nr_taken;
};

/* The count of anything else: an edge that has its own target, or a part of a block. */
struct rare_count {
	struct rare_key {
		const struct itrace_block	*block;	/* NULL if no instruction branched */
		struct itrace_location		from, to;
		u32				flags, nr_insns;
	} key;
	u64	count;
};

struct counts {
	struct block_count	*blocks;
	size_t			nr_blocks;
	struct rare_count	*rare;
	size_t			nr_rare;
	unsigned int		rare_bits;
	u64			nr_gaps;
};

/* A run, and one of the addresses at which the trace went on after it. */
struct target {
	struct itrace_run	*run;
	u64			code_addr;
	struct itrace_location	to;
	u64			count;
};

/*
 * Most runs have only one target. A run's own tag and count are for the first
 * that it had, so that the usual one costs a comparison and an increment.
 */
struct worker_counts {
	struct counts	counts;
	struct target	*first_targets;
	size_t		nr_first, allocated;
	struct target	*other_targets;		/* a hash table */
	size_t		nr_others;
	unsigned int	other_bits;
};

struct itrace_edges {
	struct itrace_counter	counter;
	struct mutex		lock;	/* for the totals */
	struct counts		totals;
	bool			has_totals;
};

static size_t first_slot(u64 a, u64 b, unsigned int bits)
{
	return (a * 0x9e3779b97f4a7c15ULL + b) * 0x9e3779b97f4a7c15ULL >> (64 - bits);
}

static int add_block(struct counts *counts, const struct itrace_block *block, u64 nr_runs,
		     u64 nr_taken)
{
	struct block_count *count;

	if (block->id >= counts->nr_blocks) {
		size_t nr = 2 * (size_t)block->id + 1;
		struct block_count *blocks = reallocarray(counts->blocks, nr, sizeof(*blocks));

		if (!blocks)
			return -ENOMEM;
		memset(blocks + counts->nr_blocks, 0, (nr - counts->nr_blocks) * sizeof(*blocks));
		counts->blocks = blocks;
		counts->nr_blocks = nr;
	}

	count = &counts->blocks[block->id];
	count->block = block;
	count->nr_runs += nr_runs;
	count->nr_taken += nr_taken;
	return 0;
}

static struct rare_count *find_rare(const struct counts *counts, const struct rare_key *key)
{
	size_t slot = first_slot((size_t)key->block + key->from.offset + key->nr_insns,
				 (size_t)key->to.region + key->to.offset, counts->rare_bits);

	while (counts->rare[slot].count && memcmp(&counts->rare[slot].key, key, sizeof(*key)) != 0)
		slot = (slot + 1) & (BIT_ULL(counts->rare_bits) - 1);
	return &counts->rare[slot];
}

static size_t nr_slots(unsigned int bits)
{
	return bits ? BIT_ULL(bits) : 0;
}

static int grow_rare(struct counts *counts)
{
	unsigned int bits = counts->rare_bits ? counts->rare_bits + 1 : FIRST_BITS;
	struct rare_count *old = counts->rare, *new = calloc(BIT_ULL(bits), sizeof(*new));
	size_t nr_old = nr_slots(counts->rare_bits);

	if (!new)
		return -ENOMEM;

	counts->rare = new;
	counts->rare_bits = bits;
	for (size_t i = 0; i < nr_old; i++) {
		if (old[i].count)
			*find_rare(counts, &old[i].key) = old[i];
	}
	free(old);
	return 0;
}

static int add_rare(struct counts *counts, const struct rare_key *key, u64 count)
{
	struct rare_count *rare;

	if (counts->nr_rare >= nr_slots(counts->rare_bits) / 2 && grow_rare(counts))
		return -ENOMEM;

	rare = find_rare(counts, key);
	counts->nr_rare += !rare->count;
	rare->key = *key;
	rare->count += count;
	return 0;
}

static struct itrace_location branch_of(const struct itrace_block *block)
{
	return (struct itrace_location){ block->region, block->offset + itrace_block__last(block) };
}

static bool branches_within_region(const struct itrace_block *block)
{
	return (block->end == ITRACE_END_CONDITIONAL || block->end == ITRACE_END_JUMP ||
		block->end == ITRACE_END_CALL) &&
	       itrace_block__successor(block, /*taken=*/true) < block->region->size;
}

/* Turns the count of a run, which went on at @to, into those of its blocks and branches. */
static int add_run(struct counts *counts, const struct itrace_run *run, struct itrace_location to,
		   u64 count)
{
	for (unsigned int i = 0; i < run->nr_blocks; i++) {
		const struct itrace_block *block = run->blocks[i];
		bool taken = run->taken & BIT(i), is_plain = branches_within_region(block);
		struct rare_key key;

		if (add_block(counts, block, count, taken && is_plain ? count : 0))
			return -ENOMEM;
		if (!taken || is_plain)
			continue;

		key = (struct rare_key){
			.block = block, .from = branch_of(block), .to = to, .flags = block->flags,
		};
		if (i + 1 < run->nr_blocks)
			key.to = (struct itrace_location){ block->region,
							   run->blocks[i + 1]->offset };
		if (add_rare(counts, &key, count))
			return -ENOMEM;
	}
	return 0;
}

static struct target *find_target(const struct worker_counts *worker, const struct itrace_run *run,
				  u64 code_addr)
{
	size_t slot = first_slot((size_t)run, code_addr, worker->other_bits);
	struct target *targets = worker->other_targets;

	while (targets[slot].run &&
	       (targets[slot].run != run || targets[slot].code_addr != code_addr))
		slot = (slot + 1) & (BIT_ULL(worker->other_bits) - 1);
	return &targets[slot];
}

static int grow_other_targets(struct worker_counts *worker)
{
	unsigned int bits = worker->other_bits ? worker->other_bits + 1 : FIRST_BITS;
	struct target *old = worker->other_targets, *new = calloc(BIT_ULL(bits), sizeof(*new));
	size_t nr_old = nr_slots(worker->other_bits);

	if (!new)
		return -ENOMEM;

	worker->other_targets = new;
	worker->other_bits = bits;
	for (size_t i = 0; i < nr_old; i++) {
		if (old[i].run)
			*find_target(worker, old[i].run, old[i].code_addr) = old[i];
	}
	free(old);
	return 0;
}

static int add_first_target(struct worker_counts *worker, const struct target *target)
{
	if (worker->nr_first == worker->allocated) {
		size_t allocated = worker->allocated * 2 ?: nr_slots(FIRST_BITS);
		void *targets = reallocarray(worker->first_targets, allocated, sizeof(*target));

		if (!targets)
			return -ENOMEM;
		worker->first_targets = targets;
		worker->allocated = allocated;
	}
	worker->first_targets[worker->nr_first++] = *target;
	target->run->tag = target->code_addr;
	target->run->count = 1;
	return 0;
}

static int count_other_target(struct worker_counts *worker, struct itrace_run *run, u64 code_addr,
			      struct itrace_location to)
{
	struct target *target;

	if (!run->count)
		return add_first_target(worker, &(struct target){ run, code_addr, to, 0 });
	if (worker->nr_others >= nr_slots(worker->other_bits) / 4 && grow_other_targets(worker))
		return -ENOMEM;

	target = find_target(worker, run, code_addr);
	if (!target->run) {
		*target = (struct target){ run, code_addr, to, 0 };
		worker->nr_others++;
	}
	target->count++;
	return 0;
}

/* Where a reader of a stream is. */
struct cursor {
	const struct itrace_mapping	*mapping;
	u64				addr;
	u64				to_code_addr;	/* the offset from an address */
};

static void enter_mapping(struct cursor *cursor, const struct itrace_item *item)
{
	const struct itrace_mapping *mapping = itrace_item__pointer(item);

	cursor->mapping = mapping;
	cursor->addr = item->value;
	/* Addresses without code are kept apart from the code addresses, which are below 2^56. */
	cursor->to_code_addr = mapping->region ? mapping->region->code_addr - mapping->start :
						 BIT_ULL(62);
}

/* Moves on to the address that @item leads to, and returns the last item that this took. */
static __always_inline const struct itrace_item *
follow(struct cursor *cursor, const struct itrace_item *item, const struct itrace_item *end)
{
	cursor->addr = item->value;
	if (item + 1 < end && itrace_item__type(item + 1) == ITRACE_ITEM_MAPPING &&
	    item[1].value == item->value)
		enter_mapping(cursor, ++item);
	return item;
}

static struct itrace_location locate(const struct cursor *cursor)
{
	return itrace_mapping__locate(cursor->mapping, cursor->addr);
}

static int add_part(struct counts *counts, const struct itrace_item *item)
{
	struct rare_key key = { .block = itrace_item__pointer(item), .nr_insns = item->value };

	return add_rare(counts, &key, 1);
}

static int add_branch(struct counts *counts, const struct itrace_item *item,
		      struct itrace_location from, struct itrace_location to)
{
	struct rare_key key = { .from = from, .to = to, .flags = itrace_item__detail(item) };

	if (!(key.flags & (PERF_IP_FLAG_ASYNC | PERF_IP_FLAG_TX_ABORT)))
		return 0;
	return add_rare(counts, &key, 1);
}

static int count_stream(void *state, const struct itrace_stream *stream)
{
	struct cursor cursor = { .mapping = &itrace_unmapped };
	const struct itrace_item *end = stream->end;
	struct worker_counts *worker = state;
	int err = 0;

	for (const struct itrace_item *item = stream->items; item < end && !err; item++) {
		enum itrace_item_type type = itrace_item__type(item);

		if (likely(type == ITRACE_ITEM_RUN)) {
			struct itrace_run *run = itrace_item__pointer(item);

			item = follow(&cursor, item, end);
			if (likely(run->tag == cursor.addr + cursor.to_code_addr))
				run->count++;
			else
				err = count_other_target(worker, run,
							 cursor.addr + cursor.to_code_addr,
							 locate(&cursor));
		} else if (type == ITRACE_ITEM_MAPPING) {
			enter_mapping(&cursor, item);
		} else if (type == ITRACE_ITEM_PART) {
			cursor.addr += itrace_block__size_of(itrace_item__pointer(item),
							     item->value);
			err = add_part(&worker->counts, item);
		} else if (type == ITRACE_ITEM_BRANCH) {
			struct itrace_location from = locate(&cursor);
			const struct itrace_item *branch = item;

			item = follow(&cursor, item, end);
			err = add_branch(&worker->counts, branch, from, locate(&cursor));
		} else if (type == ITRACE_ITEM_GAP) {
			worker->counts.nr_gaps++;
		} else if (type == ITRACE_ITEM_RECORD) {
			item += itrace_item__detail(item);
		}
	}
	return err;
}

static void *begin_counting(struct itrace_counter *counter __maybe_unused)
{
	return zalloc(sizeof(struct worker_counts));
}

static int drop_runs(void *state)
{
	struct worker_counts *worker = state;
	int err = 0;

	for (size_t i = 0; i < worker->nr_first; i++) {
		const struct target *target = &worker->first_targets[i];

		err = err ?: add_run(&worker->counts, target->run, target->to, target->run->count);
		target->run->tag = 0;
		target->run->count = 0;
	}
	for (size_t i = 0; i < nr_slots(worker->other_bits) && !err; i++) {
		const struct target *target = &worker->other_targets[i];

		if (target->run)
			err = add_run(&worker->counts, target->run, target->to, target->count);
	}

	free(worker->first_targets);
	free(worker->other_targets);
	*worker = (struct worker_counts){ .counts = worker->counts };
	return err;
}

static void counts__exit(struct counts *counts)
{
	free(counts->blocks);
	free(counts->rare);
}

static int counts__add(struct counts *sum, const struct counts *counts)
{
	int err = 0;

	for (size_t i = counts->nr_blocks; i-- && !err; ) {
		const struct block_count *count = &counts->blocks[i];

		if (count->block)
			err = add_block(sum, count->block, count->nr_runs, count->nr_taken);
	}
	for (size_t i = 0; i < nr_slots(counts->rare_bits) && !err; i++) {
		if (counts->rare[i].count)
			err = add_rare(sum, &counts->rare[i].key, counts->rare[i].count);
	}
	sum->nr_gaps += counts->nr_gaps;
	return err;
}

/* Threads that end together each take a partner's counts, so that they add up in parallel. */
static int end_counting(struct itrace_counter *counter, void *state)
{
	struct itrace_edges *edges = container_of(counter, struct itrace_edges, counter);
	struct worker_counts *worker = state;
	int err = drop_runs(worker);

	mutex_lock(&edges->lock);
	while (edges->has_totals) {
		struct counts other = edges->totals;

		edges->has_totals = false;
		mutex_unlock(&edges->lock);
		err = err ?: counts__add(&worker->counts, &other);
		counts__exit(&other);
		mutex_lock(&edges->lock);
	}
	edges->totals = worker->counts;
	edges->has_totals = true;
	mutex_unlock(&edges->lock);

	free(worker);
	return err;
}

struct itrace_edges *itrace_edges__new(void)
{
	struct itrace_edges *edges = zalloc(sizeof(*edges));

	if (!edges)
		return NULL;

	edges->counter = (struct itrace_counter){
		.begin = begin_counting,
		.count = count_stream,
		.drop_runs = drop_runs,
		.end = end_counting,
	};
	mutex_init(&edges->lock);
	return edges;
}

void itrace_edges__delete(struct itrace_edges *edges)
{
	if (!edges)
		return;

	counts__exit(&edges->totals);
	mutex_destroy(&edges->lock);
	free(edges);
}

struct itrace_counter *itrace_edges__counter(struct itrace_edges *edges)
{
	return &edges->counter;
}

int itrace_edges__add(struct itrace_edges *edges, const struct itrace_item *item,
		      struct itrace_location from, struct itrace_location to)
{
	enum itrace_item_type type = itrace_item__type(item);

	if (type == ITRACE_ITEM_RUN)
		return add_run(&edges->totals, itrace_item__pointer(item), to, 1);
	if (type == ITRACE_ITEM_PART)
		return add_part(&edges->totals, item);
	if (type == ITRACE_ITEM_BRANCH)
		return add_branch(&edges->totals, item, from, to);

	edges->totals.nr_gaps += type == ITRACE_ITEM_GAP;
	return 0;
}

u64 itrace_edges__nr_gaps(const struct itrace_edges *edges)
{
	return edges->totals.nr_gaps;
}

static int visit_block(const struct block_count *count, const struct itrace_edges_visitor *visitor)
{
	const struct itrace_block *block = count->block;
	int ret = visitor->block(visitor->data, block, block->nr_insns, count->nr_runs);

	if (ret || !count->nr_taken)
		return ret;

	return visitor->edge(visitor->data, &(struct itrace_edge){
		.from = branch_of(block),
		.to = { block->region, itrace_block__successor(block, /*taken=*/true) },
		.flags = block->flags,
		.kind = block->end,
		.count = count->nr_taken,
	});
}

static int visit_rare(const struct rare_count *rare, const struct itrace_edges_visitor *visitor)
{
	if (rare->key.nr_insns)
		return visitor->block(visitor->data, rare->key.block, rare->key.nr_insns,
				      rare->count);

	return visitor->edge(visitor->data, &(struct itrace_edge){
		.from = rare->key.from,
		.to = rare->key.to,
		.flags = rare->key.flags,
		.kind = rare->key.block ? rare->key.block->end : ITRACE_END_NONE,
		.count = rare->count,
	});
}

int itrace_edges__visit(const struct itrace_edges *edges,
			const struct itrace_edges_visitor *visitor)
{
	const struct counts *totals = &edges->totals;
	int ret = 0;

	for (size_t i = 0; i < totals->nr_blocks && !ret; i++) {
		if (totals->blocks[i].block)
			ret = visit_block(&totals->blocks[i], visitor);
	}
	for (size_t i = 0; i < nr_slots(totals->rare_bits) && !ret; i++) {
		if (totals->rare[i].count)
			ret = visit_rare(&totals->rare[i], visitor);
	}
	return ret;
}
