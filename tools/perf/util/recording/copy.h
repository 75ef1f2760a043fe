/* SPDX-License-Identifier: GPL-2.0 */
/* For perf inject: copy the attributes and features of the input to a file or a pipe. */
#ifndef __PERF_RECORDING_COPY_H
#define __PERF_RECORDING_COPY_H

#include "util/synthetic-events.h"

struct feat_writer;
struct perf_session;
struct write_buffer;

/* Set the bits of the features that the output needs, and that the input's header lacks. */
void recording__complete_features(struct perf_session *session);

/*
 * Make perf inject keep what this perf does not know. Unknown features are marked for
 * copying, and unknown records are passed to @copy.
 */
void recording__keep_unknown(struct perf_session *session,
			     int (*copy)(struct perf_session *session, union perf_event *event));

/* Whether samples are converted as they are read, so that compressed ones cannot be copied. */
bool recording__converts_samples(struct perf_session *session);

/* Returns 1 if the input has @feat and it was written, 0 if it has none, or an error. */
int recording__copy_feature(struct perf_session *session, int feat, struct feat_writer *writer);

/*
 * Write the preamble of a pipe: the attributes, features, tracing data and build IDs of
 * the input. The records that describe events go through @process, which must write to
 * @output.
 */
int recording__write_preamble(struct perf_session *session, perf_event__handler_t process,
			      struct write_buffer *output);

/* Write only the tracing data, if the input has any. */
int recording__write_tracing_data(struct perf_session *session, struct write_buffer *output);

#endif /* __PERF_RECORDING_COPY_H */
