/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The settings that the fast paths for traces share, which are those of the
 * section "itrace" in perf config, and the statistics that each prints with -v.
 *
 * Every fast path must ask here before it starts, and give the same output
 * whether it runs or not. The settings are read once, on first use.
 */
#ifndef __PERF_AUXTRACE_CONFIG_H
#define __PERF_AUXTRACE_CONFIG_H

#include <linux/types.h>

/* Returns why the fast paths are turned off, or NULL if they may be used. */
const char *fast_path__obstacle(void);

/* Returns how many threads may run, including the main one. */
int fast_path__threads(void);

/* Returns how many bytes of trace a worker takes at a time. */
u64 fast_path__chunk_size(void);

struct fast_path_tally {
	const char	*obstacle;	/* why the fast path was not used, or NULL */
	u64		fast, all;
};

/* With -v, prints how many @unit the fast path of @layer handled, or why it was off. */
void fast_path__report(const char *layer, const char *unit, const struct fast_path_tally *tally);

#endif /* __PERF_AUXTRACE_CONFIG_H */
