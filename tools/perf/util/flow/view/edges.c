// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/auxtrace/edges.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/symbol.h"
#include "util/text/escape.h"
#include "edges.h"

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
	struct flow_functions	*functions;
	u64			nr_insns, nr_branches;
	struct edge_row		*rows;		/* if this is NULL, they are only counted */
	size_t			nr_rows;
};

static struct edge_end find_end(struct itrace_location location)
{
	const struct itrace_region *region = location.region;

	if (!region)
		return (struct edge_end){ .offset = location.offset };
	return (struct edge_end){
		.map = region->file->map,
		.offset = itrace_region__dso_offset(region, location.offset),
	};
}

static bool is_selected(struct flow_functions *functions, struct itrace_location location)
{
	const struct flow_function *function;

	if (!symbol_conf.dso_list && !symbol_conf.sym_list)
		return true;

	function = flow_functions__find(functions, location).function;
	return function && flow_function__is_selected(function);
}

static int add_edge(void *data, const struct itrace_edge *edge)
{
	struct totals *totals = data;

	if (!is_selected(totals->functions, edge->from))
		return 0;

	if (totals->rows)
		totals->rows[totals->nr_rows] = (struct edge_row){
			find_end(edge->from), find_end(edge->to), edge->count
		};
	totals->nr_rows++;
	totals->nr_branches += edge->count;
	return 0;
}

static int add_block(void *data, const struct itrace_block *block, unsigned int nr_insns, u64 count)
{
	struct totals *totals = data;

	if (is_selected(totals->functions,
			(struct itrace_location){ block->region, block->offset }))
		totals->nr_insns += nr_insns * count;
	return 0;
}

static struct totals add_up(const struct itrace_edges *edges, struct flow_functions *functions,
			    struct edge_row *rows)
{
	struct totals totals = { .functions = functions, .rows = rows };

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

static void write_end(const struct edge_end *end, struct table_writer *writer)
{
	const struct symbol *symbol = find_symbol(end);

	table_writer__string(writer, dso_name(end));
	table_writer__address(writer, end->offset);
	table_writer__string(writer, symbol ? symbol->name : NULL);
}

static void write_rows(const struct edge_row *rows, size_t nr_rows, struct table_writer *writer)
{
	static const char * const columns[] = {
		"count", "from_dso", "from_offset", "from_symbol",
		"to_dso", "to_offset", "to_symbol", NULL
	};

	table_writer__columns(writer, columns);
	for (size_t i = 0; i < nr_rows; i++) {
		table_writer__integer(writer, rows[i].count);
		write_end(&rows[i].from, writer);
		write_end(&rows[i].to, writer);
	}
	table_writer__finish(writer);
}

void flow_edges__print(const struct itrace_edges *edges, struct flow_functions *functions,
		       struct table_writer *writer)
{
	size_t nr_rows = add_up(edges, functions, NULL).nr_rows;
	struct edge_row *rows = must_alloc(calloc(nr_rows + 1, sizeof(*rows)));

	nr_rows = merge_rows(rows, add_up(edges, functions, rows).nr_rows);
	if (writer->format != TABLE_TEXT)
		write_rows(rows, nr_rows, writer);
	for (size_t i = 0; i < nr_rows && writer->format == TABLE_TEXT; i++)
		print_row(&rows[i], writer->fp);
	free(rows);
}

void flow_edges__print_summary(const struct itrace_edges *edges, struct flow_functions *functions,
			       struct table_writer *writer)
{
	struct totals totals = add_up(edges, functions, NULL);
	u64 nr_gaps = itrace_edges__nr_gaps(edges);

	if (writer->format == TABLE_TEXT) {
		fprintf(writer->fp,
			"Instructions:   %" PRIu64 "\nTaken branches: %" PRIu64
			"\nGaps:           %" PRIu64 "\n",
			totals.nr_insns, totals.nr_branches, nr_gaps);
		return;
	}

	table_writer__column(writer, "instructions");
	table_writer__column(writer, "branches");
	table_writer__column(writer, "gaps");
	table_writer__integer(writer, totals.nr_insns);
	table_writer__integer(writer, totals.nr_branches);
	table_writer__integer(writer, nr_gaps);
	table_writer__finish(writer);
}
