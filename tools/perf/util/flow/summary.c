// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "util/auxtrace/timeline.h"
#include "util/debug.h"
#include "util/hashmap.h"
#include "util/map.h"
#include "util/text/escape.h"
#include "util/text/quantity.h"
#include "summary.h"

#define MAX_NAMED	10

struct flow_summary flow_summary__of(const struct flow_input *input)
{
	struct flow_summary summary = { .input = input };
	const struct flow_player *player = &input->player;
	struct flow_task * const *task;

	array__for_each(&input->tasks.all, task) {
		const struct flow_thread *thread = &(*task)->stack.thread;

		flow_costs__add(&summary.costs, &thread->costs);
		summary.nr_threads += !!thread->costs.of[FLOW_INSNS];
		summary.nr_gaps += thread->nr_gaps;
	}
	if (player->nr_time_steps)
		summary.time_step = DIV_ROUND_UP(player->running_time, player->nr_time_steps);
	return summary;
}

/* It is rounded down, so that 100.00 means all. */
static double decoded_percent(const struct itrace_trace *trace)
{
	return trace->nr_bytes ? floor(1e4 * trace->nr_decoded_bytes / trace->nr_bytes) / 100 : 0;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char * const *)left, *(const char * const *)right);
}

static void print_missing(const struct flow_summary *summary, const char *prefix, FILE *fp)
{
	const struct hashmap *files = summary->input->consumer.trace.timeline->files.files;
	DECLARE_ARRAY(const char *, names) = {};
	struct hashmap_entry *entry;
	bool has_jit = false;
	size_t bucket;

	hashmap__for_each_entry(files, entry, bucket) {
		const struct itrace_file *file = entry->pvalue;

		if (itrace_file__state(file) != ITRACE_FILE_MISSING)
			continue;
		if (is_anon_memory(file->key.name))
			has_jit = true;
		else
			*array__add(&names) = *file->key.name ? file->key.name : "the kernel";
	}

	array__sort(&names, compare_names);
	for (size_t i = 0, nr = 0; i < names.nr && nr < MAX_NAMED; i++) {
		if (i && !strcmp(names.items[i - 1], names.items[i]))
			continue;
		fprintf(fp, "%sMissing binary: ", prefix);
		escape__text(fp, names.items[i]);
		fputs(++nr == MAX_NAMED && i + 1 < names.nr ? ", and more\n" : "\n", fp);
	}
	if (has_jit)
		fprintf(fp, "%sGenerated code has run. perf inject --jit adds it from a jitdump.\n",
			prefix);
	free(names.items);
}

static void print_decoded(const struct flow_summary *summary, const char *prefix, FILE *fp)
{
	const struct itrace_trace *trace = &summary->input->consumer.trace;

	fprintf(fp, "%sDecoded %.2f%% of %" PRIu64 " bytes of trace, with ", prefix,
		decoded_percent(trace), trace->nr_bytes);
	if (summary->nr_gaps)
		fprintf(fp, "%" PRIu64 " %s. What ran there is not counted.\n", summary->nr_gaps,
			summary->nr_gaps == 1 ? "gap" : "gaps");
	else
		fputs("no gaps.\n", fp);
	print_missing(summary, prefix, fp);
}

static void print_clock(const struct flow_summary *summary, const char *prefix, FILE *fp)
{
	if (!flow_input__has_times(summary->input))
		fprintf(fp, "%sThere are no times, because %s.\n", prefix,
			summary->input->consumer.trace.why_no_clock);
	else if (summary->time_step)
		fprintf(fp,
			"%sTimes are as coarse as the trace's clock, which moves every %s on average.\n",
			prefix, quantity__time(summary->time_step).text);
	else
		fprintf(fp,
			"%sTimes are coarse: the trace's clock does not move while code runs.\n",
			prefix);
}

void flow_summary__fprintf(const struct flow_summary *summary, const char *prefix, FILE *fp)
{
	fprintf(fp, "%s%" PRIu64 " instructions in %" PRIu64 " %s", prefix,
		summary->costs.of[FLOW_INSNS], summary->nr_threads,
		summary->nr_threads == 1 ? "thread" : "threads");
	if (flow_input__has_times(summary->input))
		fprintf(fp, ", and %s%s", quantity__time(summary->costs.of[FLOW_TIME]).text,
			summary->nr_threads == 1 ? "" : " summed over them");
	fputs(".\n", fp);
	print_decoded(summary, prefix, fp);
	print_clock(summary, prefix, fp);
}

void flow_summary__write(const struct flow_summary *summary, struct table_writer *writer)
{
	static const char * const columns[] = {
		"instructions", "threads", "gaps", "decoded_percent", "time_ns", "time_step_ns",
		NULL
	};

	table_writer__columns(writer, columns);
	table_writer__integer(writer, summary->costs.of[FLOW_INSNS]);
	table_writer__integer(writer, summary->nr_threads);
	table_writer__integer(writer, summary->nr_gaps);
	table_writer__real(writer, decoded_percent(&summary->input->consumer.trace));
	table_writer__optional(writer, flow_input__has_times(summary->input),
			       summary->costs.of[FLOW_TIME]);
	table_writer__optional(writer, summary->time_step, summary->time_step);
	table_writer__finish(writer);
}

void flow_summary__warn(const struct flow_summary *summary, bool wants_times)
{
	if (quiet)
		return;

	if (summary->nr_gaps)
		print_decoded(summary, "", stderr);
	if (wants_times && !flow_input__has_times(summary->input))
		print_clock(summary, "", stderr);
}
