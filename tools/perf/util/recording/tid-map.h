/* SPDX-License-Identifier: GPL-2.0 */
/* A hashmap whose keys are thread IDs. */
#ifndef __PERF_RECORDING_TID_MAP_H
#define __PERF_RECORDING_TID_MAP_H

#include <linux/compiler.h>

#include "util/hashmap.h"

static inline size_t tid_map__hash(long tid, void *ctx __maybe_unused)
{
	return tid;
}

static inline bool tid_map__equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

static inline void tid_map__init(struct hashmap *map)
{
	hashmap__init(map, tid_map__hash, tid_map__equal, NULL);
}

#endif /* __PERF_RECORDING_TID_MAP_H */
