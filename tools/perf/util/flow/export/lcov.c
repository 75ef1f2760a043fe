// SPDX-License-Identifier: GPL-2.0
/*
 * Writes lcov's tracefile. A line has run as often as its busiest instruction, summed over
 * the functions that have a copy of it. Each conditional branch has two outcomes.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <linux/string.h>

#include "util/binaries/line-table.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/flow/functions.h"
#include "util/map.h"
#include "util/symbol.h"
#include "util/text/escape.h"
#include "binaries.h"
#include "export.h"

/* In the order in which the format has them. */
enum record_type { FUNCTION, BRANCH, LINE };

struct record {
	const char		*file;
	enum record_type	type;
	u32			line;
	const struct symbol	*symbol;
	u64			offset;
	u64			count, nr_taken;
};

struct lcov {
	const struct itrace_blocks	*blocks;
	FILE				*fp;
	const struct flow_binary	*binary;
	u64				bias;
	DECLARE_ARRAY(struct record, records);
	u64				nr_files;
};

static u64 count_taken(const struct flow_binary *binary, u64 offset)
{
	struct flow_branches branches = flow_binary__branches(binary, offset, offset + 1);
	const struct flow_branch *branch;
	u64 count = 0;

	array__for_each(&branches, branch)
		count += branch->count;
	return count;
}

/* The trace has no blocks for code that has not run, so that is decoded here. */
static void add_branches(struct lcov *lcov, struct record record, u64 end)
{
	const struct itrace_file *file = lcov->binary->file;
	u8 bytes[ITRACE_PAGE_SIZE];
	size_t size = 0, at = 0;

	record.type = BRANCH;
	while (record.offset < end) {
		struct itrace_insn insn;

		if (at + ITRACE_LOOK_AHEAD > size) {
			size = min_t(u64, end - record.offset + ITRACE_LOOK_AHEAD, sizeof(bytes));
			size = itrace_file__read(file, record.offset - file->bias, bytes, size);
			at = 0;
		}

		insn = lcov->blocks->decode_insn(bytes + at, size - at, file, lcov->blocks->data);
		if (insn.end == ITRACE_END_BAD)
			return;
		if (insn.flags & PERF_IP_FLAG_CONDITIONAL) {
			record.count =
				flow_binary__count(lcov->binary, record.offset, record.offset);
			record.nr_taken =
				min(count_taken(lcov->binary, record.offset), record.count);
			*array__add(&lcov->records) = record;
		}
		record.offset += insn.length;
		at += insn.length;
	}
}

static void add_row(struct lcov *lcov, const struct line_row *row, const struct symbol **last)
{
	u64 start = row->start - lcov->bias, end = row->end - lcov->bias;
	const struct symbol *symbol = map__find_symbol(lcov->binary->map, start);
	struct record record = {
		.file = row->file,
		.type = LINE,
		.line = row->line,
		.symbol = symbol,
		.offset = start,
		.count = flow_binary__count(lcov->binary, start, end),
	};

	if (!flow_symbol__is_selected(symbol ? symbol->name : NULL))
		return;

	*array__add(&lcov->records) = record;
	add_branches(lcov, record, end);

	if (symbol && symbol != *last && start == symbol->start) {
		record.type = FUNCTION;
		record.count = flow_binary__nr_calls(lcov->binary, symbol->start, symbol->end);
		*array__add(&lcov->records) = record;
		*last = symbol;
	}
}

static int compare_records(const void *left, const void *right)
{
	const struct record *a = left, *b = right;

	return (a->file == b->file ? 0 : strcmp(a->file, b->file)) ?:
	       compare_u64(a->type, b->type) ?: compare_u64(a->line, b->line) ?:
	       compare_u64(a->offset, b->offset);
}

/* Each of the next three writes the records of its type from @record on, and returns the next. */

static const struct record *write_functions(FILE *fp, const struct record *record,
					    const struct record *end)
{
	unsigned int nr = 0, nr_hit = 0;

	for (; record < end && record->type == FUNCTION; record++) {
		fprintf(fp, "FN:%u,", record->line);
		escape__text(fp, record->symbol->name);
		fprintf(fp, "\nFNDA:%" PRIu64 ",", record->count);
		escape__text(fp, record->symbol->name);
		fputc('\n', fp);
		nr++;
		nr_hit += !!record->count;
	}
	fprintf(fp, "FNF:%u\nFNH:%u\n", nr, nr_hit);
	return record;
}

static const struct record *write_branches(FILE *fp, const struct record *record,
					   const struct record *end)
{
	unsigned int nr = 0, nr_hit = 0, in_line = 0;

	for (; record < end && record->type == BRANCH; record++) {
		const u64 outcomes[] = { record->count - record->nr_taken, record->nr_taken };

		if (nr && record[-1].line != record->line)
			in_line = 0;
		for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++) {
			fprintf(fp, "BRDA:%u,0,%u,", record->line, in_line++);
			if (record->count)
				fprintf(fp, "%" PRIu64 "\n", outcomes[i]);
			else
				fputs("-\n", fp);
			nr++;
			nr_hit += !!outcomes[i];
		}
	}
	fprintf(fp, "BRF:%u\nBRH:%u\n", nr, nr_hit);
	return record;
}

static void write_lines(FILE *fp, const struct record *record, const struct record *end)
{
	unsigned int nr = 0, nr_hit = 0;
	u64 sum = 0, most = 0;

	for (; record < end; record++) {
		bool ends_line = record + 1 == end || record[1].line != record->line;

		most = max(most, record->count);
		if (ends_line || record[1].symbol != record->symbol) {
			sum += most;
			most = 0;
		}
		if (ends_line) {
			fprintf(fp, "DA:%u,%" PRIu64 "\n", record->line, sum);
			nr++;
			nr_hit += !!sum;
			sum = 0;
		}
	}
	fprintf(fp, "LF:%u\nLH:%u\n", nr, nr_hit);
}

static void write_file(struct lcov *lcov, const struct record *record, const struct record *end)
{
	/*
	 * The C library has lines if its debug file is installed. But genhtml needs the
	 * sources, of which there are only the system's headers.
	 */
	if (!lcov->binary->is_program && !symbol_conf.dso_list &&
	    (*record->file != '/' || strstarts(record->file, "/usr/") ||
	     access(record->file, R_OK)))
		return;

	fputs("TN:\nSF:", lcov->fp);
	escape__text(lcov->fp, record->file);
	fputc('\n', lcov->fp);
	record = write_functions(lcov->fp, record, end);
	record = write_branches(lcov->fp, record, end);
	write_lines(lcov->fp, record, end);
	fputs("end_of_record\n", lcov->fp);
	lcov->nr_files++;
}

static void write_binary(struct lcov *lcov, const struct flow_binary *binary)
{
	const struct symbol *last = NULL;
	const struct line_row *row;
	struct line_table lines;

	lcov->binary = binary;
	lcov->bias = flow_binary__bias(binary);
	lcov->records.nr = 0;
	line_table__read(&lines, map__dso(binary->map));
	array__for_each(&lines.rows, row)
		add_row(lcov, row, &last);
	array__sort(&lcov->records, compare_records);

	for (size_t first = 0, next = 0; first < lcov->records.nr; first = next) {
		const struct record *records = lcov->records.items;

		while (next < lcov->records.nr && records[next].file == records[first].file)
			next++;
		write_file(lcov, records + first, records + next);
	}
	line_table__exit(&lines);
}

int flow_export__lcov(const struct flow_export *export)
{
	struct lcov lcov = { .fp = export->fp };
	struct flow_binaries binaries;
	struct flow_binary **binary;
	int err;

	flow_binaries__init(&binaries, export->input);
	err = flow_binaries__read(&binaries);
	lcov.blocks = export->input->consumer.trace.blocks;
	array__for_each(&binaries.all, binary)
		write_binary(&lcov, *binary);
	flow_binaries__exit(&binaries);
	free(lcov.records.items);
	if (err || lcov.nr_files)
		return err;

	pr_err("None of the code that has run has source lines. Compile it with -g.\n");
	return -ENODATA;
}
