/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Growing arrays, and other allocations that cannot fail, for the commands that
 * only read a recording. Those end when memory runs out; see out-of-memory.h.
 */
#ifndef __PERF_ALLOC_ARRAY_H
#define __PERF_ALLOC_ARRAY_H

#include <stdlib.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include "out-of-memory.h"

static inline void *__must_alloc(void *memory)
{
	if (unlikely(!memory)) {
		out_of_memory(0);
		abort();
	}
	return memory;
}

/* Takes the result of an allocation, and returns it unless it is NULL. */
#define must_alloc(call)	((typeof(call))__must_alloc(call))

/* A zeroed structure is an empty array. The owner frees @items. */
#define DECLARE_ARRAY(type, name)		\
	struct {				\
		typeof(type)	*items;		\
		size_t		nr, allocated;	\
	} name

static inline void *__array__make_room(void *items, size_t nr, size_t *allocated, size_t size)
{
	if (likely(nr < *allocated))
		return items;

	*allocated = 2 * nr + 8;
	return __must_alloc(reallocarray(items, *allocated, size));
}

/* Appends an item that is not initialized, and returns it. This may move the others. */
#define array__add(array) ({								\
	typeof(array) array_ = (array);							\
											\
	array_->items = __array__make_room(array_->items, array_->nr, &array_->allocated, \
					   sizeof(*array_->items));			\
	&array_->items[array_->nr++];							\
})

#define array__for_each(array, item)							\
	for (struct { typeof(array) all; size_t nr; } each_ = { (array), 0 };		\
	     each_.nr < each_.all->nr && ((item) = &each_.all->items[each_.nr]); each_.nr++)

static inline void __array__sort(void *items, size_t nr, size_t size,
				 int (*compare)(const void *, const void *))
{
	if (nr)
		qsort(items, nr, size, compare);
}

#define array__sort(array, compare) ({							\
	typeof(array) array_ = (array);							\
											\
	__array__sort(array_->items, array_->nr, sizeof(*array_->items), compare);	\
})

/* Returns the index of the first of @nr sorted items that starts with a u64 of at least @key. */
static inline size_t __array__lower_bound(const void *items, size_t nr, size_t size, u64 key)
{
	size_t low = 0;

	while (low < nr) {
		size_t middle = low + (nr - low) / 2;

		if (*(const u64 *)((const char *)items + middle * size) < key)
			low = middle + 1;
		else
			nr = middle;
	}
	return low;
}

#define array__lower_bound(array, key) ({						\
	typeof(array) array_ = (array);							\
											\
	__array__lower_bound(array_->items, array_->nr, sizeof(*array_->items), key);	\
})

/* The result for a comparison function, in rising order. */
static inline int compare_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

#endif /* __PERF_ALLOC_ARRAY_H */
