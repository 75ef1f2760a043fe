// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>

#include "perf.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"
#include "all-cpus.h"

bool auxtrace__is_on_all_cpus(struct perf_session *session, u32 pmu_type)
{
	int nr_online = session->header.env.nr_cpus_online, nr_traced = 0;
	DECLARE_BITMAP(traced, MAX_NR_CPUS) = {};
	struct evsel *evsel;

	evlist__for_each_entry(session->evlist, evsel) {
		if (evsel->core.attr.type != pmu_type)
			continue;

		for (u32 i = 0; i < evsel->core.ids; i++) {
			struct perf_sample_id *id = evlist__id2sid(session->evlist,
								   evsel->core.id[i]);

			if (id && id->cpu.cpu >= 0 && id->cpu.cpu < MAX_NR_CPUS)
				nr_traced += !__test_and_set_bit(id->cpu.cpu, traced);
		}
	}
	return nr_online > 0 && nr_traced >= nr_online;
}
