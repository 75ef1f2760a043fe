// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "util/debug.h"
#include "util/text/escape.h"
#include "util/text/quantity.h"
#include "report.h"

#define MIN_WIDTH	11

u64 flow_column__value(const struct flow_column *column, const struct flow_sums *sums)
{
	if (column->kind == FLOW_COLUMN_CALLS)
		return sums->nr_calls;
	return (column->kind == FLOW_COLUMN_OWN ? &sums->own : &sums->total)->of[column->cost];
}

static void add_columns(struct flow_report *report, int cost, const char *name)
{
	static const char * const headings[] = { [FLOW_INSNS] = "insns", [FLOW_TIME] = "time" };

	for (int is_total = 0; is_total < 2; is_total++) {
		struct flow_column *column = &report->columns[report->nr_columns++];

		column->kind = is_total ? FLOW_COLUMN_TOTAL : FLOW_COLUMN_OWN;
		column->cost = cost;
		scnprintf(column->name, sizeof(column->name), "%s%s%s", is_total ? "total_" : "",
			  name, cost == FLOW_TIME ? "_ns" : "");
		scnprintf(column->heading, sizeof(column->heading), "%s %s",
			  is_total ? "Total" : "Own",
			  cost < FLOW_FIRST_EVENT ? headings[cost] : name);
	}
}

static bool is_known(const struct flow_report *report, const struct flow_column *column)
{
	return flow_input__has_cost(report->summary.input, column->cost);
}

/* A time can be named without its unit. */
static const struct flow_column *find_column(const struct flow_report *report, const char *name)
{
	const struct flow_column *column, *end = report->columns + report->nr_columns;
	size_t length = strlen(name);

	for (column = report->columns; column < end; column++) {
		if (is_known(report, column) && !strncasecmp(column->name, name, length) &&
		    (!column->name[length] || !strcmp(column->name + length, "_ns")))
			return column;
	}

	pr_err("This recording has no column '%s'. Its columns are:\n", name);
	for (column = report->columns; column < end; column++) {
		if (is_known(report, column))
			pr_err("  %s\n", column->name);
	}
	return NULL;
}

static bool has_row(const struct flow_input *input, const struct flow_function *function)
{
	bool is_idle = flow_costs__are_zero(&function->sums.total);

	if (flow_function__is_pseudo(function) ? is_idle || !flow_input__has_times(input) :
	    is_idle && !function->sums.nr_calls)
		return false;
	return flow_function__is_selected(function);
}

int flow_report__init(struct flow_report *report, const struct flow_input *input, const char *order)
{
	struct flow_function * const *function;

	*report = (struct flow_report){
		.summary = flow_summary__of(input),
		.columns[0] = { .kind = FLOW_COLUMN_CALLS, .name = "calls", .heading = "Calls" },
		.nr_columns = 1,
	};
	for (int cost = 0; cost < input->nr_costs; cost++)
		add_columns(report, cost, input->cost_names[cost]);

	array__for_each(&input->functions.all, function) {
		if (!flow_function__is_pseudo(*function))
			report->nr_calls += (*function)->sums.nr_calls;
		if (has_row(input, *function))
			*array__add(&report->rows) = *function;
	}

	report->order = find_column(report, order ?: flow_input__has_times(input) ? "time" :
											"instructions");
	if (!report->order)
		return -EINVAL;
	flow_report__sort(report, report->order);
	return 0;
}

void flow_report__exit(struct flow_report *report)
{
	free(report->rows.items);
}

static int compare_rows(const void *left, const void *right, void *order)
{
	const struct flow_function *a = *(void * const *)left, *b = *(void * const *)right;

	return compare_u64(flow_column__value(order, &b->sums),
			   flow_column__value(order, &a->sums)) ?:
	       strcmp(a->name, b->name) ?: strcmp(flow_function__path(a), flow_function__path(b)) ?:
	       compare_u64(a->start, b->start);
}

void flow_report__sort(struct flow_report *report, const struct flow_column *order)
{
	report->order = order;
	if (report->rows.nr)
		qsort_r(report->rows.items, report->rows.nr, sizeof(*report->rows.items),
			compare_rows, (void *)order);
}

static u64 shown_value(const struct flow_report *report, const struct flow_sums *sums, bool is_arc)
{
	if (is_arc && report->order->kind == FLOW_COLUMN_OWN)
		return sums->total.of[report->order->cost];
	return flow_column__value(report->order, sums);
}

static double share_of(const struct flow_report *report, u64 value)
{
	u64 all = report->order->kind == FLOW_COLUMN_CALLS ?
		  report->nr_calls : report->summary.costs.of[report->order->cost];

	return all ? 100.0 * value / all : 0;
}

double flow_report__share(const struct flow_report *report, const struct flow_sums *sums)
{
	return share_of(report, shown_value(report, sums, /*is_arc=*/false));
}

static int width_of(const struct flow_column *column)
{
	return max_t(int, strlen(column->heading), MIN_WIDTH) + 2;
}

void flow_report__fprintf_headings(const struct flow_report *report, FILE *fp)
{
	fprintf(fp, "%7s", "Share");
	for (int i = 0; i < report->nr_columns; i++) {
		const struct flow_column *column = &report->columns[i];
		int padding = width_of(column) - strlen(column->heading);

		if (is_known(report, column))
			fprintf(fp, "%*s%s", padding, column == report->order ? "*" : "",
				column->heading);
	}
	fputs("  Function\n", fp);
}

void flow_report__fprintf_row(const struct flow_report *report,
			      const struct flow_function *function, const struct flow_sums *sums,
			      const char *arrow, FILE *fp)
{
	fprintf(fp, "%6.2f%%", share_of(report, shown_value(report, sums, arrow)));
	for (int i = 0; i < report->nr_columns; i++) {
		const struct flow_column *column = &report->columns[i];
		u64 value = flow_column__value(column, sums);
		struct quantity cell = {};

		if (!arrow || column->kind != FLOW_COLUMN_OWN)
			cell = column->cost == FLOW_TIME ? quantity__time(value) :
							   quantity__count(value);
		if (is_known(report, column))
			fprintf(fp, "%*s", width_of(column), cell.text);
	}

	fprintf(fp, "  %s", arrow ?: "");
	escape__text(fp, function->name);
	if (function->map) {
		fputs("  (", fp);
		escape__text(fp, flow_function__dso(function));
		fputc(')', fp);
	}
	fputc('\n', fp);
}

static void write_rows(const struct flow_report *report, struct table_writer *writer)
{
	struct flow_function * const *row;

	table_writer__column(writer, "symbol");
	for (int i = 0; i < report->nr_columns; i++)
		table_writer__column(writer, report->columns[i].name);
	table_writer__column(writer, "dso");
	table_writer__column(writer, "offset");

	array__for_each(&report->rows, row) {
		const struct flow_function *function = *row;

		table_writer__string(writer, function->name);
		for (int i = 0; i < report->nr_columns; i++)
			table_writer__optional(writer, is_known(report, &report->columns[i]),
					       flow_column__value(&report->columns[i],
								  &function->sums));
		table_writer__string(writer, function->map ? flow_function__path(function) : NULL);
		if (function->start)
			table_writer__address(writer, function->start);
		else
			table_writer__absent(writer);
	}
	table_writer__finish(writer);
}

void flow_report__print(const struct flow_report *report, struct table_writer *writer)
{
	struct flow_function * const *row;

	if (writer->format != TABLE_TEXT) {
		write_rows(report, writer);
		return;
	}

	flow_report__fprintf_headings(report, writer->fp);
	array__for_each(&report->rows, row)
		flow_report__fprintf_row(report, *row, &(*row)->sums, NULL, writer->fp);
}
