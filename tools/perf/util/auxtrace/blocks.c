// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/alloc/ptr-hashmap.h"
#include "blocks.h"
#include "pokes.h"

#define MAX_INSNS	1024
#define READ_SIZE	96
#define BUCKET_SIZE	32

/* A thread takes this many IDs at once, so that it seldom writes to the shared count. */
#define ID_BATCH	256

/* A page of a region: its bytes, and lists of the blocks that start in it. */
struct itrace_page {
	u64			nr;	/* its code address, in pages */
	u8			*bytes;
	size_t			size;	/* of the bytes that could be read */
	struct itrace_block	*buckets[];
};

/* Holds a block while it is decoded, as its size is not known until its branch is found. */
struct draft {
	struct itrace_insn	last;
	size_t			nr_read, size, nr_insns;
	bool			at_end_of_file;
	u8			lengths[MAX_INSNS];
	u8			bytes[MAX_INSNS * ITRACE_INSN_SIZE + ITRACE_LOOK_AHEAD + READ_SIZE];
};

void itrace_blocks__init(struct itrace_blocks *blocks, const struct itrace_pokes *pokes,
			 itrace_decode_insn_t decode_insn, void *data)
{
	*blocks = (struct itrace_blocks){
		.decode_insn = decode_insn, .data = data, .pokes = pokes,
	};
	for (int i = 0; i < ITRACE_BLOCK_SHARDS; i++)
		mutex_init(&blocks->shards[i].lock);
}

void itrace_blocks__exit(struct itrace_blocks *blocks)
{
	for (int i = 0; i < ITRACE_BLOCK_SHARDS; i++) {
		hashmap__free(blocks->shards[i].pages);
		mutex_destroy(&blocks->shards[i].lock);
	}
}

static struct itrace_page *read_page(struct arena *arena, const struct itrace_region *region,
				     u64 start)
{
	/* Most regions of a JIT compiler are far smaller than a page. */
	size_t size = min_t(u64, region->size + ITRACE_LOOK_AHEAD - start, ITRACE_PAGE_SIZE);
	size_t nr_buckets = DIV_ROUND_UP(size, BUCKET_SIZE);
	struct itrace_page *page;

	page = arena__alloc(arena, sizeof(*page) + nr_buckets * sizeof(*page->buckets) + size);
	if (!page)
		return NULL;

	memset(page->buckets, 0, nr_buckets * sizeof(*page->buckets));
	page->nr = (region->code_addr + start) >> ITRACE_PAGE_SHIFT;
	page->bytes = (u8 *)&page->buckets[nr_buckets];
	page->size = itrace_file__read(region->file, region->offset + start, page->bytes, size);
	return page;
}

static struct itrace_page *find_page(struct itrace_block_reader *reader,
				     const struct itrace_region *region, u64 offset)
{
	u64 nr = (region->code_addr + offset) >> ITRACE_PAGE_SHIFT;
	struct itrace_block_shard *shard = &reader->blocks->shards[nr % ITRACE_BLOCK_SHARDS];
	struct itrace_page **slot = &reader->pages[nr % ITRACE_READER_PAGES];
	struct itrace_page *page = *slot;

	if (likely(page && page->nr == nr))
		return page;

	page = NULL;
	mutex_lock(&shard->lock);
	shard->pages = shard->pages ?: ptr_hashmap__new();
	if (shard->pages && !hashmap__find(shard->pages, nr / ITRACE_BLOCK_SHARDS, &page)) {
		page = read_page(&reader->arena, region, offset - offset % ITRACE_PAGE_SIZE);
		if (page && hashmap__add(shard->pages, nr / ITRACE_BLOCK_SHARDS, page))
			page = NULL;
	}
	mutex_unlock(&shard->lock);
	*slot = page;
	return page;
}

/* Gives the draft the bytes for its next instruction. Returns false if there is no memory. */
static bool read_ahead(struct itrace_block_reader *reader, struct draft *draft,
		       const struct itrace_region *region, u64 start, u32 version)
{
	while (draft->nr_read - draft->size < ITRACE_LOOK_AHEAD && !draft->at_end_of_file) {
		u64 offset = start + draft->nr_read;
		const struct itrace_page *page = find_page(reader, region, offset);
		size_t at = offset % ITRACE_PAGE_SIZE, nr;
		u8 *to = draft->bytes + draft->nr_read;

		if (!page)
			return false;

		nr = at < page->size ? min_t(size_t, page->size - at, READ_SIZE) : 0;
		memcpy(to, page->bytes + at, nr);
		itrace_pokes__apply(reader->blocks->pokes, version, region->kernel_addr + offset,
				    to, nr);
		draft->nr_read += nr;
		draft->at_end_of_file = !nr;
	}
	return true;
}

static bool decode(struct itrace_block_reader *reader, struct draft *draft,
		   const struct itrace_region *region, u64 offset, u32 version)
{
	const struct itrace_blocks *blocks = reader->blocks;

	draft->last = (struct itrace_insn){};
	draft->nr_read = 0;
	draft->size = 0;
	draft->nr_insns = 0;
	draft->at_end_of_file = false;

	do {
		struct itrace_insn insn = { .end = ITRACE_END_BAD };
		size_t available;

		if (!read_ahead(reader, draft, region, offset, version))
			return false;

		available = min_t(size_t, draft->nr_read - draft->size, ITRACE_LOOK_AHEAD);
		if (available)
			insn = blocks->decode_insn(draft->bytes + draft->size, available,
						   region->file, blocks->data);
		if (insn.end == ITRACE_END_BAD) {
			draft->last.end = ITRACE_END_BAD;
			break;
		}

		draft->last = insn;
		draft->lengths[draft->nr_insns++] = insn.length;
		draft->size += insn.length;
	} while (draft->last.end == ITRACE_END_NONE && draft->nr_insns < MAX_INSNS &&
		 offset + draft->size < region->size);

	/*
	 * Zeros decode as instructions without a branch. /proc/kcore has gigabytes of
	 * them, so a wrong address would lead to a walk that takes all memory.
	 */
	if (draft->nr_insns == MAX_INSNS && !memchr_inv(draft->bytes, 0, draft->size)) {
		draft->last = (struct itrace_insn){ .end = ITRACE_END_BAD };
		draft->size = 0;
		draft->nr_insns = 0;
	}
	return true;
}

static u32 last_change(const struct itrace_blocks *blocks, const struct itrace_block *block,
		       u32 version)
{
	if (likely(!version))
		return 0;
	return itrace_pokes__last_change(blocks->pokes, version,
					 block->region->kernel_addr + block->offset,
					 block->size + ITRACE_LOOK_AHEAD);
}

static struct itrace_block *new_block(struct itrace_block_reader *reader,
				      const struct itrace_region *region, u64 offset, u32 version)
{
	struct itrace_block *block;
	struct draft draft;
	size_t tail;

	if (!decode(reader, &draft, region, offset, version))
		return NULL;

	tail = max_t(size_t, draft.nr_insns, ITRACE_INSN_SIZE);
	block = arena__alloc(&reader->arena, sizeof(*block) + draft.size + tail);
	if (!block)
		return NULL;

	if (reader->next_id % ID_BATCH == 0)
		reader->next_id = __atomic_fetch_add(&reader->blocks->nr_ids, ID_BATCH,
						     __ATOMIC_RELAXED);
	*block = (struct itrace_block){
		.region = region,
		.offset = offset,
		.id = reader->next_id++,
		.nr_insns = draft.nr_insns,
		.size = draft.size,
		.displacement = draft.last.displacement,
		.flags = draft.last.flags,
		.end = draft.last.end,
		.op = draft.last.op,
		.last_length = draft.last.length,
	};
	reader->nr_decoded++;
	block->version = last_change(reader->blocks, block, version);
	memcpy(block->bytes, draft.bytes, draft.size);
	memset(block->bytes + draft.size, 0, ITRACE_INSN_SIZE);
	memcpy(block->bytes + draft.size, draft.lengths, draft.nr_insns);
	return block;
}

const struct itrace_block *itrace_block_reader__find(struct itrace_block_reader *reader,
						     const struct itrace_region *region,
						     u64 offset, u32 version)
{
	struct itrace_page *page = find_page(reader, region, offset);
	struct itrace_block **bucket, *first, *new = NULL;

	if (!page)
		return NULL;

	bucket = &page->buckets[offset % ITRACE_PAGE_SIZE / BUCKET_SIZE];
	first = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
	/* If another thread adds to the bucket meanwhile, that may be the very same block. */
	do {
		for (const struct itrace_block *block = first; block; block = block->next) {
			if (block->offset == offset &&
			    block->version == last_change(reader->blocks, block, version))
				return block;
		}

		new = new ?: new_block(reader, region, offset, version);
		if (!new)
			return NULL;
		new->next = first;
	} while (!__atomic_compare_exchange_n(bucket, &first, new, /*weak=*/false, __ATOMIC_ACQ_REL,
					      __ATOMIC_ACQUIRE));
	return new;
}
