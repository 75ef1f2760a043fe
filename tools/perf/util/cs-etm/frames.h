/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unpacks the 16-byte frames in which a CoreSight formatter interleaves the
 * trace of several CPUs. Each byte of trace belongs to the trace ID that was
 * named last, perhaps in an earlier frame. So frames must be read in order, and
 * from a frame boundary.
 */
#ifndef __PERF_CS_ETM_FRAMES_H
#define __PERF_CS_ETM_FRAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "ids.h"

#define CS_ETM_FRAME_SIZE	16

/* Adjacent bytes of one trace ID. They start where those of the segment before end. */
struct cs_etm_segment {
	u16	end;
	u8	id;
};

/* The most segments that @size bytes of frames can hold. */
#define CS_ETM_MAX_SEGMENTS(size)	((size) / 2 + 1)

/* Returns true for a barrier frame, which the sink drivers write where trace was lost. */
bool cs_etm_frame__is_barrier(const u8 *data);

/*
 * Replaces the frames in @data by the trace that they hold, and returns the number
 * of @segments. *@id is the current trace ID. This stops at a barrier, and lowers
 * *@size to what it has unpacked.
 */
unsigned int cs_etm_frames__unpack(u8 *data, size_t *size, u8 *id, struct cs_etm_segment *segments);

/* Adds up the bytes of each trace ID. It starts with @id, and returns the one at the end. */
u8 cs_etm_frames__count(const u8 *data, size_t size, u8 id, u64 bytes[CS_ETM_NR_IDS]);

#endif /* __PERF_CS_ETM_FRAMES_H */
