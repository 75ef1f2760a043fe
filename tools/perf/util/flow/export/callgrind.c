// SPDX-License-Identifier: GPL-2.0
/*
 * Writes callgrind's format. The instructions are counted for each address and line.
 * The time and the events are known only for a whole function, and go to its first line.
 */
#include <inttypes.h>

#include "util/alloc/ptr-hashmap.h"
#include "util/binaries/functions.h"
#include "util/binaries/line-table.h"
#include "util/dso.h"
#include "util/flow/arcs.h"
#include "util/flow/summary.h"
#include "util/map.h"
#include "util/text/escape.h"
#include "binaries.h"
#include "export.h"

#define NO_NAME	"???"

struct source {
	struct line_table	lines;
	u64			bias;
};

struct position {
	u64		addr;
	const char	*file;
	u32		line;
};

struct callgrind {
	struct flow_arcs		arcs;
	struct flow_binaries		binaries;
	struct flow_input		*input;
	FILE				*fp;
	struct hashmap			*sources;	/* by dso */
	/* What the lines that follow are for */
	const struct flow_function	*function;
	const char			*file;
};

static void count_item(struct flow_sink *sink, struct flow_thread *thread,
		       const struct itrace_item *item, struct itrace_location from,
		       struct itrace_location to)
{
	struct callgrind *callgrind = container_of(sink, struct callgrind, arcs.sink);

	if (thread->is_selected)
		itrace_edges__add(callgrind->binaries.edges, item, from, to);
}

static const void *key_of(const struct map *map)
{
	struct dso *dso = map__dso(map);

	return RC_CHK_ACCESS(dso);
}

static struct position position_of(const struct callgrind *callgrind,
				   const struct flow_function *function, u64 offset)
{
	const void *key = function->map ? key_of(function->map) : NULL;
	const struct line_row *row;
	struct source *source;

	if (!hashmap__find(callgrind->sources, key, &source))
		return (struct position){ .file = NO_NAME };

	row = line_table__find(&source->lines, offset + source->bias);
	return (struct position){ offset + source->bias, row ? row->file : NO_NAME,
				  row ? row->line : 0 };
}

static struct position start_of(const struct callgrind *callgrind,
				const struct flow_function *function)
{
	return position_of(callgrind, function, function->start);
}

static void write_name(const struct callgrind *callgrind, const char *key, const char *name)
{
	fprintf(callgrind->fp, "%s=", key);
	escape__text(callgrind->fp, *name ? name : NO_NAME);
	fputc('\n', callgrind->fp);
}

/* Says that what follows is for @function, and for a line of @file. */
static void move_to(struct callgrind *callgrind, const struct flow_function *function,
		    const char *file)
{
	const char *own_file;

	if (function == callgrind->function && file == callgrind->file)
		return;

	own_file = start_of(callgrind, function).file;
	if (function != callgrind->function) {
		fputc('\n', callgrind->fp);
		write_name(callgrind, "ob", flow_function__path(function));
		write_name(callgrind, "fl", own_file);
		write_name(callgrind, "fn", function->name);
		callgrind->function = function;
		callgrind->file = own_file;
	}
	if (file != callgrind->file)
		write_name(callgrind, file == own_file ? "fe" : "fi", file);
	callgrind->file = file;
}

static void write_costs(const struct callgrind *callgrind, const struct flow_costs *costs)
{
	for (int cost = 0; cost < FLOW_MAX_COSTS; cost++) {
		if (flow_input__has_cost(callgrind->input, cost))
			fprintf(callgrind->fp, " %" PRIu64, costs->of[cost]);
	}
	fputc('\n', callgrind->fp);
}

static void write_stretch(struct callgrind *callgrind, const struct flow_stretch *stretch)
{
	const struct itrace_block *block = stretch->block;

	for (unsigned int i = 0, at = 0; i < stretch->nr_insns;
	     at += itrace_block__lengths(block)[i++]) {
		struct itrace_location location = { block->region, block->offset + at };
		const struct flow_function *function =
			flow_functions__find(&callgrind->input->functions, location).function;
		struct position position = position_of(callgrind, function, stretch->offset + at);

		if (!flow_function__is_selected(function))
			continue;

		move_to(callgrind, function, position.file);
		fprintf(callgrind->fp, "%#" PRIx64 " %u %" PRIu64 "\n", position.addr,
			position.line, stretch->count);
	}
}

static void write_function(struct callgrind *callgrind, const struct flow_function *function)
{
	struct position start = start_of(callgrind, function);
	struct flow_costs costs = function->sums.own;

	costs.of[FLOW_INSNS] = 0;
	if (flow_costs__are_zero(&costs) || !flow_function__is_selected(function))
		return;

	move_to(callgrind, function, start.file);
	fprintf(callgrind->fp, "%#" PRIx64 " %u", start.addr, start.line);
	write_costs(callgrind, &costs);
}

static void write_arc(struct callgrind *callgrind, const struct flow_arc *arc)
{
	const struct flow_function *caller = arc->caller, *callee = arc->callee;
	struct position site = start_of(callgrind, caller), target = start_of(callgrind, callee);

	if ((!arc->nr_calls && flow_costs__are_zero(&arc->total)) ||
	    !flow_function__is_selected(caller))
		return;

	/* No call of the caller's has led to an interrupt, or to ld.so's target. */
	if (caller->map && callee->kind != FLOW_INTERRUPT &&
	    map__function_at(caller->map, callgrind->input->functions.machine, arc->site).start ==
		    caller->start)
		site = position_of(callgrind, caller, arc->site);

	move_to(callgrind, caller, site.file);
	write_name(callgrind, "cob", flow_function__path(callee));
	write_name(callgrind, "cfi", target.file);
	write_name(callgrind, "cfn", callee->name);
	/* The readers take the costs after a count of 0 for the caller's own. */
	fprintf(callgrind->fp, "calls=%" PRIu64 " %#" PRIx64 " %u\n%#" PRIx64 " %u",
		arc->nr_calls ?: 1, target.addr, target.line, site.addr, site.line);
	write_costs(callgrind, &arc->total);
}

static void write_header(const struct callgrind *callgrind)
{
	struct flow_summary summary = flow_summary__of(callgrind->input);

	flow_summary__warn(&summary, /*wants_times=*/false);
	fputs("# callgrind format\nversion: 1\ncreator: perf flow\n", callgrind->fp);
	fputs("positions: instr line\nevents: Ir", callgrind->fp);
	for (int cost = FLOW_TIME; cost < FLOW_MAX_COSTS; cost++) {
		if (flow_input__has_cost(callgrind->input, cost))
			fprintf(callgrind->fp, " %s",
				cost == FLOW_TIME ? "ns" : callgrind->input->cost_names[cost]);
	}
	fputs("\nsummary:", callgrind->fp);
	write_costs(callgrind, &summary.costs);
}

static void write_profile(struct callgrind *callgrind)
{
	struct source *sources =
		must_alloc(calloc(callgrind->binaries.all.nr + 1, sizeof(*sources)));
	struct flow_function * const *function;
	const struct flow_stretch *stretch;
	struct flow_arc * const *arc;

	write_header(callgrind);
	for (size_t i = 0; i < callgrind->binaries.all.nr; i++) {
		const struct flow_binary *binary = callgrind->binaries.all.items[i];
		const void *key = key_of(binary->map);

		sources[i].bias = flow_binary__bias(binary);
		line_table__read(&sources[i].lines, map__dso(binary->map));
		line_table__close_file(&sources[i].lines);
		hashmap__add(callgrind->sources, key, &sources[i]);
		array__for_each(&binary->stretches, stretch)
			write_stretch(callgrind, stretch);
	}
	array__for_each(&callgrind->input->functions.all, function)
		write_function(callgrind, *function);
	array__for_each(&callgrind->arcs.all, arc)
		write_arc(callgrind, *arc);

	for (size_t i = 0; i < callgrind->binaries.all.nr; i++)
		line_table__exit(&sources[i].lines);
	free(sources);
}

int flow_export__callgrind(const struct flow_export *export)
{
	struct callgrind callgrind = {
		.input = export->input, .fp = export->fp, .sources = must_alloc(ptr_hashmap__new()),
	};
	int err;

	flow_binaries__init(&callgrind.binaries, export->input);
	flow_arcs__init(&callgrind.arcs, /*by_site=*/true);
	callgrind.arcs.sink.item = count_item;
	err = flow_input__follow(export->input, &callgrind.arcs.sink);
	if (!err) {
		flow_binaries__collect(&callgrind.binaries);
		write_profile(&callgrind);
	}
	hashmap__free(callgrind.sources);
	flow_arcs__exit(&callgrind.arcs);
	flow_binaries__exit(&callgrind.binaries);
	return err;
}
