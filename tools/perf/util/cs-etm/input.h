/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes the records and the buffers of a session, and decides when its trace is decoded.
 * That has to wait until the trace and the records that describe it have been read. In
 * a file it waits for the end. In a pipe it goes as far as it can after each of them.
 */
#ifndef __PERF_CS_ETM_INPUT_H
#define __PERF_CS_ETM_INPUT_H

#include "info.h"
#include "queues.h"
#include "turns.h"

struct cs_etm_input {
	struct cs_etm_collector	collector;
	struct cs_etm_shared	shared;
	struct cs_etm_turns	turns;
	struct cs_etm_held	held;
	struct cs_etm_synth	synth;
	struct cs_etm_replay	replay;
	struct cs_etm_queues	queues;

	bool			snapshots, is_backward, is_live;
	u64			nr_records, first_exit;
};

/* @input must be zeroed, and the rest must last. Call the second in any case. */
int cs_etm_input__init(struct cs_etm_input *input, struct perf_session *session,
		       const struct cs_etm_info *info, const struct evsel *evsel,
		       const struct itrace_synth_opts *opts);
void cs_etm_input__exit(struct cs_etm_input *input);

/* Returns 1 for a record that is held back, and will be delivered later. */
int cs_etm_input__add_record(struct cs_etm_input *input, union perf_event *event,
			     const struct perf_sample *sample);

/* Call this after the collector has got a buffer, and at the end of each round. */
int cs_etm_input__advance(struct cs_etm_input *input);

/* Decodes the rest at the end of the recording, and prints the summary. */
int cs_etm_input__finish(struct cs_etm_input *input);

#endif /* __PERF_CS_ETM_INPUT_H */
