/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_RECORDING_TOOL_H
#define __PERF_RECORDING_TOOL_H

#include <stdbool.h>

struct perf_tool;

/* Like perf_tool__init(), with all that it takes to resolve addresses, also from a pipe. */
void perf_tool__init_reader(struct perf_tool *tool, bool ordered_events);

#endif /* __PERF_RECORDING_TOOL_H */
