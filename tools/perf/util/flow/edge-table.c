// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/auxtrace/edges.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/symbol.h"
#include "util/text/escape.h"
#include "edge-table.h"

/* One end of an edge, in the terms of perf script -F dsoff. */
struct edge_end {
	struct map	*map;	/* NULL if nothing was mapped there */
	u64		offset;	/* in the map's dso, or else the address */
};

struct edge_row {
	struct edge_end	from, to;
	u64		count;
};

struct totals {
	u64		nr_insns, nr_branches;
	struct edge_row	*rows;		/* if this is NULL, they are only counted */
	size_t		nr_rows;
};

static struct edge_end find_end(struct itrace_location location)
{
	const struct itrace_region *region = location.region;

	if (!region)
		return (struct edge_end){ .offset = location.offset };
	return (struct edge_end){
		.map = region->file->map,
		.offset = region->file->bias + region->offset + location.offset,
	};
}

static int add_edge(void *data, const struct itrace_edge *edge)
{
	struct totals *totals = data;

	if (totals->rows)
		totals->rows[totals->nr_rows] = (struct edge_row){
			find_end(edge->from), find_end(edge->to), edge->count
		};
	totals->nr_rows++;
	totals->nr_branches += edge->count;
	return 0;
}

static int add_block(void *data, const struct itrace_block *block __maybe_unused,
		     unsigned int nr_insns, u64 count)
{
	((struct totals *)data)->nr_insns += nr_insns * count;
	return 0;
}

static struct totals add_up(const struct itrace_edges *edges, struct edge_row *rows)
{
	struct totals totals = { .rows = rows };

	itrace_edges__visit(edges, &(struct itrace_edges_visitor){
		.edge = add_edge, .block = add_block, .data = &totals,
	});
	return totals;
}

static const char *dso_name(const struct edge_end *end)
{
	return end->map ? dso__long_name(map__dso(end->map)) : "[unknown]";
}

static int compare_ends(const struct edge_end *a, const struct edge_end *b)
{
	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	return a->map == b->map ? 0 : strcmp(dso_name(a), dso_name(b));
}

static int compare_places(const void *left, const void *right)
{
	const struct edge_row *a = left, *b = right;

	return compare_ends(&a->from, &b->from) ?: compare_ends(&a->to, &b->to);
}

static int compare_counts(const void *left, const void *right)
{
	const struct edge_row *a = left, *b = right;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return compare_places(a, b);
}

/* Several blocks end in the same branch if the trace has entered the code at several places. */
static size_t merge_rows(struct edge_row *rows, size_t nr_rows)
{
	size_t nr = 0;

	qsort(rows, nr_rows, sizeof(*rows), compare_places);
	for (size_t i = 0; i < nr_rows; i++) {
		if (nr && !compare_places(&rows[nr - 1], &rows[i]))
			rows[nr - 1].count += rows[i].count;
		else
			rows[nr++] = rows[i];
	}
	qsort(rows, nr, sizeof(*rows), compare_counts);
	return nr;
}

static const struct symbol *find_symbol(const struct edge_end *end)
{
	return end->map ? map__find_symbol(end->map, end->offset) : NULL;
}

static void print_end(const struct edge_end *end, FILE *fp)
{
	const struct symbol *symbol = find_symbol(end);

	if (symbol) {
		escape__text(fp, symbol->name);
		fprintf(fp, "+%#" PRIx64 " ", end->offset - symbol->start);
	}
	fputc('(', fp);
	escape__text(fp, dso_name(end));
	fprintf(fp, "+%#" PRIx64 ")", end->offset);
}

static void print_row(const struct edge_row *row, FILE *fp)
{
	fprintf(fp, "%12" PRIu64 "  ", row->count);
	print_end(&row->from, fp);
	fputs(" => ", fp);
	print_end(&row->to, fp);
	fputc('\n', fp);
}

static void write_end(const struct edge_end *end, struct ibs_writer *writer)
{
	const struct symbol *symbol = find_symbol(end);

	ibs_writer__string(writer, dso_name(end));
	ibs_writer__address(writer, end->offset);
	ibs_writer__string(writer, symbol ? symbol->name : NULL);
}

static void write_rows(const struct edge_row *rows, size_t nr_rows, struct ibs_writer *writer)
{
	static const char * const columns[] = {
		"count", "from_dso", "from_offset", "from_symbol",
		"to_dso", "to_offset", "to_symbol",
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		ibs_writer__column(writer, columns[i]);
	for (size_t i = 0; i < nr_rows; i++) {
		ibs_writer__integer(writer, rows[i].count);
		write_end(&rows[i].from, writer);
		write_end(&rows[i].to, writer);
	}
	ibs_writer__finish(writer);
}

int edge_table__print(const struct itrace_edges *edges, enum ibs_format format, FILE *fp)
{
	struct edge_row *rows = calloc(add_up(edges, NULL).nr_rows + 1, sizeof(*rows));
	size_t nr_rows;

	if (!rows)
		return -ENOMEM;

	nr_rows = merge_rows(rows, add_up(edges, rows).nr_rows);
	if (format != IBS_FORMAT_TEXT)
		write_rows(rows, nr_rows, &(struct ibs_writer){ .fp = fp, .format = format });
	for (size_t i = 0; i < nr_rows && format == IBS_FORMAT_TEXT; i++)
		print_row(&rows[i], fp);
	free(rows);
	return 0;
}

void edge_table__print_summary(const struct itrace_edges *edges, enum ibs_format format, FILE *fp)
{
	struct ibs_writer writer = { .fp = fp, .format = format };
	struct totals totals = add_up(edges, NULL);
	u64 nr_gaps = itrace_edges__nr_gaps(edges);

	if (format == IBS_FORMAT_TEXT) {
		fprintf(fp,
			"Instructions:   %" PRIu64 "\nTaken branches: %" PRIu64
			"\nGaps:           %" PRIu64 "\n",
			totals.nr_insns, totals.nr_branches, nr_gaps);
		return;
	}

	ibs_writer__column(&writer, "instructions");
	ibs_writer__column(&writer, "branches");
	ibs_writer__column(&writer, "gaps");
	ibs_writer__integer(&writer, totals.nr_insns);
	ibs_writer__integer(&writer, totals.nr_branches);
	ibs_writer__integer(&writer, nr_gaps);
	ibs_writer__finish(&writer);
}
