// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/types.h>

#include "arena.h"

#define HUGE_PAGE	((size_t)2 << 20)
#define FIRST_CHUNK	((size_t)64 << 10)

struct arena_chunk {
	struct arena_chunk	*older;
	u64			size;
	char			data[];
};

/*
 * Ask for huge pages. The caches in an arena are read at random, and with small
 * pages nearly every look-up would miss the TLB. But many arenas hold little, so
 * the first chunk is a small one.
 */
static int add_chunk(struct arena *arena, size_t room)
{
	size_t needed = sizeof(struct arena_chunk) + room;
	bool is_small = !arena->chunk && needed <= FIRST_CHUNK;
	size_t size = is_small ? FIRST_CHUNK : PERF_ALIGN(needed, HUGE_PAGE);
	struct arena_chunk *chunk = is_small ? malloc(size) : aligned_alloc(HUGE_PAGE, size);

	if (!chunk)
		return -ENOMEM;

	if (!is_small)
		madvise(chunk, size, MADV_HUGEPAGE);
	chunk->older = arena->chunk;
	chunk->size = size - sizeof(*chunk);
	arena->chunk = chunk;
	arena->left = chunk->size;
	arena->size += size;
	return 0;
}

void *arena__alloc(struct arena *arena, size_t size)
{
	void *memory;

	size = PERF_ALIGN(size, sizeof(u64));
	if (size > arena->left && add_chunk(arena, size))
		return NULL;

	memory = arena->chunk->data + arena->chunk->size - arena->left;
	arena->left -= size;
	return memory;
}

void arena__clear(struct arena *arena)
{
	while (arena->chunk) {
		struct arena_chunk *chunk = arena->chunk;

		arena->chunk = chunk->older;
		free(chunk);
	}
	arena->left = 0;
	arena->size = 0;
}
