// SPDX-License-Identifier: GPL-2.0
/* --samples: a row for each sample, written as it comes. */
#include <errno.h>
#include <inttypes.h>
#include <linux/time64.h>

#include "util/text/escape.h"
#include "util/op-profile/report.h"
#include "util/addr_location.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "util/thread.h"

static void fprintf_sample(const struct ibs_sample *ibs, FILE *fp)
{
	const struct perf_sample *sample = ibs->sample;
	const struct symbol *sym = ibs->code->sym;

	escape__text(fp, thread__comm_str(ibs->code->thread) ?: "");
	fprintf(fp, " %d [%03d] %" PRIu64 ".%09" PRIu64 " %s ", (int)sample->tid, (int)sample->cpu,
		(u64)(sample->time / NSEC_PER_SEC), (u64)(sample->time % NSEC_PER_SEC),
		amd_ibs__unit_name(ibs->record.regs.unit));
	escape__text(fp, ibs_sample__symbol_name(ibs));
	if (sym)
		fprintf(fp, "+0x%" PRIx64, ibs->code->addr - sym->start);
	fputs(" (", fp);
	escape__text(fp, ibs_sample__dso_name(ibs));
	fputc(')', fp);
	ibs_record__fprintf(&ibs->record, fp);
	fputc('\n', fp);
}

static void declare_columns(struct table_writer *writer, unsigned int units)
{
	static const char * const names[] = {
		"pmu", "time_ns", "cpu", "pid", "tid", "comm", "period", "dso", "symbol", "offset",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		table_writer__column(writer, names[i]);
	for (int field = 0; field < IBS_NR_FIELDS; field++) {
		if (ibs_fields[field].units & units)
			table_writer__column(writer, ibs_fields[field].name);
	}
}

static void write_id(struct table_writer *writer, u32 id)
{
	if ((int)id < 0)
		table_writer__absent(writer);
	else
		table_writer__integer(writer, id);
}

static void write_field(struct table_writer *writer, const struct ibs_record *record,
			enum ibs_field field)
{
	enum ibs_field_type type = ibs_fields[field].type;

	if (!ibs_record__has(record, field))
		table_writer__absent(writer);
	else if (type == IBS_FLAG)
		table_writer__flag(writer, record->value[field]);
	else if (type == IBS_NUMBER)
		table_writer__integer(writer, record->value[field]);
	else if (type == IBS_ADDRESS)
		table_writer__address(writer, record->value[field]);
	else
		table_writer__string(writer, ibs_source__name(record->value[field]));
}

static void write_sample(struct table_writer *writer, unsigned int units,
			 const struct ibs_sample *ibs)
{
	const struct perf_sample *sample = ibs->sample;
	const struct symbol *sym = ibs->code->sym;

	if (!writer->nr_columns)
		declare_columns(writer, units);

	table_writer__string(writer, amd_ibs__unit_name(ibs->record.regs.unit));
	if (sample->time == (u64)-1)
		table_writer__absent(writer);
	else
		table_writer__integer(writer, sample->time);
	write_id(writer, sample->cpu);
	write_id(writer, sample->pid);
	write_id(writer, sample->tid);
	table_writer__string(writer, thread__comm_str(ibs->code->thread));
	table_writer__integer(writer, sample->period);
	table_writer__string(writer, ibs->code->map ? ibs_sample__dso_name(ibs) : NULL);
	table_writer__string(writer, sym ? sym->name : NULL);
	if (sym)
		table_writer__address(writer, ibs->code->addr - sym->start);
	else
		table_writer__absent(writer);

	for (int field = 0; field < IBS_NR_FIELDS; field++) {
		if (ibs_fields[field].units & units)
			write_field(writer, &ibs->record, field);
	}
}

static int print_sample(struct ibs_report *report, struct ibs_profile *profile __maybe_unused,
			const struct ibs_sample *sample)
{
	if (report->writer.format == TABLE_TEXT)
		fprintf_sample(sample, report->writer.fp);
	else
		write_sample(&report->writer, report->units, sample);
	return ferror_unlocked(report->writer.fp) ? -EIO : 0;
}

const struct ibs_view ibs_view_samples = { .needs_symbols = true, .sample = print_sample };
