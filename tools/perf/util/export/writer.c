// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <math.h>

#include "util/text/escape.h"
#include "writer.h"

void table_writer__column(struct table_writer *writer, const char *name)
{
	assert(writer->nr_columns < TABLE_MAX_COLUMNS);
	writer->names[writer->nr_columns++] = name;
}

static bool is_json(const struct table_writer *writer)
{
	return writer->format == TABLE_JSON;
}

static void start_table(struct table_writer *writer)
{
	writer->started = true;
	if (is_json(writer)) {
		fputs("[\n", writer->fp);
		return;
	}
	for (int i = 0; i < writer->nr_columns; i++)
		fprintf(writer->fp, "%s%c", writer->names[i],
			i + 1 < writer->nr_columns ? ',' : '\n');
}

static void start_cell(struct table_writer *writer)
{
	if (!writer->started)
		start_table(writer);
	else if (is_json(writer))
		fputs_unlocked(writer->column ? ", " : ",\n", writer->fp);

	if (is_json(writer)) {
		fputs_unlocked(writer->column ? "\"" : "{\"", writer->fp);
		fputs_unlocked(writer->names[writer->column], writer->fp);
		fputs_unlocked("\": ", writer->fp);
	}
}

static void end_cell(struct table_writer *writer)
{
	if (++writer->column == writer->nr_columns) {
		writer->column = 0;
		putc_unlocked(is_json(writer) ? '}' : '\n', writer->fp);
	} else if (!is_json(writer)) {
		putc_unlocked(',', writer->fp);
	}
}

/* With a row for each sample, printf() would take most of the time, so it is avoided. */
static void put_cell(struct table_writer *writer, const char *text)
{
	start_cell(writer);
	for (; *text; text++)
		putc_unlocked(*text, writer->fp);
	end_cell(writer);
}

/* Write the digits of @value backwards from @end, and return the address of the first. */
static char *digits(char *end, u64 value, unsigned int base)
{
	do {
		*--end = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	return end;
}

void table_writer__columns(struct table_writer *writer, const char * const *names)
{
	while (*names)
		table_writer__column(writer, *names++);
}

void table_writer__absent(struct table_writer *writer)
{
	put_cell(writer, is_json(writer) ? "null" : "");
}

void table_writer__string(struct table_writer *writer, const char *text)
{
	if (!text) {
		table_writer__absent(writer);
		return;
	}

	start_cell(writer);
	if (is_json(writer))
		escape__json(writer->fp, text);
	else
		escape__csv(writer->fp, text);
	end_cell(writer);
}

void table_writer__flag(struct table_writer *writer, bool set)
{
	if (is_json(writer))
		put_cell(writer, set ? "true" : "false");
	else
		put_cell(writer, set ? "1" : "0");
}

void table_writer__integer(struct table_writer *writer, u64 value)
{
	char text[sizeof("18446744073709551615")] = "";

	put_cell(writer, digits(text + sizeof(text) - 1, value, 10));
}

void table_writer__optional(struct table_writer *writer, bool is_known, u64 value)
{
	if (is_known)
		table_writer__integer(writer, value);
	else
		table_writer__absent(writer);
}

void table_writer__real(struct table_writer *writer, double value)
{
	char text[32];

	if (isnan(value)) {
		table_writer__absent(writer);
		return;
	}
	snprintf(text, sizeof(text), "%.2f", value);
	put_cell(writer, text);
}

/*
 * An address is written as a string, because numbers in JSON and in spreadsheets have only
 * 53 bits.
 */
void table_writer__address(struct table_writer *writer, u64 address)
{
	char text[sizeof("0xffffffffffffffff")] = "";
	char *start = digits(text + sizeof(text) - 1, address, 16);

	*--start = 'x';
	*--start = '0';
	table_writer__string(writer, start);
}

void table_writer__finish(struct table_writer *writer)
{
	if (!writer->started)
		start_table(writer);
	if (is_json(writer))
		fputs("\n]\n", writer->fp);
}
