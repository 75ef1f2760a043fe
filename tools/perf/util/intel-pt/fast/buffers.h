/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The whole trace of a queue, as one range of positions that any thread can
 * read from anywhere. What snapshots have in common with each other is left out.
 */
#ifndef __PERF_INTEL_PT_FAST_BUFFERS_H
#define __PERF_INTEL_PT_FAST_BUFFERS_H

#include "util/intel-pt-decoder/intel-pt-decoder.h"
#include "params.h"

struct pt_buffer {
	struct intel_pt_buffer	trace;		/* its length is not 0 */
	u64			position;	/* of its first byte */
	bool			is_mapped;	/* from the file, so it can be read again */
};

struct pt_buffers {
	struct pt_buffer	*buffers;
	size_t			nr;
	u64			size, released;
};

/* Returns 0 or -ENOMEM. */
int pt_buffers__init(struct pt_buffers *buffers, const struct pt_fast_params *params,
		     struct auxtrace_queue *queue);
void pt_buffers__exit(struct pt_buffers *buffers);

/* Returns the buffer that has @position, which must be below the size. */
const struct pt_buffer *pt_buffers__find(const struct pt_buffers *buffers, u64 position);

/* Finds the first PSB packet from @start on. Returns false if none is before @end. */
bool pt_buffers__find_psb(const struct pt_buffers *buffers, u64 start, u64 end, u64 *position);

/* Gives back the memory of the trace before @position. This is for the main thread. */
void pt_buffers__release(struct pt_buffers *buffers, u64 position);

#endif /* __PERF_INTEL_PT_FAST_BUFFERS_H */
