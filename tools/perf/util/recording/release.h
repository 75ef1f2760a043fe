/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session maps its whole file and keeps all that it decompresses, so its memory grows with
 * the recording. For a tool that keeps no pointer into a record once it has been delivered,
 * the session can release that memory as it goes.
 */
#ifndef __PERF_RECORDING_RELEASE_H
#define __PERF_RECORDING_RELEASE_H

#include "recording.h"

/* Such a tool calls this before perf_session__process_events(). */
void recording__enable_release(struct perf_session *session);

void __recording__release_before(struct perf_session *session, const union perf_event *event);

/* The session calls this before it delivers or decompresses @event. */
static inline void recording__release_before(struct perf_session *session,
					     const union perf_event *event)
{
	if (recording__of(session)->release.enabled)
		__recording__release_before(session, event);
}

/*
 * Call this for each PERF_RECORD_AUXTRACE, with any tool. Reading one can map a whole huge page
 * of the trace around it, so that a pass over only the records would keep much of the file.
 */
void recording__release_traces(struct perf_session *session, const union perf_event *event);

#endif /* __PERF_RECORDING_RELEASE_H */
