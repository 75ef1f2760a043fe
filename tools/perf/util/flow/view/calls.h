/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_FLOW_VIEW_CALLS_H
#define __PERF_FLOW_VIEW_CALLS_H

#include "util/export/writer.h"
#include "util/flow/calls.h"

/* As text: the percentiles, a histogram and the slowest calls. Otherwise a row for each call. */
void flow_calls__print(const struct flow_calls *calls, struct table_writer *writer);

#endif /* __PERF_FLOW_VIEW_CALLS_H */
