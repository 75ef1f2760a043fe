/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sets the engine up for a session, gives it a queue for each AUX area, and has the
 * fragments that are ready played or counted. A file is decoded at its end, in chunks
 * on all cores. A pipe is decoded as it comes, by the main thread.
 */
#ifndef __PERF_CS_ETM_QUEUES_H
#define __PERF_CS_ETM_QUEUES_H

#include "collect.h"
#include "replay.h"

struct cs_etm_queues {
	struct cs_etm_shared	*shared;
	struct cs_etm_collector	*collector;
	struct cs_etm_replay	*replay;

	bool			is_set_up;
	struct itrace_blocks	blocks;
	struct itrace_run_rules	rules;
	struct list_head	areas;
	struct hashmap		*exits;		/* the number of each thread's EXIT record */
	void			*counts;	/* the counter's state for a pipe */
};

int cs_etm_queues__init(struct cs_etm_queues *queues, struct cs_etm_shared *shared,
			struct cs_etm_collector *collector, struct cs_etm_replay *replay);
/* After the first, no worker reads the recording. The second frees the blocks of a counter too. */
void cs_etm_queues__stop(struct cs_etm_queues *queues);
void cs_etm_queues__exit(struct cs_etm_queues *queues);

int cs_etm_queues__note_exit(struct cs_etm_queues *queues, pid_t tid, u64 nr);

/* Decodes a pipe's fragments, and frees them. For @horizon, see cs_etm_replay__run(). */
int cs_etm_queues__advance(struct cs_etm_queues *queues, u64 horizon);

/* Decodes all the rest. */
int cs_etm_queues__finish(struct cs_etm_queues *queues);

#endif /* __PERF_CS_ETM_QUEUES_H */
