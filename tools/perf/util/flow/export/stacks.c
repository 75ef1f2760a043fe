// SPDX-License-Identifier: GPL-2.0
/* The formats that have the costs of each whole stack. */
#include <errno.h>
#include <string.h>

#include "util/debug.h"
#include "util/export/pprof.h"
#include "util/flow/contexts.h"
#include "util/flow/summary.h"
#include "export.h"

/* The values of a stack are its calls, and then the costs that the recording has. */
struct stacks {
	const struct flow_export	*export;
	struct flow_contexts		contexts;
	const char			*names[1 + FLOW_MAX_COSTS];
	int				costs[1 + FLOW_MAX_COSTS];
	int				nr_values, weight;
	struct pprof_writer		pprof;
};

static int choose_weight(struct stacks *stacks)
{
	const struct flow_input *input = stacks->export->input;
	const char *weight = stacks->export->weight ?: input->cost_names[FLOW_INSNS];

	stacks->names[stacks->nr_values++] = "calls";
	for (int cost = 0; cost < input->nr_costs; cost++) {
		stacks->costs[stacks->nr_values] = cost;
		if (flow_input__has_cost(input, cost))
			stacks->names[stacks->nr_values++] = input->cost_names[cost];
	}

	for (stacks->weight = 0; stacks->weight < stacks->nr_values; stacks->weight++) {
		if (!strcasecmp(stacks->names[stacks->weight], weight))
			return 0;
	}
	pr_err("This recording has no weight '%s'. Its weights are:\n", weight);
	for (int i = 0; i < stacks->nr_values; i++)
		pr_err("  %s\n", stacks->names[i]);
	return -EINVAL;
}

static int read_stacks(struct stacks *stacks)
{
	struct flow_input *input = stacks->export->input;
	struct flow_summary summary;
	int err;

	flow_contexts__init(&stacks->contexts);
	err = flow_input__follow(input, &stacks->contexts.sink);
	if (err)
		return err;

	summary = flow_summary__of(input);
	flow_summary__warn(&summary, /*wants_times=*/stacks->export->weight);
	return choose_weight(stacks);
}

static void write_stacks(struct stacks *stacks,
			 void (*write)(struct stacks *stacks, const struct export_stack *stack))
{
	struct export_frame *frames = must_alloc(calloc(FLOW_CONTEXT_DEPTH, sizeof(*frames)));
	const struct flow_command *command;

	array__for_each(&stacks->contexts.commands, command) {
		const struct flow_node *node = command->root;

		while ((node = flow_node__next(node, command->root))) {
			const struct flow_function *function = node->function;
			u64 values[1 + FLOW_MAX_COSTS] = { node->nr_calls };

			frames[node->depth - 1] = (struct export_frame){
				function->id, function->name, flow_function__path(function)
			};
			for (int i = 1; i < stacks->nr_values; i++)
				values[i] = node->own.of[stacks->costs[i]];
			if (flow_function__is_selected(function) &&
			    (node->nr_calls || !flow_costs__are_zero(&node->own)))
				write(stacks, &(struct export_stack){
					command->comm, frames, node->depth, values
				});
		}
	}
	free(frames);
}

static void write_folded(struct stacks *stacks, const struct export_stack *stack)
{
	folded__write(stacks->export->fp, stack, stacks->weight);
}

int flow_export__folded(const struct flow_export *export)
{
	struct stacks stacks = { .export = export };
	int err = read_stacks(&stacks);

	if (!err)
		write_stacks(&stacks, write_folded);
	flow_contexts__exit(&stacks.contexts);
	return err;
}

#ifdef HAVE_LIBPROTOBUF_C_SUPPORT
static void write_pprof(struct stacks *stacks, const struct export_stack *stack)
{
	pprof_writer__stack(&stacks->pprof, stack);
}

int flow_export__pprof(const struct flow_export *export)
{
	struct stacks stacks = { .export = export };
	int err = read_stacks(&stacks);

	if (!err) {
		pprof_writer__init(&stacks.pprof, export->fp);
		for (int i = 0; i < stacks.nr_values; i++)
			pprof_writer__value(&stacks.pprof, stacks.names[i],
					    stacks.costs[i] == FLOW_TIME ? "nanoseconds" : "count",
					    i == stacks.weight);
		write_stacks(&stacks, write_pprof);
		pprof_writer__exit(&stacks.pprof);
	}
	flow_contexts__exit(&stacks.contexts);
	return err;
}
#endif
