// SPDX-License-Identifier: GPL-2.0
#include "util/evsel.h"
#include "config.h"
#include "evsel-cache.h"

int __evsel_cache__deliver(struct evsel_cache *cache, struct perf_session *session,
			   union perf_event *event, struct perf_sample *sample)
{
	struct evsel_cache_entry *entry = &cache->slots[sample->id % EVSEL_CACHE_SIZE];

	if (!fast_path__obstacle()) {
		struct evsel *evsel = evlist__id2evsel(session->evlist, sample->id);

		if (evsel && !(evsel->core.attr.sample_type & PERF_SAMPLE_READ))
			*entry = (struct evsel_cache_entry){ .id = sample->id, .evsel = evsel };
	}
	return perf_session__deliver_synth_event(session, event, sample);
}
