/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An OpenCSD decoder of its own for a trace unit, from where the walker gives up to the
 * next reset. The library keeps its decoders and its last error in global variables,
 * so this is for the main thread.
 */
#ifndef __PERF_CS_ETM_OPENCSD_H
#define __PERF_CS_ETM_OPENCSD_H

#include "walk.h"

struct cs_etm_opencsd;

/*
 * Makes a decoder, and brings it to where @reader is. For that it reads the unit's trace
 * again from @reset_offset, where it was last reset. Returns NULL after saying why not.
 */
struct cs_etm_opencsd *cs_etm_opencsd__new(struct cs_etm_unit *unit,
					   const struct etm_walker *walker,
					   const struct cs_etm_reader *reader, u64 reset_offset);
void cs_etm_opencsd__delete(struct cs_etm_opencsd *opencsd);

/* Decodes the reader's segment, up to its end or until the stream is full. */
void cs_etm_opencsd__decode(struct cs_etm_opencsd *opencsd, struct cs_etm_reader *reader);

#endif /* __PERF_CS_ETM_OPENCSD_H */
