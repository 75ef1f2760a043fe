// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/event.h"
#include "util/text/escape.h"
#include "util/text/quantity.h"
#include "samples.h"

#define NR_BRANCHES	32

struct branch {
	struct itrace_location	from, to;
	const char		*kind;
};

/* A thread's last branches. */
struct history {
	struct branch	ring[NR_BRANCHES];
	u64		nr;
};

static void add_branch(struct flow_thread *thread, struct branch branch)
{
	struct history *history = thread->data ?: must_alloc(zalloc(sizeof(*history)));

	thread->data = history;
	history->ring[history->nr++ % NR_BRANCHES] = branch;
}

static const char *kind_of(const struct itrace_block *block)
{
	static const char * const kinds[] = {
		[FLOW_BY_JUMP] = "jump", [FLOW_BY_INDIRECT_JUMP] = "jump", [FLOW_BY_CALL] = "call",
		[FLOW_BY_RETURN] = "return", [FLOW_BY_TRAP] = "syscall",
		[FLOW_BY_TRAP_RETURN] = "return",
	};

	return block->end == ITRACE_END_CONDITIONAL ? "branch" : kinds[flow_transfer__of(block)];
}

static void take_item(struct flow_sink *sink __maybe_unused, struct flow_thread *thread,
		      const struct itrace_item *item, struct itrace_location from,
		      struct itrace_location to)
{
	const struct itrace_run *run = itrace_item__pointer(item);
	enum itrace_item_type type = itrace_item__type(item);

	if (type == ITRACE_ITEM_GAP)
		add_branch(thread, (struct branch){ .from = from, .kind = "gap" });
	if (type == ITRACE_ITEM_BRANCH && itrace_item__detail(item) & PERF_IP_FLAG_ASYNC)
		add_branch(thread, (struct branch){ from, to, "interrupt" });

	for (unsigned int i = 0; type == ITRACE_ITEM_RUN && i < run->nr_blocks; i++) {
		const struct itrace_block *block = run->blocks[i];
		struct branch branch = {
			{ block->region, block->offset + itrace_block__last(block) }, to,
			kind_of(block)
		};

		if (i + 1 < run->nr_blocks)
			branch.to = (struct itrace_location){ block->region,
							      run->blocks[i + 1]->offset };
		if (run->taken >> i & 1)
			add_branch(thread, branch);
	}
}

static void print_location(struct flow_samples *samples, struct itrace_location location)
{
	const struct flow_function *function =
		flow_functions__find(&samples->input->functions, location).function;
	struct table_writer *writer = samples->writer;
	u64 offset = 0;

	if (function)
		offset = itrace_region__dso_offset(location.region, location.offset) -
			 function->start;

	if (writer->format != TABLE_TEXT) {
		table_writer__string(writer, function ? function->name : NULL);
		table_writer__optional(writer, function, offset);
	} else if (function) {
		escape__text(writer->fp, function->name);
		fprintf(writer->fp, "+%#" PRIx64, offset);
	} else {
		fputs("[untraced]", writer->fp);
	}
}

static void print_frame(struct flow_samples *samples, const struct flow_thread *thread,
			const struct flow_frame *frame)
{
	struct table_writer *writer = samples->writer;
	bool has_age = flow_input__has_times(samples->input) && !(frame->flags & FLOW_FRAME_MIDWAY);

	if (writer->format == TABLE_TEXT) {
		fprintf(writer->fp, " %10s  ",
			has_age ? quantity__time(thread->time - frame->start_time).text : "");
		escape__text(writer->fp, frame->function->name);
		fputc('\n', writer->fp);
		return;
	}

	table_writer__string(writer, "frame");
	table_writer__optional(writer, has_age, frame->start_time);
	table_writer__absent(writer);
	table_writer__absent(writer);
	table_writer__string(writer, frame->function->name);
	table_writer__absent(writer);
}

static void print_branch(struct flow_samples *samples, const struct branch *branch)
{
	struct table_writer *writer = samples->writer;
	bool is_text = writer->format == TABLE_TEXT;

	if (is_text) {
		fprintf(writer->fp, " %10s  ", branch->kind);
	} else {
		table_writer__string(writer, branch->kind);
		table_writer__absent(writer);
	}
	print_location(samples, branch->from);
	fputs(is_text ? " => " : "", writer->fp);
	print_location(samples, branch->to);
	fputs(is_text ? "\n" : "", writer->fp);
}

static void print_history(struct flow_samples *samples, const struct flow_thread *thread)
{
	static const char * const columns[] = {
		"kind", "start_ns", "from_symbol", "from_offset", "to_symbol", "to_offset", NULL
	};
	const struct history *history = thread->data;
	struct table_writer *writer = samples->writer;
	u64 nr = history ? history->nr : 0;

	if (writer->format == TABLE_TEXT)
		fputs("\nThe calls that it was in, and how long before it each began:\n",
		      writer->fp);
	else
		table_writer__columns(writer, columns);
	for (const struct flow_frame *frame = thread->frames + 1; frame <= thread->top; frame++)
		print_frame(samples, thread, frame);

	if (writer->format == TABLE_TEXT)
		fputs("\nThe taken branches that led to it, the latest last:\n", writer->fp);
	for (u64 i = nr - min_t(u64, nr, NR_BRANCHES); i < nr; i++)
		print_branch(samples, &history->ring[i % NR_BRANCHES]);
}

static void print_sample(struct flow_samples *samples, const struct flow_thread *thread,
			 const char *event, const struct itrace_sample *sample)
{
	static const char * const columns[] = {
		"number", "tid", "time_ns", "event", "period", "ip", "symbol", NULL
	};
	bool has_times = flow_input__has_times(samples->input);
	struct table_writer *writer = samples->writer;

	if (writer->format == TABLE_TEXT) {
		fprintf(writer->fp, "%8" PRIu64 " %7d %s %s %" PRIx64 " ", samples->nr, thread->tid,
			has_times ? quantity__timestamp(thread->time).text : "-", event,
			sample->ip);
		escape__text(writer->fp, thread->top->function->name);
		fputc('\n', writer->fp);
	} else if (!samples->shown) {
		if (!writer->nr_columns)
			table_writer__columns(writer, columns);
		table_writer__integer(writer, samples->nr);
		table_writer__optional(writer, thread->tid != -1, thread->tid);
		table_writer__optional(writer, has_times, thread->time);
		table_writer__string(writer, event);
		table_writer__integer(writer, sample->period);
		table_writer__address(writer, sample->ip);
		table_writer__string(writer, thread->top->function->name);
	}
}

static void take_sample(struct flow_sink *sink, struct flow_thread *thread, enum flow_cost event,
			const struct itrace_sample *sample)
{
	struct flow_samples *samples = container_of(sink, struct flow_samples, sink);

	if (!flow_function__is_selected(thread->top->function))
		return;
	if (++samples->nr != samples->shown && samples->shown)
		return;

	print_sample(samples, thread, samples->input->cost_names[event], sample);
	if (samples->shown)
		print_history(samples, thread);
}

static void end(struct flow_sink *sink __maybe_unused, struct flow_thread *thread)
{
	zfree(&thread->data);
}

void flow_samples__init(struct flow_samples *samples, struct flow_input *input, u64 shown,
			struct table_writer *writer)
{
	*samples = (struct flow_samples){
		.sink = { .sample = take_sample, .item = shown ? take_item : NULL, .end = end },
		.input = input,
		.writer = writer,
		.shown = shown,
	};
}

int flow_samples__finish(struct flow_samples *samples)
{
	if (samples->nr && samples->nr >= samples->shown) {
		if (samples->writer->format != TABLE_TEXT)
			table_writer__finish(samples->writer);
		return 0;
	}

	if (samples->input->nr_costs == FLOW_FIRST_EVENT)
		pr_err("The trace has no samples. perf flow record -e adds them, with PEBS via Intel PT.\n");
	else
		pr_err("There are only %" PRIu64 " such samples in the trace.\n", samples->nr);
	return -ENODATA;
}
