// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/err.h>

#include "util/debug.h"
#include "util/event.h"
#include "util/recording/recording.h"
#include "util/symbol.h"
#include "input.h"

static int process_feature(struct perf_session *session, union perf_event *event)
{
	if (event->feat.feat_id >= HEADER_LAST_FEATURE)
		return 0;
	return perf_event__process_feature(session, event);
}

static void init_tool(struct perf_tool *tool)
{
	perf_tool__init(tool, /*ordered_events=*/true);
	tool->mmap		= perf_event__process_mmap;
	tool->mmap2		= perf_event__process_mmap2;
	tool->comm		= perf_event__process_comm;
	tool->fork		= perf_event__process_fork;
	tool->exit		= perf_event__process_exit;
	tool->namespaces	= perf_event__process_namespaces;
	tool->attr		= perf_event__process_attr;
	tool->build_id		= perf_event__process_build_id;
	tool->feature		= process_feature;
	tool->id_index		= perf_event__process_id_index;
	tool->auxtrace_info	= perf_event__process_auxtrace_info;
	tool->auxtrace		= perf_event__process_auxtrace;
#ifdef HAVE_LIBTRACEEVENT
	tool->tracing_data	= perf_event__process_tracing_data;
#endif
}

int flow_input__count(struct flow_input *input, const char *path, struct itrace_counter *counter)
{
	struct perf_session *session;
	int err;

	*input = (struct flow_input){
		.data = { .path = path, .mode = PERF_DATA_MODE_READ, .force = symbol_conf.force },
		.opts.set = true,
	};
	init_tool(&input->tool);
	session = perf_session__new(&input->data, &input->tool);
	if (IS_ERR(session))
		return PTR_ERR(session);

	input->session = session;
	session->itrace_synth_opts = &input->opts;
	recording__of(session)->itrace.counter = counter;
	if (zstd_init(&session->zstd_data, 0) < 0)
		pr_warning("Decompression initialization failed. Reported data may be incomplete.\n");

	symbol_conf.try_vmlinux_path = !symbol_conf.vmlinux_name;
	if (symbol__init(&session->header.env) < 0)
		return -EINVAL;

	err = perf_session__process_events(session);
	if (!err && !recording__of(session)->itrace.is_counted) {
		pr_err("%s has no trace of branches. Record one with -e intel_pt// or -e cs_etm//.\n",
		       recording__name(session));
		return -ENODATA;
	}
	return err;
}

void flow_input__close(struct flow_input *input)
{
	if (!input->session)
		return;

	zstd_fini(&input->session->zstd_data);
	perf_session__delete(input->session);
}
