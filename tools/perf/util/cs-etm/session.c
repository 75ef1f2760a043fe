// SPDX-License-Identifier: GPL-2.0
/*
 * What a session calls for a CoreSight recording. Each file builds on those above it:
 *
 *   info, ids, frames, origins, stream, summary, collect	find the trace of each CPU
 *   changes, turns, held	number the other records, and bound the trace by them
 *   reader, packets, protocol, a64, memory	read the trace and the code
 *   ahead, place		place the trace among the changes
 *   unit, walk, opencsd, decoder	decode it into the engine's streams, on any thread
 *   synth, replay		make samples of those, in step with the records
 *   queues, input, dump	decide when
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/zalloc.h>

#include "util/auxtrace.h"
#include "util/cs-etm.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"
#include "util/symbol_conf.h"
#include "util/tool.h"
#include "dump.h"
#include "input.h"

struct cs_etm {
	struct auxtrace			auxtrace;
	struct cs_etm_info		info;
	struct itrace_synth_opts	opts;
	struct cs_etm_input		input;
	struct cs_etm_dump		dump;
};

static struct cs_etm *cs_etm__of(struct perf_session *session)
{
	return container_of(session->auxtrace, struct cs_etm, auxtrace);
}

static int process_event(struct perf_session *session, union perf_event *event,
			 struct perf_sample *sample, const struct perf_tool *tool)
{
	struct cs_etm *etm = cs_etm__of(session);

	if (etm->opts.dont_decode)
		return 0;
	if (dump_trace)
		return cs_etm_dump__add_record(&etm->dump, event, sample);
	if (!tool->ordered_events) {
		pr_err("CoreSight ETM Trace requires ordered events\n");
		return -EINVAL;
	}
	return cs_etm_input__add_record(&etm->input, event, sample);
}

static int peek_event(struct perf_session *session, union perf_event *event)
{
	struct cs_etm *etm = cs_etm__of(session);

	if (event->header.type != PERF_RECORD_FINISHED_ROUND || etm->opts.dont_decode || dump_trace)
		return 0;

	cs_etm_turns__end_round(&etm->input.turns);
	return cs_etm_input__advance(&etm->input);
}

static int process_buffer(struct perf_session *session, union perf_event *event,
			  const struct perf_tool *tool __maybe_unused)
{
	struct cs_etm *etm = cs_etm__of(session);
	struct cs_etm_stream *stream;

	stream = cs_etm_collector__add_buffer(&etm->input.collector, &event->auxtrace);
	if (IS_ERR(stream))
		return PTR_ERR(stream);
	return dump_trace ? cs_etm_dump__add_buffer(&etm->dump, stream) :
			    cs_etm_input__advance(&etm->input);
}

static int flush_events(struct perf_session *session, const struct perf_tool *tool)
{
	struct cs_etm *etm = cs_etm__of(session);
	struct cs_etm_collector *collector = &etm->input.collector;

	if (etm->opts.dont_decode || session_done())
		return 0;
	if (dump_trace)
		return collector->error ?: cs_etm_collector__finish(collector) ?:
		       cs_etm_dump__finish(&etm->dump);
	return tool->ordered_events ? cs_etm_input__finish(&etm->input) : -EINVAL;
}

static void free_events(struct perf_session *session)
{
	cs_etm_queues__stop(&cs_etm__of(session)->input.queues);
}

static void free_all(struct perf_session *session)
{
	struct cs_etm *etm = cs_etm__of(session);

	cs_etm_dump__exit(&etm->dump);
	cs_etm_input__exit(&etm->input);
	cs_etm_info__exit(&etm->info);
	session->auxtrace = NULL;
	free(etm);
}

static bool is_trace_evsel(struct perf_session *session, struct evsel *evsel)
{
	return evsel->core.attr.type == cs_etm__of(session)->info.pmu_type;
}

static int start(struct cs_etm *etm, struct perf_session *session)
{
	struct evsel *evsel;
	int err;

	etm->opts = *session->itrace_synth_opts;
	if (!etm->opts.set) {
		etm->opts = (struct itrace_synth_opts){ .dont_decode = etm->opts.dont_decode };
		itrace_synth_opts__set_default(&etm->opts,
					       session->itrace_synth_opts->default_no_sample);
	}

	/*
	 * The end of a thread's trace can be played after its exit. The session keeps exited
	 * threads if the header says that there is trace, but a pipe has no such header.
	 */
	symbol_conf.keep_exited_threads = true;

	evlist__for_each_entry(session->evlist, evsel) {
		if (!is_trace_evsel(session, evsel))
			continue;

		err = cs_etm_input__init(&etm->input, session, &etm->info, evsel, &etm->opts);
		if (!err && dump_trace)
			cs_etm_dump__init(&etm->dump, &etm->input.collector);
		return err;
	}
	pr_err("CS ETM Trace: The recording has no cs_etm event.\n");
	return -EINVAL;
}

int cs_etm__process_auxtrace_info_full(union perf_event *event, struct perf_session *session)
{
	struct cs_etm *etm = zalloc(sizeof(*etm));
	int err;

	if (!etm)
		return -ENOMEM;

	etm->auxtrace = (struct auxtrace){
		.process_event = process_event,
		.peek_event = peek_event,
		.process_auxtrace_event = process_buffer,
		.flush_events = flush_events,
		.free_events = free_events,
		.free = free_all,
		.evsel_is_auxtrace = is_trace_evsel,
	};
	session->auxtrace = &etm->auxtrace;

	err = cs_etm_info__read(&etm->info, &event->auxtrace_info) ?: start(etm, session);
	if (err)
		free_all(session);
	return err;
}
