// SPDX-License-Identifier: GPL-2.0
/*
 * perf flow answers questions about what ran from an Intel PT or CoreSight trace,
 * without making a sample of each branch. This file has the command lines. The work
 * is done in util/auxtrace/ and util/flow/.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <subcmd/pager.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "util/auxtrace/edges.h"
#include "util/debug.h"
#include "util/flow/edge-table.h"
#include "util/flow/input.h"
#include "util/symbol.h"
#include "util/util.h"

static int show_edges(const struct itrace_edges *edges, enum ibs_format format, bool summary)
{
	u64 nr_gaps = itrace_edges__nr_gaps(edges);

	if (summary) {
		edge_table__print_summary(edges, format, stdout);
		return 0;
	}

	if (nr_gaps)
		pr_warning("The counts lack what ran in %" PRIu64 " %s of the trace.\n"
			   "perf script --itrace=e lists the causes.\n",
			   nr_gaps, nr_gaps == 1 ? "gap" : "gaps");
	if (format == IBS_FORMAT_TEXT)
		setup_pager();
	return edge_table__print(edges, format, stdout);
}

static int flow_edges(int argc, const char **argv)
{
	const char * const usage[] = { "perf flow edges [<options>]", NULL };
	bool csv = false, json = false, summary = false;
	const struct option options[] = {
	OPT_STRING('i', "input", &input_name, "file", "input file name"),
	OPT_BOOLEAN(0, "summary", &summary, "print only the totals"),
	OPT_BOOLEAN(0, "csv", &csv, "write CSV"),
	OPT_BOOLEAN(0, "json", &json, "write JSON"),
	OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
	OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "kallsyms pathname"),
	OPT_CALLBACK(0, "symfs", NULL, "directory",
		     "look for files with symbols under this directory", symbol__config_symfs),
	OPT_BOOLEAN('f', "force", &symbol_conf.force, "don't complain, do it"),
	OPT_INCR('v', "verbose", &verbose, "be more verbose"),
	OPT_END()
	};
	struct itrace_edges *edges;
	struct flow_input input;
	int err;

	if (parse_options(argc, argv, options, usage, 0))
		usage_with_options_msg(usage, options,
				       "Unexpected argument '%s'; name a file with -i.", argv[0]);
	if (csv && json)
		usage_with_options_msg(usage, options, "Choose one of --csv and --json.");

	edges = itrace_edges__new();
	if (!edges)
		return -ENOMEM;

	err = flow_input__count(&input, input_name, itrace_edges__counter(edges)) ?:
	      show_edges(edges, csv ? IBS_FORMAT_CSV : json ? IBS_FORMAT_JSON : IBS_FORMAT_TEXT,
			 summary);
	flow_input__close(&input);
	itrace_edges__delete(edges);
	return err ? -1 : 0;
}

int cmd_flow(int argc, const char **argv)
{
	const char * const subcommands[] = { "edges", NULL };
	const char *usage[2] = {};	/* made from the subcommands */
	const struct option options[] = { OPT_END() };

	argc = parse_options_subcommand(argc, argv, options, subcommands, usage,
					PARSE_OPT_STOP_AT_NON_OPTION);
	if (argc && !strcmp(argv[0], "edges"))
		return flow_edges(argc, argv);
	usage_with_options(usage, options);
}
