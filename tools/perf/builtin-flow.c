// SPDX-License-Identifier: GPL-2.0
/*
 * perf flow answers questions about calls and time from an Intel PT or CoreSight trace,
 * without making a sample of each branch. This file has the command lines. The work
 * is done in util/auxtrace/ and util/flow/.
 */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <linux/string.h>
#include <subcmd/pager.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "ui/browsers/flow.h"
#include "ui/stdio/progress.h"
#include "ui/ui.h"
#include "util/auxtrace/edges.h"
#include "util/binaries/spelling.h"
#include "util/debug.h"
#include "util/flow/export/export.h"
#include "util/flow/record/snapshot.h"
#include "util/flow/view/calls.h"
#include "util/flow/view/edges.h"
#include "util/flow/view/graph.h"
#include "util/flow/view/samples.h"
#include "util/output/stream.h"
#include "util/record.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/text/quantity.h"
#include "util/time-utils.h"
#include "util/util.h"

#define DEFAULT_SLOWEST	3

static int add_event(const struct option *opt, const char *events, int unset)
{
	if (!unset)
		arguments__add(opt->value, "%s", events);
	return unset ? -1 : 0;
}

static int record_whole(const struct flow_record_options *opts, int argc, const char **command)
{
	struct arguments args = {};
	int err = flow_record__add_options(&args, opts);

	if (opts->output)
		arguments__add(&args, "--output=%s", opts->output);
	if (opts->pids)
		arguments__add(&args, "--pid=%s", opts->pids);
	arguments__add(&args, "--");
	arguments__add_all(&args, argc, command);
	err = err ?: arguments__run(&args, cmd_record);
	arguments__exit(&args);
	return err;
}

static int flow_record(int argc, const char **argv)
{
	const char * const usage[] = {
		"perf flow record [<options>] [<perf record options>] [--] [<command>]", NULL
	};
	struct flow_record_options opts = {};
	const struct option options[] = {
	OPT_STRING(0, "snapshot-on", &opts.trigger, "function",
		   "keep only the trace that led up to its first call"),
	OPT_BOOLEAN(0, "with-kernel", &opts.with_kernel, "trace the kernel too"),
	OPT_CALLBACK('e', "event", &opts.events, "event",
		     "events to sample into the trace, with PEBS via Intel PT", add_event),
	OPT_STRING('o', "output", &opts.output, "file", "output file name"),
	OPT_STRING('p', "pid", &opts.pids, "pid", "trace these running processes"),
	OPT_END()
	};
	int ret;

	argc = arguments__parse(&opts.passed, argc, argv, options, record_options, usage);
	ret = opts.trigger ? flow_snapshot__record(&opts, argv) : record_whole(&opts, argc, argv);
	arguments__exit(&opts.events);
	arguments__exit(&opts.passed);
	return ret;
}

/* What all commands that read a recording have in common. */
struct view {
	struct flow_input_options	source;
	bool				csv, json;
	struct table_writer		writer;
	struct flow_input		input;
};

static struct view the_view;

static const struct option input_options[] = {
	OPT_STRING('i', "input", &the_view.source.path, "file", "input file name"),
	OPT_STRING(0, "time", &the_view.source.times, "start,stop",
		   "only consider this span of time"),
	OPT_STRING('C', "cpu", &the_view.source.cpus, "cpu[,cpu...]", "only consider these CPUs"),
	OPT_STRING(0, "pid", &symbol_conf.pid_list_str, "pid[,pid...]",
		   "only consider these processes"),
	OPT_STRING(0, "tid", &symbol_conf.tid_list_str, "tid[,tid...]",
		   "only consider these threads"),
	OPT_STRING('c', "comms", &symbol_conf.comm_list_str, "comm[,comm...]",
		   "only consider these commands"),
	OPT_STRING('d', "dsos", &symbol_conf.dso_list_str, "dso[,dso...]",
		   "only consider these objects"),
	OPT_STRING('S', "symbols", &symbol_conf.sym_list_str, "symbol[,symbol...]",
		   "only consider these functions"),
	OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
	OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "kallsyms pathname"),
	OPT_CALLBACK(0, "symfs", NULL, "directory",
		     "look for files with symbols under this directory", symbol__config_symfs),
	OPT_BOOLEAN(0, "demangle", &symbol_conf.demangle, "demangle names, which is the default"),
	OPT_BOOLEAN('f', "force", &symbol_conf.force, "don't complain, do it"),
	OPT_BOOLEAN('q', "quiet", &quiet, "show no warnings and no progress"),
	OPT_INCR('v', "verbose", &verbose, "be more verbose"),
	OPT_END()
};

static const struct option table_options[] = {
	OPT_BOOLEAN(0, "csv", &the_view.csv, "write CSV"),
	OPT_BOOLEAN(0, "json", &the_view.json, "write JSON"),
	OPT_PARENT(input_options)
};

/* Leaves @nr_wanted arguments in @argv. */
static void parse_view(struct view *view, int argc, const char **argv, const struct option *options,
		       const char * const *usage, int nr_wanted)
{
	argc = parse_options(argc, argv, options, usage, 0);
	if (argc > nr_wanted)
		usage_with_options_msg(usage, options,
				       "Unexpected argument '%s'; name a file with -i.",
				       argv[nr_wanted]);
	if (argc < nr_wanted)
		usage_with_options_msg(usage, options, "Name a function.");
	if (view->csv && view->json)
		usage_with_options_msg(usage, options, "Choose one of --csv and --json.");

	view->writer.fp = stdout;
	view->writer.format = view->csv ? TABLE_CSV : view->json ? TABLE_JSON : TABLE_TEXT;
	if (quiet)
		perf_quiet_option();
}

static bool is_text(const struct view *view)
{
	return view->writer.format == TABLE_TEXT;
}

static int open_view(struct view *view)
{
	if (!quiet)
		stdio_progress__init();
	return symbol__validate_sym_arguments() ?: flow_input__open(&view->input, &view->source);
}

static int close_view(struct view *view, int err)
{
	int write_error = output_stream__flush(stdout);

	if (write_error && !err)
		pr_err("Cannot write the output: %s\n", strerror(abs(write_error)));
	flow_input__close(&view->input);
	return err || write_error ? -1 : 0;
}

/* Text starts with the summary. Any other format has no room for it. */
static void start_output(struct view *view, const struct flow_summary *summary)
{
	if (!is_text(view)) {
		flow_summary__warn(summary, /*wants_times=*/true);
		return;
	}
	setup_pager();
	flow_summary__fprintf(summary, "# ", stdout);
	putchar('\n');
}

struct report_options {
	const char	*order;
	bool		stdio, graph, summary;
};

static void show_report(struct view *view, const struct report_options *opts,
			struct flow_report *report, struct flow_graph *graph, bool browses)
{
	if (browses) {
		use_browser = 1;
		setup_browser(/*fallback_to_pager=*/false);
	}

	if (browses && use_browser == 1) {
		flow_report__browse(report, graph);
	} else if (opts->summary && is_text(view)) {
		flow_summary__fprintf(&report->summary, "", stdout);
	} else if (opts->summary) {
		flow_summary__write(&report->summary, &view->writer);
	} else {
		start_output(view, &report->summary);
		if (opts->graph)
			flow_graph__print(graph, &view->writer);
		else
			flow_report__print(report, &view->writer);
	}
}

static int flow_report(int argc, const char **argv)
{
	const char * const usage[] = { "perf flow report [<options>]", NULL };
	struct report_options opts = {};
	struct flow_report report = {};
	struct view *view = &the_view;
	const struct option options[] = {
	OPT_STRING(0, "order", &opts.order, "column",
		   "the column to order the rows by, such as calls or total_time"),
	OPT_BOOLEAN('g', "graph", &opts.graph, "show the callers and callees of each function"),
	OPT_BOOLEAN(0, "summary", &opts.summary, "show only the summary"),
	OPT_BOOLEAN(0, "stdio", &opts.stdio, "write text, even to a terminal"),
	OPT_PARENT(table_options)
	};
	struct flow_graph graph;
	struct flow_arcs arcs;
	bool browses;
	int err;

	parse_view(view, argc, argv, options, usage, 0);
	browses = is_text(view) && !opts.stdio && !opts.graph && !opts.summary &&
		  isatty(STDOUT_FILENO);

	flow_arcs__init(&arcs, /*by_site=*/false);
	err = open_view(view) ?:
	      flow_input__follow(&view->input, browses || opts.graph ? &arcs.sink : NULL) ?:
	      flow_report__init(&report, &view->input, opts.order);
	if (!err) {
		flow_graph__init(&graph, &report, &arcs);
		show_report(view, &opts, &report, &graph, browses);
		flow_graph__exit(&graph);
	}
	flow_report__exit(&report);
	flow_arcs__exit(&arcs);
	return close_view(view, err);
}

static int read_calls(struct view *view, struct flow_calls *calls)
{
	return spelling__keep(calls->name) ?: open_view(view) ?:
	       flow_input__follow(&view->input, &calls->sink) ?: flow_calls__finish(calls);
}

static int flow_calls(int argc, const char **argv)
{
	const char * const usage[] = { "perf flow calls [<options>] <function>", NULL };
	unsigned int nr_slowest = DEFAULT_SLOWEST;
	struct view *view = &the_view;
	bool stdio;
	const struct option options[] = {
	OPT_UINTEGER('n', "slowest", &nr_slowest, "explain this many of the slowest calls"),
	OPT_BOOLEAN(0, "stdio", &stdio, "write text, which is the default"),
	OPT_PARENT(table_options)
	};
	struct flow_summary summary;
	struct flow_calls calls;
	int err;

	parse_view(view, argc, argv, options, usage, 1);
	flow_calls__init(&calls, &view->input, argv[0], nr_slowest);
	err = read_calls(view, &calls);
	if (!err || (err == -ENODATA && view->input.consumer.trace.engine))
		summary = flow_summary__of(&view->input);
	if (!err) {
		start_output(view, &summary);
		flow_calls__print(&calls, &view->writer);
	} else if (err == -ENODATA && view->input.consumer.trace.engine) {
		flow_summary__warn(&summary, /*wants_times=*/false);
	}
	flow_calls__exit(&calls);
	return close_view(view, err);
}

static int flow_samples(int argc, const char **argv)
{
	const char * const usage[] = { "perf flow samples [<options>]", NULL };
	struct flow_samples samples;
	struct view *view = &the_view;
	u64 shown = 0;
	const struct option options[] = {
	OPT_U64(0, "show", &shown, "show what led to the sample of this number"),
	OPT_PARENT(table_options)
	};
	int err;

	parse_view(view, argc, argv, options, usage, 0);
	flow_samples__init(&samples, &view->input, shown, &view->writer);
	err = open_view(view);
	if (!err && is_text(view))
		setup_pager();
	err = err ?: flow_input__follow(&view->input, &samples.sink) ?:
	      flow_samples__finish(&samples);
	return close_view(view, err);
}

static void show_edges(struct view *view, const struct itrace_edges *edges, bool only_summary)
{
	if (only_summary) {
		flow_edges__print_summary(edges, &view->input.functions, &view->writer);
		return;
	}

	flow_summary__warn(&(struct flow_summary){
		.input = &view->input, .nr_gaps = itrace_edges__nr_gaps(edges),
	}, /*wants_times=*/false);
	if (is_text(view))
		setup_pager();
	flow_edges__print(edges, &view->input.functions, &view->writer);
}

static int flow_edges(int argc, const char **argv)
{
	const char * const usage[] = { "perf flow edges [<options>]", NULL };
	struct itrace_edges *edges = must_alloc(itrace_edges__new());
	struct view *view = &the_view;
	bool summary = false;
	const struct option options[] = {
	OPT_BOOLEAN(0, "summary", &summary, "print only the totals"),
	OPT_PARENT(table_options)
	};
	int err;

	parse_view(view, argc, argv, options, usage, 0);
	err = open_view(view) ?: flow_input__count(&view->input, edges);
	if (!err)
		show_edges(view, edges, summary);
	err = close_view(view, err);
	itrace_edges__delete(edges);
	return err;
}

static const struct format {
	const char	*name;
	int		(*write)(const struct flow_export *export);	/* NULL if not built */
	const char	*library;
	bool		is_binary, has_weight, has_duration;
	bool		is_for_linker;	/* and so has its names */
} formats[] = {
	{ "perfetto", flow_export__perfetto, "libprotobuf-c", .is_binary = true,
	  .has_duration = true },
	{ "pprof", flow_export__pprof, "libprotobuf-c", .is_binary = true, .has_weight = true },
	{ "folded", flow_export__folded, .has_weight = true },
	{ "callgrind", flow_export__callgrind, .is_binary = false },
	{ "lcov", flow_export__lcov, "libdw", .is_for_linker = true },
	{ "bolt", flow_export__bolt, .is_for_linker = true },
	{ "llvm", flow_export__llvm, "libdw", .is_for_linker = true },
};

struct export_options {
	const char	*format, *output, *min_duration, *call;
	u64		nth;
};

static const struct format *choose_format(const struct export_options *opts,
					  struct flow_export *export)
{
	const struct format *format = formats;

	while (format < formats + ARRAY_SIZE(formats) &&
	       strcasecmp(format->name, opts->format ?: "") != 0)
		format++;

	if (format == formats + ARRAY_SIZE(formats))
		pr_err("--format takes one of perfetto, pprof, folded, callgrind, lcov, bolt and llvm.\n");
	else if (!format->write)
		pr_err("This perf was built without %s, and so cannot write %s.\n", format->library,
		       format->name);
	else if (export->weight && !format->has_weight)
		pr_err("--weight is for pprof and folded only.\n");
	else if (opts->min_duration && !format->has_duration)
		pr_err("--min-duration is for perfetto only.\n");
	else if (opts->min_duration &&
		 !quantity__parse_time(opts->min_duration, &export->min_duration))
		pr_err("--min-duration takes a time with its unit, such as 10us, and not '%s'.\n",
		       opts->min_duration);
	else if (opts->nth && !opts->call)
		pr_err("--nth chooses among the calls of the function that --call names.\n");
	else if (!opts->output && format->is_binary && isatty(STDOUT_FILENO))
		pr_err("%s is no text. Name a file for it with -o.\n", format->name);
	else
		return format;
	return NULL;
}

/* Reads the recording a first time, to find the thread and the times of one call. */
static int find_call(struct view *view, const struct export_options *opts, struct flow_call *call)
{
	struct flow_calls calls;
	int err;

	flow_calls__init(&calls, &view->input, opts->call, 1);
	err = read_calls(view, &calls);
	if (!err &&
	    (perf_data__is_pipe(&view->input.data) || !flow_input__has_times(&view->input))) {
		pr_err("--call needs a trace with times, and a file that can be read twice.\n");
		err = -EINVAL;
	} else if (!err && opts->nth > calls.all.nr) {
		pr_err("There are only %zu calls of %s.\n", calls.all.nr, opts->call);
		err = -EINVAL;
	} else if (!err) {
		*call = opts->nth || !calls.slowest.nr ? calls.all.items[(opts->nth ?: 1) - 1] :
							 calls.slowest.items->call;
	}
	flow_calls__exit(&calls);
	flow_input__close(&view->input);
	view->input.session = NULL;
	return err;
}

static int open_export(struct view *view, const struct export_options *opts)
{
	struct flow_filter *filter = &view->input.filter;
	struct flow_call call = {};
	int err = opts->call ? find_call(view, opts, &call) : 0;

	err = err ?: open_view(view);
	if (err || !opts->call)
		return err;

	filter->times = must_alloc(realloc(filter->times, sizeof(*filter->times)));
	*filter->times = (struct perf_time_interval){ call.start, call.start + call.duration };
	filter->nr_times = 1;
	filter->tid = call.tid;
	return 0;
}

static int flow_export(int argc, const char **argv)
{
	const char * const usage[] = { "perf flow export --format <format> [<options>]", NULL };
	struct export_options opts = {};
	struct view *view = &the_view;
	struct flow_export export = { .input = &view->input, .fp = stdout };
	const struct option options[] = {
	OPT_STRING('F', "format", &opts.format, "format",
		   "perfetto, pprof, folded, callgrind, lcov, bolt or llvm"),
	OPT_STRING('o', "output", &opts.output, "file", "write this file, and not standard output"),
	OPT_STRING(0, "weight", &export.weight, "cost",
		   "what a flame graph shows: instructions, time, calls or an event"),
	OPT_STRING(0, "min-duration", &opts.min_duration, "time",
		   "leave shorter calls out of a timeline"),
	OPT_STRING(0, "call", &opts.call, "function", "only consider its slowest call"),
	OPT_U64(0, "nth", &opts.nth, "or its call of this number"),
	OPT_PARENT(input_options)
	};
	const struct format *format;
	int err;

	parse_view(view, argc, argv, options, usage, 0);
	format = choose_format(&opts, &export);
	if (!format)
		return -1;

	symbol_conf.demangle &= !format->is_for_linker;
	err = open_export(view, &opts);
	if (!err && opts.output && strcmp(opts.output, "-") != 0) {
		export.fp = output_stream__open(opts.output, 0);
		err = export.fp ? output_stream__close(export.fp, format->write(&export)) : -EIO;
	} else if (!err) {
		err = format->write(&export);
	}
	return close_view(view, err);
}

int cmd_flow(int argc, const char **argv)
{
	static int (* const commands[])(int argc, const char **argv) = {
		flow_record, flow_report, flow_calls, flow_samples, flow_edges, flow_export,
	};
	const char * const names[] = {
		"record", "report", "calls", "samples", "edges", "export", NULL
	};
	const char *usage[2] = {};	/* made from the names */
	const struct option options[] = { OPT_END() };

	argc = parse_options_subcommand(argc, argv, options, names, usage,
					PARSE_OPT_STOP_AT_NON_OPTION);

	/* As in perf mem, three letters are enough. */
	for (size_t i = 0; argc && strlen(argv[0]) > 2 && i < ARRAY_SIZE(commands); i++) {
		if (strstarts(names[i], argv[0]))
			return commands[i](argc, argv);
	}
	usage_with_options(usage, options);
}
