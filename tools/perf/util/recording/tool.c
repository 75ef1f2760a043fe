// SPDX-License-Identifier: GPL-2.0
#include "util/build-id.h"
#include "util/event.h"
#include "util/header.h"
#include "util/tool.h"
#include "tool.h"

static int process_feature(struct perf_session *session, union perf_event *event)
{
	if (event->feat.feat_id >= HEADER_LAST_FEATURE)
		return 0;
	return perf_event__process_feature(session, event);
}

void perf_tool__init_reader(struct perf_tool *tool, bool ordered_events)
{
	perf_tool__init(tool, ordered_events);
	tool->mmap		= perf_event__process_mmap;
	tool->mmap2		= perf_event__process_mmap2;
	tool->comm		= perf_event__process_comm;
	tool->fork		= perf_event__process_fork;
	tool->exit		= perf_event__process_exit;
	tool->namespaces	= perf_event__process_namespaces;
	tool->attr		= perf_event__process_attr;
	tool->build_id		= perf_event__process_build_id;
	tool->feature		= process_feature;
#ifdef HAVE_LIBTRACEEVENT
	tool->tracing_data	= perf_event__process_tracing_data;
#endif
}
