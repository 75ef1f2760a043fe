/* SPDX-License-Identifier: GPL-2.0 */
/* Write a table as CSV with a header line, or as a JSON array with an object for each row. */
#ifndef __PERF_EXPORT_WRITER_H
#define __PERF_EXPORT_WRITER_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

#define TABLE_MAX_COLUMNS	64

enum table_format {
	TABLE_TEXT,	/* the writer is not used, as each view prints its own text */
	TABLE_CSV,
	TABLE_JSON,
};

/*
 * Set @fp and @format, and name the columns. Then write one cell for each column in turn.
 * A row ends with its last cell.
 */
struct table_writer {
	FILE *fp;
	enum table_format format;
	const char *names[TABLE_MAX_COLUMNS];
	int nr_columns, column;
	bool started;
};

/* @name must last as long as @writer. */
void table_writer__column(struct table_writer *writer, const char *name);
/* The same for a list that ends with NULL. */
void table_writer__columns(struct table_writer *writer, const char * const *names);

void table_writer__absent(struct table_writer *writer);
/* NULL makes an empty cell */
void table_writer__string(struct table_writer *writer, const char *text);
void table_writer__flag(struct table_writer *writer, bool set);
void table_writer__integer(struct table_writer *writer, u64 value);
/* Without @is_known, this makes an empty cell */
void table_writer__optional(struct table_writer *writer, bool is_known, u64 value);
/* NaN makes an empty cell */
void table_writer__real(struct table_writer *writer, double value);
void table_writer__address(struct table_writer *writer, u64 address);

void table_writer__finish(struct table_writer *writer);

#endif /* __PERF_EXPORT_WRITER_H */
