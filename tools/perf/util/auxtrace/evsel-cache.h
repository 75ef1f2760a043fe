/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Delivers synthesized samples to the tool, and caches the evsel of each sample
 * ID so that it is not looked up for every sample.
 *
 * Samples that need more than that, such as a guest's or those with
 * PERF_SAMPLE_READ, take the session's usual path. A cache serves one session.
 */
#ifndef __PERF_AUXTRACE_EVSEL_CACHE_H
#define __PERF_AUXTRACE_EVSEL_CACHE_H

#include <linux/compiler.h>
#include <linux/types.h>

#include "util/evlist.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/tool.h"

#define EVSEL_CACHE_SIZE	64

/* A direct-mapped cache, indexed by sample ID. Zero it to initialize it. */
struct evsel_cache {
	struct evsel_cache_entry {
		u64		id;
		struct evsel	*evsel;	/* NULL in an empty slot */
	} slots[EVSEL_CACHE_SIZE];
};

/* The slow path of evsel_cache__deliver(). */
int __evsel_cache__deliver(struct evsel_cache *cache, struct perf_session *session,
			   union perf_event *event, struct perf_sample *sample);

/* Has the effect of perf_session__deliver_synth_event(). */
static inline int evsel_cache__deliver(struct evsel_cache *cache, struct perf_session *session,
				       union perf_event *event, struct perf_sample *sample)
{
	const struct evsel_cache_entry *entry = &cache->slots[sample->id % EVSEL_CACHE_SIZE];
	struct events_stats *stats = &session->evlist->stats;

	if (unlikely(entry->id != sample->id || !entry->evsel ||
		     sample->cpumode >= PERF_RECORD_MISC_GUEST_KERNEL))
		return __evsel_cache__deliver(cache, session, event, sample);

	stats->nr_events[0]++;
	stats->nr_events[PERF_RECORD_SAMPLE]++;
	return session->tool->sample(session->tool, event, sample, entry->evsel,
				     &session->machines.host);
}

#endif /* __PERF_AUXTRACE_EVSEL_CACHE_H */
