// SPDX-License-Identifier: GPL-2.0
/* The browser of perf flow report: all functions, and the callers and callees of one. */
#include <string.h>

#include "flow.h"
#include "table.h"
#include "../keysyms.h"
#include "util/flow/view/graph.h"

struct flow_table {
	struct table		table;
	struct flow_report	*report;
	struct flow_graph	*graph;
	char			search[128];
};

static struct flow_table *flow_table__of(struct table *table)
{
	return container_of(table, struct flow_table, table);
}

static void print_headings(struct table *table, FILE *fp)
{
	flow_report__fprintf_headings(flow_table__of(table)->report, fp);
}

static void print_summary(struct table *table, FILE *fp)
{
	flow_summary__fprintf(&flow_table__of(table)->report->summary, "", fp);
	print_headings(table, fp);
}

static double print_function(struct table *table, size_t nr, FILE *fp)
{
	const struct flow_report *report = flow_table__of(table)->report;
	const struct flow_function *function = report->rows.items[nr];

	flow_report__fprintf_row(report, function, &function->sums, NULL, fp);
	return flow_report__share(report, &function->sums);
}

static double print_neighbour(struct table *table, size_t nr, FILE *fp)
{
	const struct flow_graph *graph = flow_table__of(table)->graph;

	flow_graph__fprintf_row(graph, nr, fp);
	return flow_report__share(graph->report, &graph->rows.items[nr].sums);
}

static void go_to(struct ui_browser *b, size_t nr)
{
	b->index = nr;
	b->top_idx = nr - min_t(size_t, nr, 5);
}

static void browse_graph(const struct flow_table *list, struct flow_function *function)
{
	struct flow_table ft = {
		.table = { .print_head = print_headings, .print_entry = print_neighbour },
		.report = list->report,
		.graph = list->graph,
	};
	DECLARE_ARRAY(struct flow_function *, path) = {};
	int key = K_ENTER;

	for (;;) {
		if (key == K_ENTER || key == K_RIGHT)
			*array__add(&path) = function;
		else if (key == K_LEFT)
			path.nr--;
		if (!path.nr || table__is_quit_key(key))
			break;

		flow_graph__focus(ft.graph, path.items[path.nr - 1]);
		ft.table.b.nr_entries = ft.graph->rows.nr;
		go_to(&ft.table.b, ft.graph->self);
		key = table__run(&ft.table, "Callers and callees, with the costs of their calls",
				 "Enter go to a function   Left go back   q all functions");
		function = ft.graph->rows.items[ft.table.b.index].function;
	}
	free(path.items);
}

static void order_by_neighbour(struct flow_table *ft, int step)
{
	struct flow_report *report = ft->report;

	for (int i = report->order - report->columns + step; i >= 0 && i < report->nr_columns;
	     i += step) {
		if (flow_input__has_cost(report->summary.input, report->columns[i].cost)) {
			flow_report__sort(report, &report->columns[i]);
			go_to(&ft->table.b, 0);
			return;
		}
	}
}

static bool ask_for_name(struct flow_table *ft)
{
	return ui_browser__input_window("Find", "A part of a function's name:", ft->search,
					"Enter finds it", 0) == K_ENTER;
}

static void find_next(struct flow_table *ft)
{
	size_t nr_rows = ft->report->rows.nr;

	for (size_t i = 1; i <= nr_rows; i++) {
		size_t nr = (ft->table.b.index + i) % nr_rows;

		if (strcasestr(ft->report->rows.items[nr]->name, ft->search)) {
			go_to(&ft->table.b, nr);
			return;
		}
	}
}

void flow_report__browse(struct flow_report *report, struct flow_graph *graph)
{
	struct flow_table ft = {
		.table = { .print_head = print_summary, .print_entry = print_function },
		.table.b.nr_entries = report->rows.nr,
		.report = report,
		.graph = graph,
	};

	table__take_keys();
	for (;;) {
		int key = table__run(&ft.table, "perf flow report",
				     "Enter callers and callees   Left/Right sort   / find   n next   q quit");

		if (table__is_quit_key(key))
			return;
		if (key == K_ENTER && report->rows.nr)
			browse_graph(&ft, report->rows.items[ft.table.b.index]);
		else if (key == K_LEFT || key == '<')
			order_by_neighbour(&ft, -1);
		else if (key == K_RIGHT || key == '>')
			order_by_neighbour(&ft, 1);
		else if (key == 'n' || (key == '/' && ask_for_name(&ft)))
			find_next(&ft);
	}
}
