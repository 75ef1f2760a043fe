/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Warns the user of perf record about events that were enabled but did not run
 * all the time, and says why.
 *
 * The kernel reports the enabled and running times only if an event's
 * read_format asks for them. Those bits are set only while an event is opened
 * or read, so that the recorded attributes stay those that the user asked for.
 * The exception is a group in which every event has counts in its samples.
 */
#ifndef __PERF_EVENT_OPEN_RUNNING_TIME_H
#define __PERF_EVENT_OPEN_RUNNING_TIME_H

#include <linux/types.h>

struct evlist;
struct evsel;
struct perf_counts_values;

/* Call this when @evlist is configured but not yet open. Only one list can be watched. */
void running_time__watch(struct evlist *evlist);

/* Adds the times to @evsel's read_format. Returns the old value, for the caller to restore. */
u64 running_time__widen(struct evsel *evsel);

/* Use this instead of perf_evsel__read() for an event that may be watched. */
int running_time__read(struct evsel *evsel, int cpu_map_idx, int thread,
		       struct perf_counts_values *count);

/* Call this when the recording is over, while the events of @evlist are still open. */
void running_time__warn(struct evlist *evlist);

#endif /* __PERF_EVENT_OPEN_RUNNING_TIME_H */
