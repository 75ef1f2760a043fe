/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Shows the packets of the trace, for perf report -D. They belong under their AUXTRACE
 * record, but the records that describe a buffer can come later. A plain file is read
 * ahead until they are found. Other input is dumped at the end.
 */
#ifndef __PERF_CS_ETM_DUMP_H
#define __PERF_CS_ETM_DUMP_H

#include "util/recording/session-scan.h"
#include "collect.h"

struct cs_etm_dump {
	struct cs_etm_collector	*collector;
	bool			reads_ahead, ahead_failed;
	struct session_scan	ahead;
};

void cs_etm_dump__init(struct cs_etm_dump *dump, struct cs_etm_collector *collector);
void cs_etm_dump__exit(struct cs_etm_dump *dump);

/* These take each record, each stream that has got a buffer, and the end of the input. */
int cs_etm_dump__add_record(struct cs_etm_dump *dump, const union perf_event *event,
			    const struct perf_sample *sample);
int cs_etm_dump__add_buffer(struct cs_etm_dump *dump, struct cs_etm_stream *stream);
int cs_etm_dump__finish(struct cs_etm_dump *dump);

#endif /* __PERF_CS_ETM_DUMP_H */
