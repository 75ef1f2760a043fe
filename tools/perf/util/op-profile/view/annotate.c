// SPDX-License-Identifier: GPL-2.0
/* --annotate: the listing of each function that has a given name. */
#include <errno.h>
#include <string.h>

#include "util/text/escape.h"
#include "util/op-profile/listing.h"
#include "util/op-profile/report.h"
#include "util/addr_location.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/symbol.h"

static int add_sample(struct ibs_report *report, struct ibs_profile *profile,
		      const struct ibs_sample *sample)
{
	struct ibs_sample_counts counts;

	if (!sample->code->sym || strcmp(sample->code->sym->name, report->function) != 0)
		return 0;
	return ibs_profile__add_sample(report, profile, sample, &counts) ?:
	       ibs_rows__add(&profile->rows, sample, &counts) ?:
	       ibs_rows__add(&profile->instructions, sample, &counts);
}

static void fprintf_listing(const struct ibs_report *report, const struct ibs_listing *listing,
			    const char *dso)
{
	FILE *fp = report->writer.fp;

	fprintf(fp, "%s: ", amd_ibs__unit_name(listing->profile->unit));
	escape__text(fp, report->function);
	fputs(" in ", fp);
	escape__text(fp, dso);
	fputc('\n', fp);

	ibs_listing__fprintf_headings(listing, fp);
	for (size_t i = 0; i < listing->nr; i++)
		ibs_listing__fprintf_line(listing, i, report->width, fp);
}

static void write_listing(struct ibs_report *report, const struct ibs_listing *listing,
			  const char *dso)
{
	static const char * const names[] = { "pmu", "dso", "symbol", "srcline", "offset", "text" };
	unsigned int units = ibs_report__sampled_units(report);
	enum ibs_unit unit = listing->profile->unit;
	struct table_writer *writer = &report->writer;

	if (!writer->nr_columns) {
		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			table_writer__column(writer, names[i]);
		ibs_columns__declare(units, writer);
	}

	for (size_t i = 0; i < listing->nr; i++) {
		const struct ibs_listing_line *line = &listing->line[i];

		table_writer__string(writer, amd_ibs__unit_name(unit));
		table_writer__string(writer, dso);
		table_writer__string(writer, report->function);
		table_writer__string(writer, line->location);
		if (line->offset == -1)
			table_writer__absent(writer);
		else
			table_writer__address(writer, line->offset);
		table_writer__string(writer, line->text);
		ibs_columns__write(units, unit, &line->stats, &listing->total, writer);
	}
}

static int print_function(struct ibs_report *report, const struct ibs_profile *profile,
			  const struct ibs_row *row)
{
	const char *dso = dso__short_name(map__dso(row->map));
	struct ibs_listing listing;
	int err;

	err = ibs_listing__init(&listing, profile, row);
	if (err)
		pr_err("Cannot annotate %s: %s\n", report->function, listing.error);
	else if (report->writer.format == TABLE_TEXT)
		fprintf_listing(report, &listing, dso);
	else
		write_listing(report, &listing, dso);
	ibs_listing__exit(&listing);
	return err;
}

static int print_functions(struct ibs_report *report)
{
	struct ibs_profile *profile;
	bool found = false;
	int err = 0;

	for (profile = NULL; (profile = ibs_report__next_profile(report, profile));) {
		ibs_rows__sort(&profile->rows, report->order, &profile->total);
		for (size_t i = 0; i < profile->rows.nr; i++) {
			err = print_function(report, profile, profile->rows.row[i]) ?: err;
			found = true;
		}
	}
	if (found)
		return err;

	pr_err("No sample is in a function called '%s'.\n", report->function);
	return -ENOENT;
}

const struct ibs_view ibs_view_annotate = {
	.needs_symbols	= true,
	.sample		= add_sample,
	.print		= print_functions,
};
