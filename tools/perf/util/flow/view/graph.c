// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "graph.h"

static int compare_ends(const void *left, const void *right)
{
	return compare_u64(((const struct flow_arc_end *)left)->id,
			   ((const struct flow_arc_end *)right)->id);
}

void flow_graph__init(struct flow_graph *graph, const struct flow_report *report,
		      const struct flow_arcs *arcs)
{
	struct flow_arc * const *arc;

	*graph = (struct flow_graph){ .report = report };
	array__for_each(&arcs->all, arc) {
		if (!(*arc)->nr_calls && flow_costs__are_zero(&(*arc)->total))
			continue;
		*array__add(&graph->by[FLOW_CALLEE]) =
			(struct flow_arc_end){ (*arc)->callee->id, *arc };
		*array__add(&graph->by[FLOW_CALLER]) =
			(struct flow_arc_end){ (*arc)->caller->id, *arc };
	}
	array__sort(&graph->by[FLOW_CALLEE], compare_ends);
	array__sort(&graph->by[FLOW_CALLER], compare_ends);
}

void flow_graph__exit(struct flow_graph *graph)
{
	free(graph->by[FLOW_CALLEE].items);
	free(graph->by[FLOW_CALLER].items);
	free(graph->rows.items);
}

static int compare_neighbours(const void *left, const void *right)
{
	const struct flow_neighbour *a = left, *b = right;

	return compare_u64(b->key, a->key) ?: strcmp(a->function->name, b->function->name);
}

static void add_neighbours(struct flow_graph *graph, const struct flow_function *function,
			   bool are_callers)
{
	const typeof(*graph->by) *ends = &graph->by[are_callers ? FLOW_CALLEE : FLOW_CALLER];
	const struct flow_column *order = graph->report->order;
	size_t first = graph->rows.nr;

	for (size_t i = array__lower_bound(ends, function->id);
	     i < ends->nr && ends->items[i].id == function->id; i++) {
		const struct flow_arc *arc = ends->items[i].arc;

		*array__add(&graph->rows) = (struct flow_neighbour){
			.function = are_callers ? arc->caller : arc->callee,
			.sums = { .nr_calls = arc->nr_calls, .total = arc->total },
			.key = order->kind == FLOW_COLUMN_CALLS ? arc->nr_calls :
								  arc->total.of[order->cost],
		};
	}
	if (graph->rows.nr > first)
		qsort(graph->rows.items + first, graph->rows.nr - first, sizeof(*graph->rows.items),
		      compare_neighbours);
}

void flow_graph__focus(struct flow_graph *graph, struct flow_function *function)
{
	graph->rows.nr = 0;
	add_neighbours(graph, function, /*are_callers=*/true);
	graph->self = graph->rows.nr;
	*array__add(&graph->rows) = (struct flow_neighbour){ function, function->sums, 0 };
	add_neighbours(graph, function, /*are_callers=*/false);
}

void flow_graph__fprintf_row(const struct flow_graph *graph, size_t nr, FILE *fp)
{
	const struct flow_neighbour *row = &graph->rows.items[nr];

	flow_report__fprintf_row(graph->report, row->function, &row->sums,
				 nr < graph->self ? "  from " : nr > graph->self ? "  to " : NULL,
				 fp);
}

static void write_arc(const struct flow_report *report, const struct flow_function *caller,
		      const struct flow_function *callee, const struct flow_sums *sums,
		      struct table_writer *writer)
{
	table_writer__string(writer, caller->name);
	table_writer__string(writer, callee->name);
	for (int i = 0; i < report->nr_columns; i++) {
		const struct flow_column *column = &report->columns[i];

		if (column->kind != FLOW_COLUMN_OWN)
			table_writer__optional(writer,
					       flow_input__has_cost(report->summary.input,
								    column->cost),
					       flow_column__value(column, sums));
	}
	table_writer__string(writer, flow_function__path(caller));
	table_writer__string(writer, flow_function__path(callee));
}

static void write_arcs(struct flow_graph *graph, struct table_writer *writer)
{
	const struct flow_report *report = graph->report;
	struct flow_function * const *function;

	table_writer__column(writer, "caller");
	table_writer__column(writer, "callee");
	for (int i = 0; i < report->nr_columns; i++) {
		if (report->columns[i].kind != FLOW_COLUMN_OWN)
			table_writer__column(writer, report->columns[i].name);
	}
	table_writer__column(writer, "caller_dso");
	table_writer__column(writer, "callee_dso");

	array__for_each(&report->rows, function) {
		flow_graph__focus(graph, *function);
		for (size_t i = 0; i < graph->rows.nr; i++) {
			const struct flow_neighbour *row = &graph->rows.items[i];

			/* A selected caller has this arc among its own. */
			if (i < graph->self && !flow_function__is_selected(row->function))
				write_arc(report, row->function, *function, &row->sums, writer);
			else if (i > graph->self)
				write_arc(report, *function, row->function, &row->sums, writer);
		}
	}
	table_writer__finish(writer);
}

void flow_graph__print(struct flow_graph *graph, struct table_writer *writer)
{
	struct flow_function * const *function;

	if (writer->format != TABLE_TEXT) {
		write_arcs(graph, writer);
		return;
	}

	flow_report__fprintf_headings(graph->report, writer->fp);
	array__for_each(&graph->report->rows, function) {
		flow_graph__focus(graph, *function);
		for (size_t i = 0; i < graph->rows.nr; i++)
			flow_graph__fprintf_row(graph, i, writer->fp);
		fputc('\n', writer->fp);
	}
}
