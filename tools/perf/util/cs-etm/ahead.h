/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Looks at the packets that a trace unit has yet to be decoded for, to help place
 * it among the changes. This moves no decoder, and its result does not depend on
 * where a window or a chunk ends.
 */
#ifndef __PERF_CS_ETM_AHEAD_H
#define __PERF_CS_ETM_AHEAD_H

#include "memory.h"
#include "packets.h"
#include "reader.h"

/* The packets that have been parsed but not followed, and where the parser goes on. */
struct cs_etm_ahead {
	const struct etm_packet		*packets;
	unsigned int			nr_packets;
	const struct etm_parser		*parser;	/* NULL if the packets are unknown */
	const struct cs_etm_reader	*reader;
};

struct cs_etm_outlook {
	u64	timestamp;	/* the next one, or 0 */
	/* Before that or the fragment's end, the thread may make a system call. */
	bool	may_call;
};

/* Without @wants_time, timestamps are passed over. */
struct cs_etm_outlook cs_etm_ahead__survey(const struct cs_etm_ahead *ahead, bool wants_time);

/* Returns 0 if there is none within a short way, or before trace is lost. */
u64 cs_etm_ahead__next_timestamp(const struct cs_etm_ahead *ahead);

/*
 * Returns true if @matches takes the return address of a system call in the rest of the
 * fragment, or if some of that is unknown.
 */
bool cs_etm_ahead__may_call(const struct cs_etm_ahead *ahead,
			    bool (*matches)(void *arg, u64 return_address), void *arg);

#define CS_ETM_FITS	(~0U)

/*
 * Follows the trace from @addr through the code of @view, up to the next system
 * call. Returns after how many steps they disagree, or CS_ETM_FITS if they do not
 * within a short way. This is for the main thread.
 */
unsigned int cs_etm_ahead__fit(const struct cs_etm_ahead *ahead, struct cs_etm_shared *shared,
			       struct itrace_view *view, u64 addr);

#endif /* __PERF_CS_ETM_AHEAD_H */
