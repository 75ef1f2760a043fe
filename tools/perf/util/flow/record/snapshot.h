/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps only the trace that led up to a function's first call.
 *
 * perf record runs as a child, with rings that overwrite themselves, and so writes
 * nothing until it is told to stop. A command that was started here is stopped at
 * the call, so that it cannot overwrite the trace before that is saved.
 */
#ifndef __PERF_FLOW_RECORD_SNAPSHOT_H
#define __PERF_FLOW_RECORD_SNAPSHOT_H

#include "events.h"

/* @command ends with NULL, and may be empty. Returns an exit status, or a negative error. */
int flow_snapshot__record(const struct flow_record_options *options, const char **command);

#endif /* __PERF_FLOW_RECORD_SNAPSHOT_H */
