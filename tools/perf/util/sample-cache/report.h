/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Caches the histogram entries that perf report finds for the samples of a
 * trace, and for the frames of their call chains.
 *
 * Offer each sample to report_cache__add(). The first one of a thread at an
 * address misses: the caller resolves and filters it as usual, and then offers
 * it to report_cache__add_resolved(). Later samples are added straight to the
 * same entry, so no entry may be freed while the cache exists.
 */
#ifndef __PERF_SAMPLE_CACHE_REPORT_H
#define __PERF_SAMPLE_CACHE_REPORT_H

#include <stdbool.h>
#include <linux/types.h>

#include "cache.h"

struct callchain_cursor;
struct report_cache;

struct report_cache_params {
	/* The option that rules the cache out for the whole run, or NULL. */
	const char		*obstacle;
	bool			by_cpu;		/* samples are filtered by CPU */
	bool			annotate;	/* they are also counted by address */
	bool			is_text;	/* the user cannot lower the limit of call trees */
	int			max_stack;
	sample_counter_t	counter;
	/* If it is set, this gets each call chain that has a frame without a symbol. */
	void			(*count_chain)(const struct callchain_cursor *cursor);
};

/* The other functions accept a NULL cache, and do nothing. */
struct report_cache *report_cache__new(const struct report_cache_params *params);

/* Completes the call trees, and frees the cache. Returns 0 or -ENOMEM. */
int report_cache__delete(struct report_cache *cache);

/* These two return 1 if they have added @sample, 0 if the caller has to, or a negative error. */
int report_cache__add(struct report_cache *cache, struct perf_sample *sample, struct evsel *evsel,
		      struct machine *machine);
int report_cache__add_resolved(struct report_cache *cache, struct perf_sample *sample,
			       struct evsel *evsel, struct machine *machine,
			       struct addr_location *al);

#endif /* __PERF_SAMPLE_CACHE_REPORT_H */
