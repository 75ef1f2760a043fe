/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hashmap whose keys are pointers or numbers, which are compared by value. The
 * caches use it to find what they keep for a dso, a map or a thread. It takes no
 * references, so the caller must keep each key's object alive.
 */
#ifndef __PERF_ALLOC_PTR_HASHMAP_H
#define __PERF_ALLOC_PTR_HASHMAP_H

#include <linux/compiler.h>
#include <linux/err.h>

#include "util/hashmap.h"

static inline size_t ptr_hashmap__hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static inline bool ptr_hashmap__equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

static inline void ptr_hashmap__init(struct hashmap *map)
{
	hashmap__init(map, ptr_hashmap__hash, ptr_hashmap__equal, NULL);
}

/* Returns NULL, and not an ERR_PTR(), if there is no memory. */
static inline struct hashmap *ptr_hashmap__new(void)
{
	struct hashmap *map = hashmap__new(ptr_hashmap__hash, ptr_hashmap__equal, NULL);

	return IS_ERR(map) ? NULL : map;
}

#endif /* __PERF_ALLOC_PTR_HASHMAP_H */
