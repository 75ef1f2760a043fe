/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Caches what the addresses of a trace's samples resolve to, for a dlfilter.
 *
 * A filter has to see every sample. It may ask for its symbols, and perf has to
 * resolve it anyway to apply its own filters first. That would take ten times
 * as long as all else.
 */
#ifndef __PERF_SAMPLE_CACHE_LOCATIONS_H
#define __PERF_SAMPLE_CACHE_LOCATIONS_H

#include "util/addr_location.h"
#include "cache.h"

struct location_cache {
	/* The present sample's counter, once its IP has been found in the cache. */
	u64			*counter;
	struct addr_location	ip, addr;
	sample_counter_t	get_counter;
	u64			nr_hits, nr_misses;
	struct sample_cache	samples;
};

/* Returns NULL if the fast paths are off. The other functions accept that, and do nothing. */
struct location_cache *location_cache__new(sample_counter_t counter);
void location_cache__delete(struct location_cache *cache);

/*
 * Returns what machine__resolve() makes of @sample, or NULL if the caller has to
 * call that. @al is the caller's own location for the sample, which may be empty
 * or resolved.
 *
 * The result is either @al, which this resolves if the cache misses, or it
 * belongs to the cache. Then it has only the thread, map, symbol, address and
 * filters, and is valid until location_cache__end_sample().
 */
struct addr_location *location_cache__ip(struct location_cache *cache, struct machine *machine,
					 struct evsel *evsel, struct perf_sample *sample,
					 struct addr_location *al);

/* The same for thread__resolve() and @addr_al. Like that, it first resolves the IP. */
struct addr_location *location_cache__addr(struct location_cache *cache, struct machine *machine,
					   struct evsel *evsel, struct perf_sample *sample,
					   struct addr_location *al, struct addr_location *addr_al);

/* Call this after each sample. If @al was resolved after all, that has counted the sample. */
static inline void location_cache__end_sample(struct location_cache *cache,
					      const struct addr_location *al)
{
	if (cache && cache->counter) {
		*cache->counter += !al->thread;
		cache->counter = NULL;
	}
}

#endif /* __PERF_SAMPLE_CACHE_LOCATIONS_H */
