/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows the common packets of one ETMv4 or ETE trace unit through A64 code, on any
 * thread. Atoms, addresses and timestamps go through the cache of runs in one loop,
 * and the rest is taken a packet and a block at a time.
 *
 * It gives the unit the elements that OpenCSD would, at the same packets. So OpenCSD
 * can take over at anything else, and nothing shows in the result.
 */
#ifndef __PERF_CS_ETM_WALK_H
#define __PERF_CS_ETM_WALK_H

#include "unit.h"

#define ETM_WALKER_MAX_HELD	64

/* Where OpenCSD takes over. The first two are counts of the unit's bytes. */
struct etm_handover {
	u64		anchor;		/* nothing after this depends on the code before it */
	u64		start;		/* of the packet that the walker has given up on */
	unsigned int	nr_sent;	/* elements of that packet, not counting missing code */
};

struct etm_walker {
	struct etm_parser	parser;
	enum {
		ETM_WALKER_LOST,	/* out of sync, which has not been reported yet */
		ETM_WALKER_WANTS_SYNC,
		ETM_WALKER_WANTS_INFO,
		ETM_WALKER_FOLLOWS,
	}			state;
	enum { ETM_PC_NONE, ETM_PC_WANTED, ETM_PC_KNOWN } pc_state;
	u64			pc;
	bool			has_context, has_lost;
	pid_t			tid;		/* of the last context that had one, or -1 */

	/* An atom packet, or an exception and its address. They commit the held packets. */
	struct etm_packet	due[2];
	unsigned int		nr_due, nr_held;
	struct etm_handover	handover;
	struct etm_packet	held[ETM_WALKER_MAX_HELD];
};

enum etm_walk_stop {
	ETM_WALK_DONE,
	ETM_WALK_FULL,
	ETM_WALK_NEEDS_MAIN,
	ETM_WALK_UNSUPPORTED,	/* see @handover */
};

/* With @has_lost, the first discontinuity says that trace has been lost. */
void etm_walker__init(struct etm_walker *walker, const struct etm_config *config, bool has_lost);

/* Returns true if both are between two packets, and will do the same with the next bytes. */
bool etm_walker__equal(const struct etm_walker *a, const struct etm_walker *b);

/* Walks the rest of the reader's segment. It can go on after a stop, but for the last. */
enum etm_walk_stop etm_walker__walk(struct etm_walker *walker, struct cs_etm_unit *unit,
				    struct cs_etm_reader *reader);

#endif /* __PERF_CS_ETM_WALK_H */
