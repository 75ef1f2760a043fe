/* SPDX-License-Identifier: GPL-2.0 */
/* What the registers of a trace unit, in its CPU's block of the header, say about its trace. */
#ifndef __PERF_CS_ETM_PROTOCOL_H
#define __PERF_CS_ETM_PROTOCOL_H

#include <opencsd/c_api/opencsd_c_api.h>

#include "util/cs-etm.h"
#include "packets.h"

enum cs_etm_exception {
	CS_ETM_EXCEPTION_OTHER,
	CS_ETM_EXCEPTION_CALL,		/* SVC, HVC or SMC; the instruction tells which */
	CS_ETM_EXCEPTION_SYSCALL,
	CS_ETM_EXCEPTION_FAULT,
	CS_ETM_EXCEPTION_INTERRUPT,
};

/*
 * Returns why the walker cannot follow the trace, or NULL. The version in @config is
 * 0 if even its packets cannot be parsed.
 */
const char *cs_etm_protocol__configure(const u64 *metadata, struct etm_config *config);

/* Adds a decoder for trace ID @id to @tree. Returns its name, or NULL if that fails. */
const char *cs_etm_protocol__add_decoder(const u64 *metadata, dcd_tree_handle_t tree, u8 id,
					 int flags);

enum cs_etm_exception cs_etm_protocol__exception(const u64 *metadata, u32 number);

/* Returns which part of a context is the ID of the thread. */
enum cs_etm_pid_fmt cs_etm_protocol__pid_format(const u64 *metadata);

/* Returns true if the timestamps are from the counter that the kernel takes its time from. */
bool cs_etm_protocol__has_kernel_time(const u64 *metadata);

#endif /* __PERF_CS_ETM_PROTOCOL_H */
