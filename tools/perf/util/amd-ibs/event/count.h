/* SPDX-License-Identifier: GPL-2.0 */
/* Pseudo events in "perf stat", where a count is an estimate from samples. */
#ifndef __PERF_AMD_IBS_EVENT_COUNT_H
#define __PERF_AMD_IBS_EVENT_COUNT_H

#include <stdbool.h>

#include <linux/types.h>

struct evsel;
struct perf_counts_values;

bool amd_ibs_count__is_estimate(const struct evsel *evsel);

/*
 * If the group of @evsel has a pseudo event, add PERF_FORMAT_LOST to what @evsel reads.
 * amd_ibs_count__has_no_basis() needs it. @evsel may be any event.
 */
void amd_ibs_count__prepare(struct evsel *evsel);

/* Turn what was read from the kernel for @evsel, which may be any event, into its count. */
void amd_ibs_count__read(struct evsel *evsel, struct perf_counts_values *counts);

/* Whether @counts is 0 only because IBS tagged no op at all while @evsel ran. */
bool amd_ibs_count__has_no_basis(const struct evsel *evsel,
				 const struct perf_counts_values *counts);

/* The number of samples behind an estimate, whose value before scaling is @count. */
u64 amd_ibs_count__nr_samples(struct evsel *evsel, u64 count);

#endif /* __PERF_AMD_IBS_EVENT_COUNT_H */
