/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes the fragments of one AUX area into streams, as a queue of the engine.
 *
 * The seam of a chunk is at a fixed offset in the area's trace. A new decoder starts
 * far enough before it for each trace unit to have an A-Sync packet, or at the start of
 * the fragment, where all are reset anyway.
 */
#ifndef __PERF_CS_ETM_DECODER_H
#define __PERF_CS_ETM_DECODER_H

#include "shared.h"
#include "stream.h"

struct cs_etm_trace {
	struct cs_etm_shared	*shared;
	struct cs_etm_stream	*stream;
	struct itrace_queue	*queue;
	/* Without an engine, it has its own decoder and items. */
	struct itrace_decoder	*decoder;
	struct itrace_stream	items;
};

extern const struct itrace_decoder_ops cs_etm_decoder_ops;

/* With chunks, @stream must have all its fragments. Call the second in any case. */
int cs_etm_trace__init(struct cs_etm_trace *trace, struct cs_etm_shared *shared,
		       struct cs_etm_stream *stream);
void cs_etm_trace__exit(struct cs_etm_trace *trace);

/* Like itrace_queue__read(). After an END, it goes on once more fragments are ready. */
enum itrace_stop cs_etm_trace__read(struct cs_etm_trace *trace, const struct itrace_stream **items);

/* Returns the number of the first fragment that it still needs. */
size_t cs_etm_trace__position(const struct cs_etm_trace *trace);

#endif /* __PERF_CS_ETM_DECODER_H */
