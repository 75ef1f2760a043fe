// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <internal/rc_check.h>

#include "util/dso.h"
#include "cache.h"
#include "util/map.h"
#include "util/thread.h"

/*
 * A reference to a map or a thread. It is held until the cache is cleared, so
 * that no new object can get the address by which it, or its dso, is known.
 */
struct sample_cache_ref {
	struct sample_cache_ref	*older;
	struct map		*map;
	struct thread		*thread;
};

void sample_cache__exit(struct sample_cache *cache)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache->tasks); i++) {
		if (cache->tasks[i])
			map_cache__reset(&cache->tasks[i]->map_cache, NULL);
	}
	for (struct sample_cache_ref *ref = cache->refs; ref; ref = ref->older) {
		map__put(ref->map);
		thread__put(ref->thread);
	}
	sample_table__exit(&cache->table);
	memset(cache, 0, sizeof(*cache));
}

int sample_cache__clear(struct sample_cache *cache)
{
	sample_cache__exit(cache);
	cache->last_id = SAMPLE_CACHE_UNMAPPED;
	return sample_table__init(&cache->table);
}

/* Returns a new ID, or SAMPLE_CACHE_NO_ID if there is no memory. */
static u32 hold(struct sample_cache *cache, struct map *map, struct thread *thread)
{
	struct sample_cache_ref *ref = arena__alloc(&cache->table.arena, sizeof(*ref));

	if (!ref)
		return SAMPLE_CACHE_NO_ID;

	ref->older = cache->refs;
	ref->map = map ? map__get(map) : NULL;
	ref->thread = thread ? thread__get(thread) : NULL;
	cache->refs = ref;
	return sample_cache__new_id(cache);
}

/* Binds the task in *@slot to @thread, and makes one if there is none. */
static bool bind_task(struct sample_cache *cache, struct sample_cache_task **slot,
		      struct thread *thread)
{
	struct sample_key key = { .ip = (uintptr_t)RC_CHK_ACCESS(thread),
				  .addr_map = SAMPLE_CACHE_THREAD };
	struct sample_entry *entry = sample_table__findnew(&cache->table, &key);
	u32 *id = entry ? (void *)entry->value : NULL;

	if (id && !*id)
		*id = hold(cache, NULL, thread);
	if (!id || !*id)
		return false;

	if (!*slot) {
		*slot = arena__alloc(&cache->table.arena, sizeof(**slot));
		if (!*slot)
			return false;
		memset(*slot, 0, sizeof(**slot));
	}
	(*slot)->priv = NULL;
	(*slot)->last = entry;
	map_cache__reset(&(*slot)->map_cache, thread);
	return true;
}

struct sample_cache_task *sample_cache__task(struct sample_cache *cache, struct machine *machine,
					     const struct evsel *evsel,
					     const struct perf_sample *sample)
{
	struct sample_cache_task **slot = &cache->tasks[sample_cache__task_slot(evsel, sample)];
	struct sample_cache_task *task = sample_cache__known_task(cache, evsel, sample);
	struct thread *thread;

	if (task || !sample_cache__is_host(sample))
		return task;

	thread = machine__find_thread(machine, sample->pid, sample->tid);
	if (thread && bind_task(cache, slot, thread)) {
		task = *slot;
		task->pid = sample->pid;
		task->tid = sample->tid;
		task->cpu = sample->cpu;
		task->evsel = evsel;
	}
	thread__put(thread);
	return task;
}

/* A new name gets a new struct comm, except for the first, which replaces ":TID" in place. */
u64 sample_cache_task__name(const struct sample_cache_task *task)
{
	struct thread *thread = task->map_cache.thread;
	const struct comm *comm = thread__comm(thread);

	return (uintptr_t)comm + thread__comm_set(thread);
}

/*
 * Loading the kernel's symbols can move its map, while the sample that causes
 * the load is still resolved with the old one. So nothing in the kernel is
 * looked up until it has been loaded.
 */
static bool may_move(struct sample_cache *cache, struct sample_cache_task *task)
{
	struct map *map;

	if (cache->kernel_is_loaded)
		return false;

	map = machine__kernel_map(maps__machine(thread__maps(task->map_cache.thread)));
	cache->kernel_is_loaded = map && dso__loaded(map__dso(map));
	return map && !cache->kernel_is_loaded;
}

/*
 * Processes that have the same file at the same place share an ID, as those
 * that were forked do. A KSYMBOL record can change the symbols of a kernel map
 * without replacing the map, so that gets a new ID after each such change.
 */
static u32 id_of_map(struct sample_cache *cache, struct map *map)
{
	const struct dso *dso = map__dso(map);
	u32 *id;

	if (dso__kernel(dso))
		id = sample_table__intern(&cache->table, SAMPLE_CACHE_KERNEL_MAP,
					  (uintptr_t)RC_CHK_ACCESS(map), sideband_gen.kernel, 0);
	else
		id = sample_table__intern(&cache->table, SAMPLE_CACHE_USER_MAP,
					  (uintptr_t)RC_CHK_ACCESS(dso), map__start(map),
					  map__pgoff(map));
	if (id && !*id)
		*id = hold(cache, map, NULL);
	return id ? *id : SAMPLE_CACHE_NO_ID;
}

u32 sample_cache__search_map(struct sample_cache *cache, struct sample_cache_task *task, u8 cpumode,
			     u64 addr)
{
	struct map_cache_entry *entry;

	if (cpumode == PERF_RECORD_MISC_KERNEL && may_move(cache, task))
		return SAMPLE_CACHE_NO_ID;

	entry = map_cache__search(&task->map_cache, cpumode, addr);
	if (!entry)
		return SAMPLE_CACHE_UNMAPPED;

	if (!entry->priv)
		entry->priv = (void *)(uintptr_t)id_of_map(cache, entry->map);
	return (uintptr_t)entry->priv;
}
