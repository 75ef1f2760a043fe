// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "util/debug.h"
#include "util/strlist.h"
#include "origins.h"
#include "summary.h"

/* A row is the trace of one CPU or, if the CPU is unknown, of one ID on one sink. */
struct row {
	s64	sink;		/* each of these three is -1 if unknown */
	int	id, cpu;
	bool	has_decoder;
	u64	bytes, instructions, skipped;
};

struct table {
	struct row	*rows;
	size_t		nr_rows;
	u64		bytes, decoded_bytes, no_cpu_bytes, instructions, skipped;
};

void cs_etm_losses__add_binary(struct cs_etm_losses *losses, const char *name)
{
	if (!losses->binaries)
		losses->binaries = strlist__new(NULL, NULL);
	if (losses->binaries && name)
		strlist__add(losses->binaries, name);
}

void cs_etm_losses__add_unmapped(struct cs_etm_losses *losses, u64 address)
{
	if (!losses->has_unmapped)
		losses->unmapped_address = address;
	losses->has_unmapped = true;
}

static struct row row_of(const struct cs_etm_ids *ids, const struct cs_etm_origin *origin, int id)
{
	const struct cs_etm_source *source = &origin->sources[id];
	int cpu = source->unit ? source->cpu : origin->cpu;
	const struct cs_etm_cpu *unit = cs_etm_ids__cpu(ids, cpu);

	if (origin->raw)
		id = unit && unit->id ? unit->id : -1;

	return (struct row){
		.sink = unit && unit->has_sink ? (s64)unit->sink : -1,
		.id = id,
		.cpu = source->unit ? source->cpu : -1,
		.has_decoder = source->unit,
		.bytes = source->bytes,
		.instructions = source->instructions,
		.skipped = source->skipped,
	};
}

static int compare_rows(const void *a, const void *b)
{
	const struct row *left = a, *right = b;

	if (left->cpu != right->cpu)
		return (unsigned int)left->cpu < (unsigned int)right->cpu ? -1 : 1;
	if (left->sink != right->sink)
		return left->sink < right->sink ? -1 : 1;
	return left->id - right->id;
}

static u64 decoded_bytes(const struct row *row)
{
	return row->has_decoder ? row->bytes - min(row->skipped, row->bytes) : 0;
}

static void merge_rows(struct table *table)
{
	size_t nr = 0;

	qsort(table->rows, table->nr_rows, sizeof(*table->rows), compare_rows);
	for (size_t i = 0; i < table->nr_rows; i++) {
		struct row *row = &table->rows[i], *into = &table->rows[nr ? nr - 1 : 0];

		if (!nr || compare_rows(into, row)) {
			table->rows[nr++] = *row;
			continue;
		}
		into->bytes += row->bytes;
		into->instructions += row->instructions;
		into->skipped += row->skipped;
	}
	table->nr_rows = nr;
}

static int fill_table(struct table *table, const struct cs_etm_origins *origins)
{
	const struct cs_etm_origin *origin;
	size_t nr = 1;

	list_for_each_entry(origin, &origins->list, node)
		nr += origin->nr_known + origin->nr_unknown;
	table->rows = calloc(nr, sizeof(*table->rows));
	if (!table->rows)
		return -ENOMEM;

	list_for_each_entry(origin, &origins->list, node) {
		for (int id = 0; id < CS_ETM_NR_IDS; id++) {
			if (origin->sources[id].bytes)
				table->rows[table->nr_rows++] = row_of(origins->ids, origin, id);
		}
	}
	merge_rows(table);

	for (const struct row *row = table->rows; row < table->rows + table->nr_rows; row++) {
		table->bytes += row->bytes;
		table->decoded_bytes += decoded_bytes(row);
		table->no_cpu_bytes += row->has_decoder ? 0 : row->bytes;
		table->instructions += row->instructions;
		table->skipped += row->skipped;
	}
	return 0;
}

/* Rounds down, so that 100% means all. */
static unsigned int percent(u64 part, u64 whole)
{
	return whole ? 100 * part / whole : 0;
}

static void print_cell(FILE *out, const char *format, int width, s64 value, const char *unknown)
{
	if (value < 0)
		fprintf(out, "%*s", width, unknown);
	else
		fprintf(out, format, width, (u64)value);
}

/* Packets that lead to no instruction at all have been read, but are of no use. */
static u64 useful_bytes(const struct table *table, const struct cs_etm_losses *losses)
{
	if (!table->instructions)
		return 0;
	return table->decoded_bytes - min(table->decoded_bytes, losses->damaged_bytes);
}

static void print_table(FILE *out, const struct table *table, const struct cs_etm_losses *losses)
{
	if (!table->bytes) {
		fputs("CoreSight: The recording holds no trace.\n", out);
		return;
	}

	fprintf(out, "CoreSight: Decoded %u%% of %" PRIu64 " bytes of trace, into %" PRIu64
		" instructions.\n", percent(useful_bytes(table, losses), table->bytes),
		table->bytes, table->instructions);
	fprintf(out, "%6s%10s%12s%14s%14s\n", "CPU", "Trace ID", "Sink", "Bytes", "Instructions");
	for (const struct row *row = table->rows; row < table->rows + table->nr_rows; row++) {
		print_cell(out, "%*" PRIu64, 6, row->cpu, "none");
		print_cell(out, "%#*" PRIx64, 10, row->id, "-");
		print_cell(out, "%#*" PRIx64, 12, row->sink, "-");
		fprintf(out, "%14" PRIu64 "%14" PRIu64 "\n", row->bytes, row->instructions);
	}
}

static const struct row *row_of_cpu(const struct table *table, int cpu)
{
	for (const struct row *row = table->rows; row < table->rows + table->nr_rows; row++) {
		if (row->cpu == cpu)
			return row;
	}
	return NULL;
}

static void explain_cpus(FILE *out, const struct table *table, const struct cs_etm_ids *ids)
{
	/* An old kernel writes no ID records at all, and the header is then right. */
	if (!ids->nr_hw_ids && !table->no_cpu_bytes)
		return;

	for (struct cs_etm_cpu *c = ids->cpus; c < cs_etm_ids__end(ids); c++) {
		const struct row *row = row_of_cpu(table, c->cpu);

		if (c->id)
			continue;
		if (row && row->id < 0)
			fprintf(out,
				"CPU %d has no trace ID record. It has a sink of its own, so its trace was decoded.\n",
				c->cpu);
		else if (row)
			fprintf(out,
				"CPU %d has no trace ID record. Its trace was decoded with the header's ID, %#x.\n",
				c->cpu, row->id);
		else if (c->use == CS_ETM_CPU_TRACED || (c->use && table->no_cpu_bytes))
			fprintf(out,
				"CPU %d has no trace ID record, and none of its trace was decoded.\n",
				c->cpu);
	}
}

static void explain_ids(FILE *out, const struct table *table)
{
	if (!table->no_cpu_bytes)
		return;

	for (const struct row *row = table->rows; row < table->rows + table->nr_rows; row++) {
		if (!row->has_decoder)
			fprintf(out, "Trace ID %#x has no CPU: %" PRIu64
				" bytes were not decoded.\n",
				row->id, row->bytes);
	}
	fprintf(out,
		"Older kernels lose a CPU's record if the ring buffer is full. Try a larger one (perf record -m).\n");
}

static void explain_losses(FILE *out, const struct table *table, const struct cs_etm_losses *losses)
{
	struct str_node *binary;

	if (losses->binaries) {
		strlist__for_each_entry(binary, losses->binaries)
			fprintf(out, "Binary not found: %s\n", binary->s);
		fprintf(out,
			"Trace cannot be followed without the code. See --symfs, --vmlinux and perf archive.\n");
	}
	if (losses->has_unmapped && table->skipped)
		fprintf(out, "The trace has addresses at which nothing is mapped, such as %#" PRIx64
			".\n",
			losses->unmapped_address);
	if (losses->missing_bytes)
		fprintf(out, "AUX records describe %" PRIu64
			" bytes of trace that are not in the recording.\n",
			losses->missing_bytes);
	if (losses->damaged_bytes)
		fprintf(out, "The trace is damaged: %" PRIu64
			" bytes were skipped after decoder errors.\n",
			losses->damaged_bytes);
	if (losses->undescribed_bytes)
		fprintf(out, "No AUX record describes %" PRIu64
			" bytes. They were decoded all the same.\n",
			losses->undescribed_bytes);
}

int cs_etm_summary__print(const struct cs_etm_origins *origins, const struct cs_etm_losses *losses,
			  u64 *nr_bytes, u64 *nr_decoded)
{
	struct table table = {};
	char *text = NULL;
	long table_size;
	size_t size;
	FILE *out;
	int err = fill_table(&table, origins);

	if (err)
		return err;

	*nr_bytes = table.bytes + losses->missing_bytes;
	*nr_decoded = useful_bytes(&table, losses);

	/* Print a single message, because the TUI shows each one in a window of its own. */
	err = -ENOMEM;
	out = open_memstream(&text, &size);
	if (!out)
		goto out_free;

	print_table(out, &table, losses);
	table_size = ftell(out);
	explain_cpus(out, &table, origins->ids);
	explain_ids(out, &table);
	explain_losses(out, &table, losses);
	if (fclose(out))
		goto out_free;

	if (!table.instructions || size > (size_t)table_size)
		ui__warning("%s", text);
	else
		pr_debug("%s", text);
	err = 0;
out_free:
	free(text);
	free(table.rows);
	return err;
}
