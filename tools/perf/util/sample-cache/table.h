/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hash table of the sample caches. An entry fills one line of the CPU's
 * cache, never moves, and is only freed with the whole table.
 */
#ifndef __PERF_SAMPLE_CACHE_TABLE_H
#define __PERF_SAMPLE_CACHE_TABLE_H

#include <stdbool.h>
#include <linux/build_bug.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include "util/alloc/arena.h"

struct sample_key {
	u64	ip, addr;
	u64	variant;		/* anything else that the value depends on */
	u32	ip_map, addr_map;	/* the IDs of their maps, see sample_cache__map_id() */
};

#define SAMPLE_TABLE_VALUE_SIZE	24

/* Checks at compile time that @type can be the value of an entry. */
#define SAMPLE_TABLE_VALUE(type) \
	static_assert(sizeof(type) <= SAMPLE_TABLE_VALUE_SIZE, #type " is too large")

struct sample_entry {
	struct sample_key	key;
	/* The entry that was wanted after this one the last time, or else this one. */
	struct sample_entry	*next;
	char			value[SAMPLE_TABLE_VALUE_SIZE] __aligned(8);
} __aligned(64);

/* With the hash in it, neither a collision nor a move to a larger table reads the entry. */
struct sample_slot {
	u64			hash;
	struct sample_entry	*entry;
};

struct sample_table {
	struct sample_slot	*slots;
	unsigned int		bits;
	size_t			nr_entries;
	struct sample_entry	*unused;	/* the rest of the last block of entries */
	/* The user may allocate from this too, for what its values point to. */
	struct arena		arena;
};

/* Returns 0 or -ENOMEM. */
int sample_table__init(struct sample_table *table);

/* This also accepts a zeroed table, and leaves one. */
void sample_table__exit(struct sample_table *table);

/* Returns the entry for @key, or a new one with a value of zeros, or NULL if there is no memory. */
struct sample_entry *sample_table__findnew(struct sample_table *table,
					   const struct sample_key *key);

/*
 * The same for what does not belong to an address. It is described by three
 * numbers, and by a @kind that tells the user's kinds of value apart. This
 * returns the value.
 */
static inline void *sample_table__intern(struct sample_table *table, u32 kind, u64 a, u64 b, u64 c)
{
	struct sample_key key = { .ip = a, .addr = b, .variant = c, .addr_map = kind };
	struct sample_entry *entry = sample_table__findnew(table, &key);

	return entry ? entry->value : NULL;
}

static inline bool sample_key__equal(const struct sample_key *a, const struct sample_key *b)
{
	return !((a->ip ^ b->ip) | (a->addr ^ b->addr) | (a->variant ^ b->variant) |
		 (a->ip_map ^ b->ip_map) | (a->addr_map ^ b->addr_map));
}

/* Adds @value to a hash, whose upper bits are the good ones. */
static inline u64 sample_table__mix(u64 hash, u64 value)
{
	return ((hash >> 32 | hash << 32) + value) * 0x9e3779b97f4a7c15ULL;
}

#endif /* __PERF_SAMPLE_CACHE_TABLE_H */
