/* SPDX-License-Identifier: GPL-2.0 */
/* The figures that each row of an IBS report has, and how they are shown. */
#ifndef __PERF_OP_PROFILE_COLUMNS_H
#define __PERF_OP_PROFILE_COLUMNS_H

#include "stats.h"

/* With 30 samples, the 95% confidence interval of a rate of 50% is 18 points either way. */
#define IBS_ENOUGH_SAMPLES	30
#define IBS_FEW_MARK		'*'

struct table_writer;

enum ibs_column_kind {
	IBS_COLUMN_SHARE,	/* the row's @class, in percent of the whole recording's */
	IBS_COLUMN_COUNT,	/* the number of samples of @base */
	IBS_COLUMN_RATE,	/* @class in percent of @base */
	IBS_COLUMN_MEAN,	/* @class divided by @base */
	IBS_COLUMN_P95,
};

struct ibs_column {
	const char *name;	/* for --order, CSV and JSON */
	const char *heading;
	const char *help;
	bool always;		/* if not, text shows it only when the rows are sorted by it */
	unsigned int units;	/* a bit for each unit that has the column */
	enum ibs_column_kind kind;
	enum ibs_class class, base;
};

/* The array ends with a NULL name. Reports are sorted by the first column by default. */
extern const struct ibs_column ibs_columns[];

/* Iterate over the columns that any of @units has. NULL starts and ends the iteration. */
const struct ibs_column *ibs_columns__next(const struct ibs_column *column, unsigned int units);

const struct ibs_column *ibs_column__find(const char *name);

/* The result is NaN if no sample counts towards it. @total is for the whole recording. */
double ibs_column__value(const struct ibs_column *column, const struct ibs_stats *stats,
			 const struct ibs_stats *total);
bool ibs_column__has_few_samples(const struct ibs_column *column, const struct ibs_stats *stats);

/* Whether a row with @stats passes --percent-limit when the rows are sorted by @column. */
bool ibs_column__passes_limit(const struct ibs_column *column, const struct ibs_stats *stats,
			      const struct ibs_stats *total, float percent);

/* Print a heading or a figure as text, and return its width. */
int ibs_column__fprintf_heading(const struct ibs_column *column, char mark, FILE *fp);
int ibs_column__fprintf(const struct ibs_column *column, const struct ibs_stats *stats,
			const struct ibs_stats *total, FILE *fp);

/*
 * These cover all columns that text shows for @unit when the rows are sorted by @order.
 * @mark is printed after the heading of @order.
 */
int ibs_columns__width(enum ibs_unit unit, const struct ibs_column *order);
void ibs_columns__fprintf_headings(enum ibs_unit unit, const struct ibs_column *order, char mark,
				   FILE *fp);
void ibs_columns__fprintf(enum ibs_unit unit, const struct ibs_column *order,
			  const struct ibs_stats *stats, const struct ibs_stats *total, FILE *fp);

/*
 * These write the columns of all of @units as CSV or JSON. One more column, at the end,
 * names the figures that rest on few samples.
 */
void ibs_columns__declare(unsigned int units, struct table_writer *writer);
void ibs_columns__write(unsigned int units, enum ibs_unit unit, const struct ibs_stats *stats,
			const struct ibs_stats *total, struct table_writer *writer);

#endif /* __PERF_OP_PROFILE_COLUMNS_H */
