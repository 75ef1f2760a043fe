// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/bitmap.h>
#include <linux/ctype.h>
#include <linux/err.h>
#include <linux/string.h>

#include "perf.h"
#include "util/auxtrace/edges.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/recording/recording.h"
#include "util/recording/tool.h"
#include "util/symbol.h"
#include "util/time-utils.h"
#include "input.h"

static int process_record(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample, struct machine *machine)
{
	struct flow_input *input = container_of(tool, struct flow_input, tool);

	if (input->consumer.read && !perf_event__is_guest(event))
		flow_tasks__add_record(&input->tasks, event, sample);
	return machine__process_event(machine, event, sample);
}

static void init_tool(struct perf_tool *tool)
{
	perf_tool__init_reader(tool, /*ordered_events=*/true);
	tool->comm		= process_record;
	tool->fork		= process_record;
	tool->context_switch	= process_record;
	tool->aux		= process_record;
	tool->id_index		= perf_event__process_id_index;
	tool->auxtrace_info	= perf_event__process_auxtrace_info;
	tool->auxtrace		= perf_event__process_auxtrace;
}

static int read_filters(struct flow_input *input, const struct flow_input_options *options)
{
	struct flow_filter *filter = &input->filter;
	int capacity;

	if (options->cpus) {
		filter->cpus = must_alloc(bitmap_zalloc(MAX_NR_CPUS));
		if (perf_session__cpu_bitmap(input->session, options->cpus, filter->cpus))
			return -EINVAL;
	}
	if (!options->times)
		return 0;

	input->needs_times = "--time";
	return perf_time__parse_for_ranges(options->times, input->session, &filter->times,
					   &capacity, &filter->nr_times);
}

int flow_input__open(struct flow_input *input, const struct flow_input_options *options)
{
	struct perf_session *session;

	*input = (struct flow_input){
		.data = {
			.path = options->path,
			.mode = PERF_DATA_MODE_READ,
			.force = symbol_conf.force,
		},
		.opts.set = true,
		.nr_costs = FLOW_FIRST_EVENT,
		.cost_names = { [FLOW_INSNS] = "instructions", [FLOW_TIME] = "time" },
	};
	init_tool(&input->tool);
	session = perf_session__new(&input->data, &input->tool);
	if (IS_ERR(session))
		return PTR_ERR(session);

	input->session = session;
	session->itrace_synth_opts = &input->opts;
	recording__of(session)->itrace.consumer = &input->consumer;
	if (zstd_init(&session->zstd_data, 0) < 0)
		pr_warning("Decompression initialization failed. Reported data may be incomplete.\n");

	flow_functions__init(&input->functions, &session->machines.host);
	input->tasks.functions = &input->functions;
	input->tasks.filter = &input->filter;
	flow_tasks__init(&input->tasks);

	symbol_conf.try_vmlinux_path = !symbol_conf.vmlinux_name;
	return symbol__init(&session->header.env) < 0 ? -EINVAL : read_filters(input, options);
}

static int process_events(struct flow_input *input)
{
	int err = perf_session__process_events(input->session);

	if (session_done()) {
		pr_err("Interrupted.\n");
		return -EINTR;
	}
	if (!err && !input->consumer.trace.engine) {
		pr_err("%s has no trace of branches. Record one with perf flow record.\n",
		       recording__name(input->session));
		return -ENODATA;
	}
	return err;
}

/* Of branch-misses/aux-output/upp only the first part is the name, but not so of cpu/event=1/. */
static void name_event(struct flow_input *input, struct evsel *evsel, int cost)
{
	const char *full = evsel__name(evsel), *rest = full + strcspn(full, "/:");
	char *name = input->cost_names[cost];
	size_t size = sizeof(input->cost_names[cost]) - sizeof("_0");
	bool is_taken = !strcmp(full, "calls");

	if (*rest == '/' && strstarts(full, "cpu"))
		scnprintf(name, size, "%.*s", (int)strcspn(rest + 1, "/"), rest + 1);
	else
		scnprintf(name, size, "%.*s", (int)(rest - full), full);

	for (char *c = name; *c; c++)
		*c = isalnum(*c) && isascii(*c) ? *c : '_';
	for (int i = 0; i < cost; i++)
		is_taken |= !strcmp(name, input->cost_names[i]);
	if (is_taken)
		scnprintf(name + strlen(name), sizeof("_0"), "_%d", cost - FLOW_FIRST_EVENT + 1);
}

static void find_events(struct flow_input *input)
{
	struct evsel *evsel;

	evlist__for_each_entry(input->session->evlist, evsel) {
		if (!evsel->core.attr.aux_output)
			continue;
		if (input->nr_costs == FLOW_MAX_COSTS) {
			pr_warning("Only the first %d events are counted.\n", FLOW_MAX_EVENTS);
			return;
		}
		input->player.events[input->nr_costs - FLOW_FIRST_EVENT] = evsel;
		name_event(input, evsel, input->nr_costs++);
	}
}

static int read_trace(struct itrace_consumer *consumer)
{
	struct flow_input *input = container_of(consumer, struct flow_input, consumer);
	int err;

	if (input->needs_times && !flow_input__has_times(input)) {
		pr_err("%s needs times, but %s.\n", input->needs_times,
		       consumer->trace.why_no_clock);
		return -EINVAL;
	}

	find_events(input);
	input->tasks.has_times = flow_input__has_times(input);
	input->player.session = input->session;
	input->player.trace = &consumer->trace;
	input->player.tasks = &input->tasks;
	err = flow_player__play(&input->player);
	flow_tasks__finish(&input->tasks);
	return err;
}

int flow_input__follow(struct flow_input *input, struct flow_sink *sink)
{
	input->tasks.sink = sink ?: &input->no_sink;
	input->consumer.read = read_trace;
	input->opts.other_events = true;
	return process_events(input);
}

struct edge_sink {
	struct flow_sink	sink;
	struct itrace_edges	*edges;
};

static void count_item(struct flow_sink *sink, struct flow_thread *thread,
		       const struct itrace_item *item, struct itrace_location from,
		       struct itrace_location to)
{
	if (thread->is_selected)
		itrace_edges__add(container_of(sink, struct edge_sink, sink)->edges, item, from,
				  to);
}

int flow_input__count(struct flow_input *input, struct itrace_edges *edges)
{
	struct edge_sink sink = { .sink.item = count_item, .edges = edges };

	/* Only a reader in order knows the time and the command of each branch. */
	if (flow_filter__is_set(&input->filter))
		return flow_input__follow(input, &sink.sink);

	input->consumer.counter = itrace_edges__counter(edges);
	return process_events(input);
}

void flow_input__close(struct flow_input *input)
{
	if (!input->session)
		return;

	flow_tasks__exit(&input->tasks);
	flow_functions__exit(&input->functions);
	bitmap_free(input->filter.cpus);
	free(input->filter.times);
	zstd_fini(&input->session->zstd_data);
	perf_session__delete(input->session);
}
