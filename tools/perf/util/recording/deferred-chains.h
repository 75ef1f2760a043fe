/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With "--call-graph fp,defer", a newer kernel ends a sample's call chain with a cookie. It
 * writes the user frames when the task returns to user space, in one CALLCHAIN_DEFERRED record
 * for all samples with that cookie.
 *
 * This puts the frames back into the samples, so that readers see ordinary ones. Records pass
 * through in order: while a sample waits for its frames, all that follows it waits too.
 */
#ifndef __PERF_RECORDING_DEFERRED_CHAINS_H
#define __PERF_RECORDING_DEFERRED_CHAINS_H

#include <linux/types.h>

struct perf_session;
struct perf_tool;
union perf_event;

typedef int (*deliver_record_t)(struct perf_session *session, union perf_event *event,
				const struct perf_tool *tool, u64 offset, const char *path);

/* Take the next of the kernel's records, and pass to @deliver all that need wait no longer. */
int deferred_chains__add(struct perf_session *session, union perf_event *event, u64 offset,
			 const char *path, deliver_record_t deliver);

/* At the end of the input, deliver the remaining records, and report the incomplete samples. */
int deferred_chains__flush(struct perf_session *session);

/* A raw dump shows the records as they are stored. This prints a CALLCHAIN_DEFERRED one. */
int deferred_chains__dump(const union perf_event *event);

void deferred_chains__exit(struct perf_session *session);

#endif /* __PERF_RECORDING_DEFERRED_CHAINS_H */
