/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of perf flow report: one for each function. */
#ifndef __PERF_FLOW_VIEW_REPORT_H
#define __PERF_FLOW_VIEW_REPORT_H

#include "util/flow/summary.h"

struct flow_column {
	enum { FLOW_COLUMN_CALLS, FLOW_COLUMN_OWN, FLOW_COLUMN_TOTAL } kind;
	int	cost;
	char	name[80];	/* in CSV and JSON */
	char	heading[80];
};

struct flow_report {
	struct flow_summary			summary;
	struct flow_column			columns[1 + 2 * FLOW_MAX_COSTS];
	int					nr_columns;
	const struct flow_column		*order;
	u64					nr_calls;
	DECLARE_ARRAY(struct flow_function *, rows);
};

/* @order names a column, or is NULL. Says why and returns -EINVAL if there is no such column. */
int flow_report__init(struct flow_report *report, const struct flow_input *input,
		      const char *order);
void flow_report__exit(struct flow_report *report);

u64 flow_column__value(const struct flow_column *column, const struct flow_sums *sums);

void flow_report__sort(struct flow_report *report, const struct flow_column *order);

/* Returns a row's percentage of all, in the column that the rows are ordered by. */
double flow_report__share(const struct flow_report *report, const struct flow_sums *sums);

/* These two print a line. @arrow is NULL, or marks a caller or a callee, which has no own costs. */
void flow_report__fprintf_headings(const struct flow_report *report, FILE *fp);
void flow_report__fprintf_row(const struct flow_report *report,
			      const struct flow_function *function, const struct flow_sums *sums,
			      const char *arrow, FILE *fp);

void flow_report__print(const struct flow_report *report, struct table_writer *writer);

#endif /* __PERF_FLOW_VIEW_REPORT_H */
