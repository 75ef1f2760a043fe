/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps what perf script or perf report made of a sample, for the next sample at
 * the same address. A trace has millions of samples at a few thousand addresses.
 *
 * Entries are never invalidated one by one. A key includes the IDs of the maps of
 * its addresses, so an entry is no longer found once a record has mapped something
 * else there. The user clears the cache when it is full. It takes no locks.
 */
#ifndef __PERF_SAMPLE_CACHE_CACHE_H
#define __PERF_SAMPLE_CACHE_CACHE_H

#include <linux/compiler.h>
#include <linux/perf_event.h>
#include <linux/types.h>

#include "util/auxtrace/map-cache.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/sample.h"
#include "table.h"

/* So many CPUs, with so many events each, can take turns without evicting a task. */
#define SAMPLE_CACHE_CPUS	256
#define SAMPLE_CACHE_EVENTS	8

/* The IDs that stand for no map */
#define SAMPLE_CACHE_NO_ID	0	/* the address cannot be cached */
#define SAMPLE_CACHE_UNMAPPED	1

/* For sample_table__intern(). The user's kinds follow these. */
enum {
	SAMPLE_CACHE_USER_MAP,
	SAMPLE_CACHE_KERNEL_MAP,
	SAMPLE_CACHE_THREAD,
	SAMPLE_CACHE_KINDS
};

struct addr_location;

/* Returns a counter that each sample which resolves to @al must increment, or NULL. */
typedef u64 *(*sample_counter_t)(const struct addr_location *al);

/* A thread, as it runs on one CPU and has samples of one event. */
struct sample_cache_task {
	u32			pid, tid, cpu;
	const struct evsel	*evsel;
	/* For the cache's user. It is NULL again after any record that may change the thread. */
	void			*priv;
	struct sample_entry	*last;	/* the entry that was wanted last */
	struct map_cache	map_cache;
};

/* Zero the structure, and then call sample_cache__clear() to make it usable. */
struct sample_cache {
	struct sample_table		table;
	struct sample_cache_ref		*refs;
	u32				last_id;
	bool				kernel_is_loaded;
	/* Counts for the samples that need no counter, which is faster than to test for that. */
	u64				no_counter;
	struct sample_cache_task	*tasks[SAMPLE_CACHE_CPUS * SAMPLE_CACHE_EVENTS];
};

/* Drops all entries and tasks, and frees what is in the table's arena. Returns 0 or -ENOMEM. */
int sample_cache__clear(struct sample_cache *cache);
void sample_cache__exit(struct sample_cache *cache);

/* Returns true if the cache has reached its size limit, and should be cleared. */
static inline bool sample_cache__is_full(const struct sample_cache *cache)
{
	return cache->table.arena.size > 64 << 20;
}

/* Returns a number below 2^30 that nothing else in the cache has. */
static inline u32 sample_cache__new_id(struct sample_cache *cache)
{
	return ++cache->last_id;
}

/* Returns what @get gives for @al, or else a counter that nobody reads. @get may be NULL. */
static inline u64 *sample_cache__counter(struct sample_cache *cache, sample_counter_t get,
					 const struct addr_location *al)
{
	return (get ? get(al) : NULL) ?: &cache->no_counter;
}

static inline size_t sample_cache__task_slot(const struct evsel *evsel,
					     const struct perf_sample *sample)
{
	u32 source = sample->cpu == (u32)-1 ? sample->tid : sample->cpu;

	return source % SAMPLE_CACHE_CPUS * SAMPLE_CACHE_EVENTS +
	       (u32)evsel->core.idx % SAMPLE_CACHE_EVENTS;
}

static inline bool sample_cache__is_host(const struct perf_sample *sample)
{
	return !sample->machine_pid && sample->cpumode <= PERF_RECORD_MISC_USER;
}

/* Returns the task of @sample if that needs no look-up, and otherwise NULL. */
static __always_inline struct sample_cache_task *
sample_cache__known_task(struct sample_cache *cache, const struct evsel *evsel,
			 const struct perf_sample *sample)
{
	struct sample_cache_task *task = cache->tasks[sample_cache__task_slot(evsel, sample)];

	if (likely(task && task->tid == sample->tid && task->pid == sample->pid &&
		   task->cpu == sample->cpu && task->evsel == evsel &&
		   task->map_cache.gen == sideband_gen.tasks && sample_cache__is_host(sample)))
		return task;
	return NULL;
}

/*
 * Returns the task of @sample, or NULL if the sample cannot be cached: it is a
 * guest's, or perf has yet to create its thread.
 */
struct sample_cache_task *sample_cache__task(struct sample_cache *cache, struct machine *machine,
					     const struct evsel *evsel,
					     const struct perf_sample *sample);

/* Returns a number that stands for the task's thread and its present name. */
u64 sample_cache_task__name(const struct sample_cache_task *task);

/* The slow path of sample_cache__map_id(). */
u32 sample_cache__search_map(struct sample_cache *cache, struct sample_cache_task *task, u8 cpumode,
			     u64 addr);

/* Returns the ID of the map that thread__find_map() would find. */
static __always_inline u32 sample_cache__map_id(struct sample_cache *cache,
						struct sample_cache_task *task, u8 cpumode,
						u64 addr)
{
	const struct map_cache_entry *entry = task->map_cache.last;

	if (likely(map_cache_entry__has(entry, cpumode, addr)))
		return (uintptr_t)entry->priv;
	return sample_cache__search_map(cache, task, cpumode, addr);
}

/* The same for the target of a branch, and thread__find_map_fb(). */
static __always_inline u32 sample_cache__target_id(struct sample_cache *cache,
						   struct sample_cache_task *task,
						   struct machine *machine,
						   const struct perf_sample *sample)
{
	u32 id = sample_cache__map_id(cache, task, sample->cpumode, sample->addr);

	if (likely(id != SAMPLE_CACHE_UNMAPPED))
		return id;
	return sample_cache__search_map(cache, task,
					machine__addr_cpumode(machine, sample->cpumode,
							      sample->addr),
					sample->addr);
}

/* Returns the map, without a reference, if @id is the last one that was found for @task. */
static inline struct map *sample_cache_task__map(const struct sample_cache_task *task, u32 id)
{
	return id == SAMPLE_CACHE_UNMAPPED ? NULL : task->map_cache.last->map;
}

/*
 * Returns the value for @key, which is all zeros if it is new, or NULL if there
 * is no memory.
 *
 * A large program has more entries than fit into the CPU's cache. So this first
 * tries the one that came next the last time, which has been prefetched.
 */
static __always_inline void *sample_cache__findnew(struct sample_cache *cache,
						   struct sample_cache_task *task,
						   struct sample_key key)
{
	struct sample_entry *entry = task->last->next;

	if (!sample_key__equal(&entry->key, &key)) {
		/* With a copy, the compiler keeps the key in registers on the other path. */
		struct sample_key wanted = key;

		entry = sample_table__findnew(&cache->table, &wanted);
		if (unlikely(!entry))
			return NULL;
		task->last->next = entry;
	}
	task->last = entry;
	__builtin_prefetch(entry->next);
	return entry->value;
}

#endif /* __PERF_SAMPLE_CACHE_CACHE_H */
