// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <linux/zalloc.h>

#include "util/auxtrace/config.h"
#include "locations.h"
#include "util/map.h"
#include "util/thread.h"

/* A key's variant is one of these, and the cpumode. A task's priv is one of the first two. */
enum {
	IP_OF_SHOWN_THREAD	= 1 << 2,
	IP_OF_FILTERED_THREAD	= 2 << 2,
	TARGET			= 3 << 2,
};

struct location {
	struct symbol	*sym;
	u64		*counter;
	u8		filtered;
	bool		is_known;
};

SAMPLE_TABLE_VALUE(struct location);

static noinline struct sample_cache_task *look_up_task(struct location_cache *cache,
						       struct machine *machine, struct evsel *evsel,
						       const struct perf_sample *sample)
{
	struct sample_cache_task *task = NULL;

	if (cache->samples.table.slots)
		task = sample_cache__task(&cache->samples, machine, evsel, sample);
	if (task)
		task->priv = (void *)(uintptr_t)(thread__is_filtered(task->map_cache.thread) ?
						 IP_OF_FILTERED_THREAD : IP_OF_SHOWN_THREAD);
	return task;
}

/* Returns the value for @addr, which is in the map @id. If it is known, this also fills in @al. */
static __always_inline struct location *find(struct location_cache *cache,
					     struct sample_cache_task *task, u32 id, u64 addr,
					     u64 variant, struct addr_location *al)
{
	struct sample_key key = { .ip = addr, .variant = variant, .ip_map = id };
	struct location *location = id ? sample_cache__findnew(&cache->samples, task, key) : NULL;

	if (likely(location && location->is_known)) {
		al->thread = task->map_cache.thread;
		al->map = sample_cache_task__map(task, id);
		al->addr = al->map ? map__map_ip(al->map, addr) : addr;
		al->sym = location->sym;
		al->filtered = location->filtered;
	}
	return location;
}

/* Nothing of the present sample is in the cache yet, so it may be cleared here. */
static noinline struct addr_location *resolve_ip(struct location_cache *cache,
						 struct location *location, struct machine *machine,
						 struct perf_sample *sample,
						 struct addr_location *al)
{
	cache->nr_misses++;
	if (machine__resolve(machine, al, sample) < 0)
		return NULL;

	if (location)
		*location = (struct location){
			.sym = al->sym,
			.counter = sample_cache__counter(&cache->samples, cache->get_counter, al),
			.filtered = al->filtered,
			.is_known = true,
		};
	if (sample_cache__is_full(&cache->samples))
		sample_cache__clear(&cache->samples);
	return al;
}

struct addr_location *location_cache__ip(struct location_cache *cache, struct machine *machine,
					 struct evsel *evsel, struct perf_sample *sample,
					 struct addr_location *al)
{
	struct location *location = NULL;
	struct sample_cache_task *task;

	if (!cache)
		return NULL;
	if (al->thread)
		return al;
	if (cache->counter)
		return &cache->ip;

	task = sample_cache__known_task(&cache->samples, evsel, sample) ?:
	       look_up_task(cache, machine, evsel, sample);
	if (likely(task))
		location = find(cache, task,
				sample_cache__map_id(&cache->samples, task, sample->cpumode,
						     sample->ip),
				sample->ip, (uintptr_t)task->priv | sample->cpumode, &cache->ip);
	if (unlikely(!location || !location->is_known))
		return resolve_ip(cache, location, machine, sample, al);

	cache->nr_hits++;
	cache->counter = location->counter;
	return &cache->ip;
}

struct addr_location *location_cache__addr(struct location_cache *cache, struct machine *machine,
					   struct evsel *evsel, struct perf_sample *sample,
					   struct addr_location *al, struct addr_location *addr_al)
{
	struct sample_cache_task *task;
	struct location *location;
	u32 id;

	if (!cache || (!cache->counter && !location_cache__ip(cache, machine, evsel, sample, al)))
		return NULL;

	task = sample_cache__known_task(&cache->samples, evsel, sample);
	if (unlikely(!task))
		return NULL;

	id = sample_cache__target_id(&cache->samples, task, machine, sample);
	location = find(cache, task, id, sample->addr, TARGET, &cache->addr);
	if (unlikely(!location))
		return NULL;
	if (likely(location->is_known))
		return &cache->addr;

	thread__resolve(task->map_cache.thread, addr_al, sample);
	*location = (struct location){ .sym = addr_al->sym, .is_known = true };
	return addr_al;
}

struct location_cache *location_cache__new(sample_counter_t counter)
{
	struct location_cache *cache = fast_path__obstacle() ? NULL : zalloc(sizeof(*cache));

	if (!cache || sample_cache__clear(&cache->samples)) {
		free(cache);
		return NULL;
	}
	cache->get_counter = counter;
	return cache;
}

void location_cache__delete(struct location_cache *cache)
{
	struct fast_path_tally tally = {};

	if (!cache)
		return;

	tally.fast = cache->nr_hits;
	tally.all = cache->nr_hits + cache->nr_misses;
	if (tally.all)
		fast_path__report("dlfilter", "samples", &tally);
	sample_cache__exit(&cache->samples);
	free(cache);
}
