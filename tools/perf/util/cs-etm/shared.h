/* SPDX-License-Identifier: GPL-2.0 */
/* What all decoders of a session have in common. Workers only read it. */
#ifndef __PERF_CS_ETM_SHARED_H
#define __PERF_CS_ETM_SHARED_H

#include "util/auxtrace/config.h"
#include "util/auxtrace/engine.h"
#include "util/cs-etm.h"
#include "util/tsc.h"
#include "changes.h"
#include "summary.h"

struct cs_etm_shared {
	struct perf_session		*session;
	struct cs_etm_changes		changes;
	/* This is NULL if the fast path is off and the result is samples. */
	struct itrace_engine		*engine;
	u64				chunk_size;	/* 0 if there are no chunks */

	enum cs_etm_pid_fmt		pid_format;
	unsigned int			features;	/* see a64.h */
	u64				kernel_start;
	bool				makes_samples, has_walker, is_user_only;
	bool				has_reader;	/* a consumer that reads in order */
	bool				tells_times;	/* the streams have the timestamps */
	/* The timestamps are used, and @clock turns them into the times of the records. */
	bool				has_clock;
	struct perf_tsc_conversion	clock;

	/* The rest is for the main thread. */
	struct cs_etm_losses		*losses;
	struct fast_path_tally		tally;
	struct cs_etm_page		*pages;		/* see memory.c */
};

/* Unless the kernel is known to be at EL1, what runs there is taken to be a guest's. */
static inline bool cs_etm_shared__is_guest(const struct cs_etm_shared *shared, int el)
{
	return el == ocsd_EL1 && shared->pid_format != CS_ETM_PIDFMT_CTXTID;
}

#endif /* __PERF_CS_ETM_SHARED_H */
