/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UI_BROWSERS_FLOW_H
#define __PERF_UI_BROWSERS_FLOW_H

#include <linux/compiler.h>

struct flow_graph;
struct flow_report;

#ifdef HAVE_SLANG_SUPPORT
void flow_report__browse(struct flow_report *report, struct flow_graph *graph);
#else
static inline void flow_report__browse(struct flow_report *report __maybe_unused,
				       struct flow_graph *graph __maybe_unused)
{
}
#endif

#endif /* __PERF_UI_BROWSERS_FLOW_H */
