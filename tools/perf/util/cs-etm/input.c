// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/coresight-pmu.h>

#include "util/data.h"
#include "util/debug.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/recording/recording.h"
#include "util/thread.h"
#include "input.h"

/* A pipe waits for a record that may be lost only until this much is held. */
#define MAX_HELD	(64 << 20)
/* perf record pads a buffer with up to this many bytes. */
#define MAX_PADDING	(PERF_AUXTRACE_RECORD_ALIGNMENT - 1)

/* Users search for this message, so it is the one that perf has always had. */
static const char other_clock[] =
	"Virtual timestamps are not enabled, or not supported by the traced system.\n"
	"The time field of the samples will not be set accurately.\n"
	"For Arm CPUs prior to Armv8.4 or without support FEAT_TRF,\n"
	"you can specify the itrace option 'T' for timestamp decoding\n"
	"if the Coresight timestamp on the platform is same with the kernel time.\n\n";

static bool has_kernel_time(const struct cs_etm_info *info)
{
	for (int i = 0; i < info->nr_cpus; i++) {
		if (!cs_etm_protocol__has_kernel_time(info->metadata[i]))
			return false;
	}
	return true;
}

static void set_clock(struct cs_etm_input *input, const struct cs_etm_info *info,
		      const struct perf_event_attr *attr, const struct itrace_synth_opts *opts)
{
	const struct perf_record_time_conv *conv = &input->shared.session->time_conv;
	struct perf_tsc_conversion *clock = &input->shared.clock;
	struct cs_etm_replay *replay = &input->replay;

	*clock = (struct perf_tsc_conversion){
		.time_shift = conv->time_shift,
		.time_mult = conv->time_mult,
		.time_zero = conv->time_zero,
	};
	if (event_contains(*conv, time_cycles)) {
		clock->time_cycles = conv->time_cycles;
		clock->time_mask = conv->time_mask;
		clock->cap_user_time_short = conv->cap_user_time_short;
	}

	replay->has_timestamps = attr->config & CS_ETM_CONFIG_TIMESTAMP && !opts->timeless_decoding;
	replay->is_kernel_time = opts->use_timestamp || has_kernel_time(info);
	input->shared.has_clock = replay->has_timestamps && replay->is_kernel_time &&
				  attr->sample_type & PERF_SAMPLE_TIME && clock->time_mult;

	if (!replay->is_kernel_time && input->shared.makes_samples)
		ui__warning("%s", other_clock);
}

int cs_etm_input__init(struct cs_etm_input *input, struct perf_session *session,
		       const struct cs_etm_info *info, const struct evsel *evsel,
		       const struct itrace_synth_opts *opts)
{
	const struct itrace_consumer *consumer = recording__of(session)->itrace.consumer;
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct cs_etm_shared *shared = &input->shared;

	shared->makes_samples = !consumer;
	shared->has_reader = consumer && consumer->read;
	input->snapshots = info->snapshots;
	input->is_backward = attr->write_backward;
	/* If records come newest first, more trace may follow for any time. */
	input->is_live = perf_data__is_pipe(session->data) && !input->is_backward &&
			 !shared->has_reader;
	input->first_exit = -1ULL;
	input->held.session = session;

	shared->session = session;
	shared->pid_format = cs_etm_protocol__pid_format(info->metadata[0]);
	shared->is_user_only = attr->exclude_kernel;
	shared->losses = &input->collector.losses;
	input->replay = (struct cs_etm_replay){
		.shared = shared, .synth = &input->synth, .held = &input->held,
	};
	set_clock(input, info, attr, opts);
	shared->tells_times = shared->makes_samples ||
			      (shared->has_reader && input->replay.has_timestamps);

	return cs_etm_collector__init(&input->collector, session, info->metadata, info->nr_cpus,
				      (u32)attr->config2) ?:
	       cs_etm_changes__init(&shared->changes, session) ?:
	       cs_etm_turns__init(&input->turns, &shared->changes, &input->collector.ids,
				  attr->sample_type & PERF_SAMPLE_TIME) ?:
	       cs_etm_queues__init(&input->queues, shared, &input->collector, &input->replay) ?:
	       cs_etm_synth__init(&input->synth, shared, opts, evsel, input->replay.has_timestamps);
}

void cs_etm_input__exit(struct cs_etm_input *input)
{
	if (!input->collector.session)
		return;

	cs_etm_queues__exit(&input->queues);
	cs_etm_replay__exit(&input->replay);
	cs_etm_synth__exit(&input->synth);
	cs_etm_held__exit(&input->held);
	cs_etm_turns__exit(&input->turns);
	cs_etm_changes__exit(&input->shared.changes);
	cs_etm_collector__exit(&input->collector);
	free(input->shared.pages);
}

/* The trace names a thread that no other record may tell the session of. */
static int add_thread(struct cs_etm_input *input, const union perf_event *event)
{
	struct machine *machine = &input->shared.session->machines.host;
	struct thread *thread;

	if (event->header.type == PERF_RECORD_ITRACE_START)
		thread = machine__findnew_thread(machine, event->itrace_start.pid,
						 event->itrace_start.tid);
	else if (event->header.type == PERF_RECORD_SWITCH_CPU_WIDE &&
		 event->header.misc & PERF_RECORD_MISC_SWITCH_OUT)
		thread = machine__findnew_thread(machine, event->context_switch.next_prev_pid,
						 event->context_switch.next_prev_tid);
	else
		return 0;

	thread__put(thread);
	return thread ? 0 : -ENOMEM;
}

/*
 * A record has to wait only if samples can be ordered by its time, or else from a barrier
 * or an exit on.
 */
static int deliver_early(struct cs_etm_input *input)
{
	if (input->turns.has_begun && input->shared.has_clock)
		return 0;
	return cs_etm_replay__deliver(&input->replay, input->first_exit);
}

int cs_etm_input__add_record(struct cs_etm_input *input, union perf_event *event,
			     const struct perf_sample *sample)
{
	bool is_numbered = !cs_etm_changes__is_of_kernel(event);
	bool is_held = is_numbered && input->shared.makes_samples;
	int cpu = cs_etm_collector__cpu_of(&input->collector, sample), err;
	u64 nr = input->nr_records, time = sample->time == -1ULL ? 0 : sample->time;
	u32 type = event->header.type;
	struct cs_etm_bounds bounds;

	input->nr_records += is_numbered;
	err = is_held ? cs_etm_held__add(&input->held, event, time) : 0;
	err = err ?: cs_etm_changes__add(&input->shared.changes, event, sample,
					 input->turns.has_times ? cpu : -1, input->nr_records);
	err = err ?: cs_etm_turns__add(&input->turns, event, sample, cpu, nr, &bounds);
	err = err ?: cs_etm_collector__add_record(&input->collector, event, sample, &bounds);
	err = err ?: add_thread(input, event);

	if (!err && type == PERF_RECORD_EXIT && !input->replay.has_timestamps) {
		input->first_exit = min(input->first_exit, nr);
		err = cs_etm_queues__note_exit(&input->queues, event->fork.tid, nr);
	}
	err = err ?: deliver_early(input);
	if (!err && type == PERF_RECORD_AUX) {
		input->replay.last_aux_time = time ?: input->replay.last_aux_time;
		err = cs_etm_input__advance(input);
	}
	return err ?: is_held;
}

static void update_latest(struct cs_etm_input *input)
{
	struct cs_etm_collector *collector = &input->collector;
	u32 nr_changes = input->shared.changes.nr;
	bool has_order = input->turns.has_times;

	itrace_timeline__catch_up(&input->shared.changes.timeline);
	collector->latest = (struct cs_etm_bounds){
		.since = input->nr_records,
		.until = input->nr_records,
		.time = input->replay.last_aux_time,
		.first = has_order || !input->is_backward ? input->turns.floor : nr_changes,
		.last = nr_changes,
		/* The ring of another thread can be read at any time before or after this one's. */
		.reach = has_order ? 0 : nr_changes,
	};
}

/* Returns how many bytes of @stream wait to be decoded. */
static u64 waiting_bytes(const struct cs_etm_stream *stream)
{
	u64 size = stream->buffers.end - min(stream->position, stream->buffers.end);

	if (stream->nr_dropped < stream->nr_fragments)
		size += stream->size - stream->fragments[0].start;
	return size;
}

/* Returns the number of the first record for whose time @stream has trace that is not ready. */
static u64 unready_since(struct cs_etm_stream *stream)
{
	const struct cs_etm_span *record = cs_etm_stream__next_record(stream);

	if (stream->nr_ready < stream->nr_fragments)
		return cs_etm_stream__fragment(stream, stream->nr_ready)->bounds.since;
	if (record && record->start <= stream->position + MAX_PADDING)
		return record->bounds.since;

	/* The record of what comes next is late or lost, and the trace may be of any time since. */
	if (record || stream->buffers.end > stream->position + MAX_PADDING)
		return stream->last_until;
	return -1ULL;
}

/* Adds the bytes that wait to *@size. */
static int queue_streams(struct cs_etm_input *input, u64 *size)
{
	struct cs_etm_stream *stream;
	int err = 0;

	cs_etm_collector__for_each_stream(&input->collector, stream) {
		err = err ?: cs_etm_collector__queue(&input->collector, stream, /*is_final=*/false);
		*size += waiting_bytes(stream);
	}
	return err;
}

int cs_etm_input__advance(struct cs_etm_input *input)
{
	struct cs_etm_collector *collector = &input->collector;
	u64 size = input->held.size, horizon;
	struct cs_etm_stream *stream;
	bool is_ready;
	int err;

	if (!input->is_live || collector->error || session_done())
		return 0;

	update_latest(input);
	err = queue_streams(input, &size);
	if (err)
		return err;

	is_ready = cs_etm_origins__resolve(&collector->origins);
	if (size > MAX_HELD)
		cs_etm_turns__give_up(&input->turns);
	if (!is_ready && (size > MAX_HELD || (!collector->lost_records &&
					      cs_etm_origins__fit_header(&collector->origins)))) {
		cs_etm_origins__settle(&collector->origins);
		is_ready = true;
	}

	horizon = min(input->nr_records, cs_etm_turns__open_since(&input->turns));
	if (collector->early.records.nr)
		horizon = 0;
	cs_etm_collector__for_each_stream(collector, stream) {
		if (is_ready)
			stream->nr_ready = stream->nr_fragments;
		horizon = min(horizon, unready_since(stream));
	}
	return cs_etm_queues__advance(&input->queues,
				      size > MAX_HELD ? input->nr_records : horizon);
}

int cs_etm_input__finish(struct cs_etm_input *input)
{
	struct itrace_consumer *consumer = recording__of(input->shared.session)->itrace.consumer;
	struct itrace_trace unused, *trace = consumer ? &consumer->trace : &unused;
	struct cs_etm_collector *collector = &input->collector;
	struct cs_etm_stream *stream;
	int err;

	update_latest(input);
	err = collector->error ?: cs_etm_collector__finish(collector);
	if (err)
		return err;

	cs_etm_collector__for_each_stream(collector, stream)
		stream->nr_ready = stream->nr_fragments;
	err = cs_etm_queues__finish(&input->queues);
	if (err || session_done())
		return err;

	/* A snapshot leaves trace out on purpose, so that is not a loss. */
	if (input->snapshots && !list_empty(&collector->origins.list))
		collector->losses.missing_bytes = 0;
	return cs_etm_summary__print(&collector->origins, &collector->losses,
				     &trace->nr_bytes, &trace->nr_decoded_bytes);
}
