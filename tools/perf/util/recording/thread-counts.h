/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The period of a sample with counter values is the difference from the last value with the
 * same ID. A newer perf lets child threads inherit such an event. Each of them then counts
 * from 0 under the ID of its parent, so the last values have to be kept for each thread.
 */
#ifndef __PERF_RECORDING_THREAD_COUNTS_H
#define __PERF_RECORDING_THREAD_COUNTS_H

struct perf_sample;
struct perf_session;
union perf_event;

/*
 * Call this before a record is delivered. For a sample, it makes the last values of its thread
 * those from which the session computes the periods.
 */
int thread_counts__switch(struct perf_session *session, const union perf_event *event,
			  const struct perf_sample *sample);

void thread_counts__exit(struct perf_session *session);

#endif /* __PERF_RECORDING_THREAD_COUNTS_H */
