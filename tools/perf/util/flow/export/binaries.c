// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/zalloc.h>

#include "util/alloc/ptr-hashmap.h"
#include "util/binaries/segments.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/flow/summary.h"
#include "util/session.h"
#include "util/strlist.h"
#include "util/symbol.h"
#include "binaries.h"

void flow_binaries__init(struct flow_binaries *binaries, struct flow_input *input)
{
	*binaries = (struct flow_binaries){
		.input = input,
		.edges = must_alloc(itrace_edges__new()),
		.by_dso = must_alloc(ptr_hashmap__new()),
	};
}

void flow_binaries__exit(struct flow_binaries *binaries)
{
	struct flow_binary **binary;

	array__for_each(&binaries->all, binary) {
		free((*binary)->stretches.items);
		free((*binary)->branches.items);
		free((*binary)->levels.items);
		free(*binary);
	}
	free(binaries->all.items);
	hashmap__free(binaries->by_dso);
	itrace_edges__delete(binaries->edges);
}

/* Returns NULL for one that is left out. */
static struct flow_binary *findnew_binary(struct flow_binaries *binaries,
					  const struct itrace_region *region)
{
	struct dso *dso = map__dso(region->file->map);
	const struct segments *segments;
	struct flow_binary *binary = NULL;

	if (hashmap__find(binaries->by_dso, RC_CHK_ACCESS(dso), &binary))
		return binary;

	if (!symbol_conf.dso_list ||
	    strlist__has_entry(symbol_conf.dso_list, dso__short_name(dso)) ||
	    strlist__has_entry(symbol_conf.dso_list, dso__long_name(dso))) {
		segments = region->kernel_addr ? NULL :
			   dso__segments(dso, binaries->input->functions.machine);
		binary = must_alloc(zalloc(sizeof(*binary)));
		binary->map = region->file->map;
		binary->file = region->file;
		binary->is_program = segments && segments->is_program;
		*array__add(&binaries->all) = binary;
	}
	hashmap__add(binaries->by_dso, RC_CHK_ACCESS(dso), binary);
	return binary;
}

static int add_block(void *data, const struct itrace_block *block, unsigned int nr_insns, u64 count)
{
	struct flow_binary *binary = findnew_binary(data, block->region);

	if (binary) {
		*array__add(&binary->stretches) = (struct flow_stretch){
			itrace_region__dso_offset(block->region, block->offset),
			block, nr_insns, count
		};
		binary->nr_insns += nr_insns * count;
	}
	return 0;
}

static int add_edge(void *data, const struct itrace_edge *edge)
{
	const struct itrace_region *target = edge->to.region;
	struct flow_binary *binary;

	if (edge->kind == ITRACE_END_NONE)
		return 0;

	binary = findnew_binary(data, edge->from.region);
	if (binary)
		*array__add(&binary->branches) = (struct flow_branch){
			.from = itrace_region__dso_offset(edge->from.region, edge->from.offset),
			.to = target ? itrace_region__dso_offset(target, edge->to.offset) : 0,
			.target = target ? target->file->map : NULL,
			.kind = edge->kind,
			.flags = edge->flags,
			.count = edge->count,
		};
	return 0;
}

static int compare_stretches(const void *left, const void *right)
{
	const struct flow_stretch *a = left, *b = right;

	/* The order of a kernel block's several versions must not depend on the threads. */
	return compare_u64(a->offset, b->offset) ?: compare_u64(a->nr_insns, b->nr_insns) ?:
	       compare_u64(a->count, b->count) ?:
	       memcmp(itrace_block__lengths(a->block), itrace_block__lengths(b->block),
		      a->nr_insns);
}

static const char *target_name(const struct flow_branch *branch)
{
	return branch->target ? dso__long_name(map__dso(branch->target)) : "";
}

static int compare_branches(const void *left, const void *right)
{
	const struct flow_branch *a = left, *b = right;

	return compare_u64(a->from, b->from) ?: compare_u64(a->to, b->to) ?:
	       strcmp(target_name(a), target_name(b));
}

static int compare_levels(const void *left, const void *right)
{
	return compare_u64(((const struct flow_level *)left)->offset,
			   ((const struct flow_level *)right)->offset);
}

/* Several blocks end in the same branch if the trace has entered the code at several places. */
static void merge_branches(struct flow_binary *binary)
{
	struct flow_branch *branches = binary->branches.items;
	size_t nr = 0;

	array__sort(&binary->branches, compare_branches);
	for (size_t i = 0; i < binary->branches.nr; i++) {
		if (nr && !compare_branches(&branches[nr - 1], &branches[i]))
			branches[nr - 1].count += branches[i].count;
		else
			branches[nr++] = branches[i];
	}
	binary->branches.nr = nr;
}

/* A count rises at the start of each stretch and falls at its end. */
static void find_levels(struct flow_binary *binary)
{
	const struct flow_stretch *stretch;
	size_t nr = 0;
	u64 count = 0;

	array__for_each(&binary->stretches, stretch) {
		u64 end = stretch->offset +
			  itrace_block__size_of(stretch->block, stretch->nr_insns);

		*array__add(&binary->levels) =
			(struct flow_level){ stretch->offset, stretch->count };
		*array__add(&binary->levels) = (struct flow_level){ end, -stretch->count };
	}
	array__sort(&binary->levels, compare_levels);

	for (size_t i = 0; i < binary->levels.nr; i++) {
		struct flow_level change = binary->levels.items[i];

		count += change.count;
		nr -= nr && binary->levels.items[nr - 1].offset == change.offset;
		binary->levels.items[nr++] = (struct flow_level){ change.offset, count };
	}
	binary->levels.nr = nr;
}

static int compare_binaries(const void *left, const void *right)
{
	const struct flow_binary *a = *(void * const *)left, *b = *(void * const *)right;

	return compare_u64(b->nr_insns, a->nr_insns) ?:
	       strcmp(a->file->key.name, b->file->key.name);
}

void flow_binaries__collect(struct flow_binaries *binaries)
{
	struct flow_binary **binary;

	itrace_edges__visit(binaries->edges, &(struct itrace_edges_visitor){
		.edge = add_edge, .block = add_block, .data = binaries,
	});
	array__sort(&binaries->all, compare_binaries);
	array__for_each(&binaries->all, binary) {
		array__sort(&(*binary)->stretches, compare_stretches);
		merge_branches(*binary);
		find_levels(*binary);
	}
}

int flow_binaries__read(struct flow_binaries *binaries)
{
	int err = flow_input__count(binaries->input, binaries->edges);

	if (err)
		return err;

	flow_summary__warn(&(struct flow_summary){
		.input = binaries->input, .nr_gaps = itrace_edges__nr_gaps(binaries->edges),
	}, /*wants_times=*/false);
	flow_binaries__collect(binaries);
	return 0;
}

static struct flow_binary *choose(const struct flow_binaries *binaries)
{
	struct flow_binary * const *binary, *chosen = NULL;
	int nr = 0;

	array__for_each(&binaries->all, binary) {
		if ((symbol_conf.dso_list || (*binary)->is_program) && !nr++)
			chosen = *binary;
	}

	if (!chosen)
		pr_err("%s has run in the trace. Name a binary with --dsos.\n",
		       symbol_conf.dso_list ? "No such binary" : "No program");
	else if (nr > 1)
		pr_warning("This is the profile of %s, the busiest of %d. --dsos chooses another.\n",
			   dso__long_name(map__dso(chosen->map)), nr);
	return chosen;
}

int flow_binaries__write_one(struct flow_input *input,
			     int (*write)(const struct flow_binary *binary, FILE *fp), FILE *fp)
{
	struct flow_binaries binaries;
	int err;

	flow_binaries__init(&binaries, input);
	err = flow_binaries__read(&binaries);
	if (!err) {
		const struct flow_binary *binary = choose(&binaries);

		err = binary ? write(binary, fp) : -ENODATA;
	}
	flow_binaries__exit(&binaries);
	return err;
}

u64 flow_binary__count(const struct flow_binary *binary, u64 start, u64 end)
{
	size_t next = array__lower_bound(&binary->levels, start + 1);
	u64 most = next ? binary->levels.items[next - 1].count : 0;

	for (; next < binary->levels.nr && binary->levels.items[next].offset < end; next++)
		most = max(most, binary->levels.items[next].count);
	return most;
}

bool flow_branch__is_within(const struct flow_branch *branch, const struct flow_binary *binary)
{
	return branch->target && RC_CHK_EQUAL(map__dso(branch->target), map__dso(binary->map));
}

struct flow_branches flow_binary__branches(const struct flow_binary *binary, u64 start, u64 end)
{
	size_t first = array__lower_bound(&binary->branches, start);
	size_t next = array__lower_bound(&binary->branches, max(start, end));

	return (struct flow_branches){ first < next ? &binary->branches.items[first] : NULL,
				       next - first };
}

/* A loop can start at a function's first instruction. */
u64 flow_binary__nr_calls(const struct flow_binary *binary, u64 start, u64 end)
{
	struct flow_branches branches = flow_binary__branches(binary, start, end);
	u64 count = flow_binary__count(binary, start, start);
	const struct flow_branch *branch;

	array__for_each(&branches, branch) {
		if (branch->to == start && flow_branch__is_within(branch, binary) &&
		    (branch->kind == ITRACE_END_JUMP || branch->kind == ITRACE_END_CONDITIONAL))
			count -= min(branch->count, count);
	}
	return count;
}

u64 flow_binary__bias(const struct flow_binary *binary)
{
	u64 offset = binary->stretches.items->offset;

	/* perf learns it as it loads the symbols. */
	map__load(binary->map);
	return map__rip_2objdump(binary->map, offset) - offset;
}
