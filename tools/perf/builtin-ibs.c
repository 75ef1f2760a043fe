// SPDX-License-Identifier: GPL-2.0
/*
 * perf ibs shows where a program's mispredicts, misses and latency are, from one recording
 * of AMD's Instruction Based Sampling. This file has the command lines. The work is done
 * in util/amd-ibs/ and util/op-profile/.
 */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/bitmap.h>
#include <linux/err.h>
#include <linux/string.h>
#include <subcmd/pager.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "perf.h"
#include "ui/browsers/ibs.h"
#include "ui/stdio/progress.h"
#include "ui/ui.h"
#include "util/amd-ibs/event/record-args.h"
#include "util/binaries/spelling.h"
#include "util/op-profile/report.h"
#include "util/annotate.h"
#include "util/debug.h"
#include "util/record.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/time-utils.h"
#include "util/util.h"

#define DEFAULT_WIDTH	120
#define OUTPUT_BUFFER	(64 << 10)

static int ibs_record(int argc, const char **argv)
{
	struct arguments args = {};
	int err = ibs_record_args__make(&args, argc, argv, record_options) ?:
		  arguments__run(&args, cmd_record);

	arguments__exit(&args);
	return err;
}

struct report_options {
	const char *sort, *order, *cpus, *times;
	bool totals, samples, summary, histogram;
	bool csv, json, stdio;
	bool op, fetch;
};

static int choose_view(struct ibs_report *report, const struct report_options *opts)
{
	const struct {
		bool chosen;
		const struct ibs_view *view;
	} views[] = {
		{ opts->totals, &ibs_view_totals },
		{ opts->samples, &ibs_view_samples },
		{ opts->summary, &ibs_view_summary },
		{ opts->histogram, &ibs_view_histogram },
		{ report->function, &ibs_view_annotate },
	};

	report->view = &ibs_view_rows;
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		if (!views[i].chosen)
			continue;
		if (report->view != &ibs_view_rows) {
			pr_err("Choose one of --totals, --samples, --summary, --histogram and --annotate.\n");
			return -EINVAL;
		}
		report->view = views[i].view;
	}

	if (report->view != &ibs_view_rows &&
	    (opts->sort || opts->order || report->percent_limit)) {
		pr_err("--sort, --order and --percent-limit are for the table of rows only.\n");
		return -EINVAL;
	}
	return 0;
}

static int choose_order(struct ibs_report *report, const char *name)
{
	const struct ibs_column *column;

	report->order = name ? ibs_column__find(name) : &ibs_columns[0];
	if (report->order)
		return 0;

	pr_err("There is no column '%s'. The columns are:\n", name);
	for (column = NULL; (column = ibs_columns__next(column, IBS_BOTH));)
		pr_err("  %-17s %s\n", column->name, column->help);
	return -EINVAL;
}

static int apply_options(struct ibs_report *report, const struct report_options *opts)
{
	if (opts->csv && opts->json) {
		pr_err("Choose one of --csv and --json.\n");
		return -EINVAL;
	}
	report->writer.fp = stdout;
	report->writer.format = opts->csv ? TABLE_CSV :
				opts->json ? TABLE_JSON : TABLE_TEXT;

	if (report->width < 0) {
		pr_err("--width takes a number of columns, or 0 for no limit.\n");
		return -EINVAL;
	}
	report->width = report->width ?: INT_MAX;

	if (choose_view(report, opts) || choose_order(report, opts->order) ||
	    ibs_keys__parse(&report->keys, opts->sort ?: "symbol,dso"))
		return -EINVAL;

	report->units = opts->op == opts->fetch ? IBS_BOTH : opts->op ? IBS_OPS : IBS_FETCHES;
	if (report->keys.need_data_address)
		report->units &= IBS_OPS;
	if (!report->units) {
		pr_err("A fetch has no data address to sort by.\n");
		return -EINVAL;
	}

	report->browses = report->view == &ibs_view_rows && !opts->stdio &&
			  report->writer.format == TABLE_TEXT && isatty(STDOUT_FILENO);
	return spelling__keep(report->function) ?: symbol__validate_sym_arguments();
}

static int parse_percent_limit(const struct option *opt, const char *text, int unset)
{
	float *limit = opt->value;
	char *end;

	if (unset) {
		*limit = 0;
		return 0;
	}
	*limit = strtof(text, &end);
	if (end != text && !*end && *limit >= 0 && *limit <= 100)
		return 0;
	pr_err("--percent-limit takes a number from 0 to 100, not '%s'.\n", text);
	return -1;
}

static void stop_reading(int sig __maybe_unused)
{
	session_done = 1;
}

static void set_up_output(struct ibs_report *report)
{
	static char buffer[OUTPUT_BUFFER];
	bool streams = !report->view->print;

	use_browser = report->browses;
	setup_browser(/*fallback_to_pager=*/false);
	report->browses = use_browser == 1;
	if (report->browses)
		return;

	signal(SIGINT, stop_reading);
	if (streams && isatty(STDOUT_FILENO)) {
		setup_pager();
		return;
	}
	if (streams)
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	if (!quiet)
		stdio_progress__init();
}

static int print_report(struct ibs_report *report)
{
	int err = 0;

	if (report->view->print) {
		setup_pager();
		err = report->view->print(report);
	}
	if (report->writer.format != TABLE_TEXT && report->writer.nr_columns)
		table_writer__finish(&report->writer);
	return err;
}

static int run_report(struct ibs_report *report)
{
	int err;

	set_up_output(report);
	err = ibs_report__process(report);
	if (session_done())
		pr_warning("Interrupted: this is only the start of the recording.\n");
	if (!err)
		err = report->browses ? ibs_report__browse(report) : print_report(report);

	if (fflush(stdout) || ferror(stdout)) {
		pr_err("Cannot write the report: %m\n");
		return -EIO;
	}
	return err ?: session_done() ? -EINTR : 0;
}

static int select_samples(struct ibs_report *report, const struct report_options *opts)
{
	int capacity;

	if (opts->cpus) {
		report->cpus = bitmap_zalloc(MAX_NR_CPUS);
		if (!report->cpus)
			return -ENOMEM;
		if (perf_session__cpu_bitmap(report->session, opts->cpus, report->cpus))
			return -EINVAL;
	}
	if (!opts->times)
		return 0;
	return perf_time__parse_for_ranges(opts->times, report->session, &report->times, &capacity,
					   &report->nr_times);
}

static const char *default_input(void)
{
	struct stat st;

	return !fstat(STDIN_FILENO, &st) && S_ISFIFO(st.st_mode) ? "-" : "perf.data";
}

static int report_on_session(struct ibs_report *report, const struct report_options *opts)
{
	struct perf_session *session = report->session;

	if (zstd_init(&session->zstd_data, 0) < 0)
		pr_warning("Decompression initialization failed. Reported data may be incomplete.\n");

	if (report->browses || report->function) {
		annotation_config__init();
		if (symbol__annotation_init() < 0)
			return -EINVAL;
	}
	symbol_conf.try_vmlinux_path = !symbol_conf.vmlinux_name;
	if (symbol__init(&session->header.env) < 0 || select_samples(report, opts))
		return -EINVAL;
	return run_report(report);
}

static int ibs_report(int argc, const char **argv)
{
	struct ibs_report report = { .width = DEFAULT_WIDTH };
	struct perf_data data = { .mode = PERF_DATA_MODE_READ };
	struct report_options opts = {};
	const char * const usage[] = { "perf ibs report [<options>]", NULL };
	const struct option options[] = {
	OPT_STRING('i', "input", &input_name, "file", "input file name"),
	OPT_STRING('s', "sort", &opts.sort, "key[,key...]",
		   "what a row stands for, such as symbol, srcline, data_symbol or thread"),
	OPT_STRING(0, "order", &opts.order, "column",
		   "the column to order the rows by, such as mispredict or latency"),
	OPT_CALLBACK(0, "percent-limit", &report.percent_limit, "percent",
		     "leave out rows with a smaller share", parse_percent_limit),
	OPT_BOOLEAN(0, "totals", &opts.totals, "count the samples of each pseudo event"),
	OPT_BOOLEAN(0, "samples", &opts.samples, "show each sample with all of its fields"),
	OPT_BOOLEAN(0, "summary", &opts.summary, "show only the summary"),
	OPT_BOOLEAN(0, "histogram", &opts.histogram, "show only the latencies by data source"),
	OPT_STRING(0, "annotate", &report.function, "function",
		   "show the source lines and instructions of a function"),
	OPT_BOOLEAN(0, "csv", &opts.csv, "write CSV"),
	OPT_BOOLEAN(0, "json", &opts.json, "write JSON"),
	OPT_BOOLEAN(0, "stdio", &opts.stdio, "write text, even to a terminal"),
	OPT_INTEGER('w', "width", &report.width,
		    "cut names to fit this many columns; 0 never cuts"),
	OPT_BOOLEAN(0, "op", &opts.op, "only consider ops"),
	OPT_BOOLEAN(0, "fetch", &opts.fetch, "only consider instruction fetches"),
	OPT_STRING('C', "cpu", &opts.cpus, "cpu[,cpu...]", "only consider these CPUs"),
	OPT_STRING(0, "time", &opts.times, "start,stop", "only consider this span of time"),
	OPT_STRING('c', "comms", &symbol_conf.comm_list_str, "comm[,comm...]",
		   "only consider these commands"),
	OPT_STRING(0, "pid", &symbol_conf.pid_list_str, "pid[,pid...]",
		   "only consider these processes"),
	OPT_STRING(0, "tid", &symbol_conf.tid_list_str, "tid[,tid...]",
		   "only consider these threads"),
	OPT_STRING('d', "dsos", &symbol_conf.dso_list_str, "dso[,dso...]",
		   "only consider these objects"),
	OPT_STRING('S', "symbols", &symbol_conf.sym_list_str, "symbol[,symbol...]",
		   "only consider these functions"),
	OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
	OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "kallsyms pathname"),
	OPT_CALLBACK(0, "symfs", NULL, "directory",
		     "look for files with symbols under this directory", symbol__config_symfs),
	OPT_BOOLEAN('f', "force", &symbol_conf.force, "don't complain, do it"),
	OPT_BOOLEAN('q', "quiet", &quiet, "show no warnings and no progress"),
	OPT_INCR('v', "verbose", &verbose, "be more verbose"),
	OPT_END()
	};
	int err;

	annotation_options__init();
	if (parse_options(argc, argv, options, usage, 0))
		usage_with_options_msg(usage, options,
				       "Unexpected argument '%s'; name a file with -i.", argv[0]);
	if (quiet)
		perf_quiet_option();

	err = apply_options(&report, &opts) ?: ibs_report__init(&report);
	if (err)
		goto out;

	data.path = input_name && *input_name ? input_name : default_input();
	data.force = symbol_conf.force;
	report.session = perf_session__new(&data, &report.tool);
	if (IS_ERR(report.session)) {
		err = PTR_ERR(report.session);
		report.session = NULL;
		goto out;
	}

	err = report_on_session(&report, &opts);
	zstd_fini(&report.session->zstd_data);
out:
	ibs_report__exit(&report);
	perf_session__delete(report.session);
	bitmap_free(report.cpus);
	free(report.times);
	annotation_options__exit();
	return err ? -1 : 0;
}

int cmd_ibs(int argc, const char **argv)
{
	const char * const subcommands[] = { "record", "report", NULL };
	const char *usage[2] = {};	/* made from the subcommands */
	const struct option options[] = { OPT_END() };

	argc = parse_options_subcommand(argc, argv, options, subcommands, usage,
					PARSE_OPT_STOP_AT_NON_OPTION);

	/* As in perf mem, three letters are enough. */
	if (argc && strlen(argv[0]) > 2 && strstarts("record", argv[0]))
		return ibs_record(argc, argv);
	if (argc && strlen(argv[0]) > 2 && strstarts("report", argv[0]))
		return ibs_report(argc, argv);
	usage_with_options(usage, options);
}
