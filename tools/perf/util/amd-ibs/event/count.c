// SPDX-License-Identifier: GPL-2.0
#include <linux/math.h>
#include <perf/evsel.h>

#include "count.h"
#include "hw-filter.h"
#include "open.h"
#include "util/evlist.h"
#include "util/pmu.h"

bool amd_ibs_count__is_estimate(const struct evsel *evsel)
{
	return evsel->pmu && amd_ibs__find_unit(evsel->pmu->name) >= 0 &&
	       ibs_has_filter(evsel->core.attr.config1, evsel->core.attr.config2);
}

void amd_ibs_count__prepare(struct evsel *evsel)
{
	struct evsel *member;

	/*
	 * perf stat stores no samples. So on our kernel the lost count is the number of ops that
	 * were tagged, and with a hardware filter it is the number that passed; see sink.h.
	 */
	for_each_group_evsel(member, evsel__leader(evsel)) {
		if (amd_ibs_count__is_estimate(member))
			evsel->core.attr.read_format |= PERF_FORMAT_LOST;
	}
}

static bool is_filtered_by_hardware(const struct evsel *evsel)
{
	const struct amd_ibs_pmu *ibs = amd_ibs__pmu_for(&evsel->core.attr, NULL);

	return ibs && amd_ibs_hw_filter__standing_in(ibs, &evsel->core.attr);
}

static u64 period_of(struct evsel *evsel)
{
	return round_down(amd_ibs__counting_period(evsel), AMD_IBS_PERIOD_STEP);
}

void amd_ibs_count__read(struct evsel *evsel, struct perf_counts_values *counts)
{
	if (is_filtered_by_hardware(evsel))
		counts->val = counts->lost * period_of(evsel);
}

bool amd_ibs_count__has_no_basis(const struct evsel *evsel,
				 const struct perf_counts_values *counts)
{
	return counts->run && !counts->val && !counts->lost && amd_ibs_count__is_estimate(evsel) &&
	       !is_filtered_by_hardware(evsel);
}

u64 amd_ibs_count__nr_samples(struct evsel *evsel, u64 count)
{
	u64 period = period_of(evsel);

	return period ? count / period : 0;
}
