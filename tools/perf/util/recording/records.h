/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Checks of single records. A record's header must be in this machine's byte order, and
 * the rest in that of the recording.
 */
#ifndef __PERF_RECORDING_RECORDS_H
#define __PERF_RECORDING_RECORDS_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_event_attr;
struct perf_event_header;
struct perf_session;
union perf_event;

/* The records of a newer kernel and a newer perf, apart from the compressed one. */
enum {
	PERF_RECORD_CALLCHAIN_DEFERRED	= 22,
	PERF_RECORD_BPF_METADATA	= 84,
};

bool record__is_known(struct perf_session *session, u32 type);

/*
 * Report an error if @event and its trace do not end within @left bytes. Pass NULL for an
 * event that is already known not to fit. @path is NULL for the main file.
 */
int record__check_extent(struct perf_session *session, const union perf_event *event,
			 const char *path, u64 offset, u64 left);

/* Check the extent and the fields of a record that is peeked at in the main file. */
int record__check_peeked(struct perf_session *session, const union perf_event *event, u64 offset);

/*
 * Check a record before the session processes it. If a newer perf wrote it in another
 * form, *@event becomes a converted copy, which is valid until the next call. Returns 0, 1
 * for a record to skip, or an error.
 */
int record__prepare(struct perf_session *session, union perf_event **event, const char *path,
		    u64 offset);

/* Report the offset of a sample that could not be parsed. */
void record__refuse_sample(struct perf_session *session, const char *path, u64 offset);

/*
 * Fill @attr from a stored attribute of @size bytes, without changing the byte order. What
 * Linux 7.3 has added to it is noted in the recording, and left out of @attr. Other fields
 * or bits that this perf does not know are counted as skipped.
 */
void record__read_attr(struct perf_session *session, struct perf_event_attr *attr,
		       const void *stored, u32 size, u64 offset);

#endif /* __PERF_RECORDING_RECORDS_H */
