// SPDX-License-Identifier: GPL-2.0
/* The main view: a row for each function, or for whatever else --sort names. */
#include <string.h>

#include "util/text/escape.h"
#include "util/op-profile/report.h"

#define MIN_LABEL_WIDTH	4

static int add_sample(struct ibs_report *report, struct ibs_profile *profile,
		      const struct ibs_sample *sample)
{
	struct ibs_sample_counts counts;
	int err;

	err = ibs_profile__add_sample(report, profile, sample, &counts);
	if (!err)
		err = ibs_rows__add(&profile->rows, sample, &counts);
	if (!err && report->browses && report->keys.within_function)
		err = ibs_rows__add(&profile->instructions, sample, &counts);
	return err;
}

size_t ibs_profile__sort_rows(struct ibs_profile *profile, const struct ibs_column *column,
			      float percent_limit)
{
	struct ibs_rows *rows = &profile->rows;
	size_t nr_shown = 0;

	profile->order = column->units & BIT(profile->unit) ? column : &ibs_columns[0];
	ibs_rows__sort(rows, profile->order, &profile->total);
	for (size_t i = 0; i < rows->nr; i++) {
		struct ibs_row *row = rows->row[i];

		if (ibs_column__passes_limit(profile->order, &row->stats, &profile->total,
					     percent_limit)) {
			rows->row[i] = rows->row[nr_shown];
			rows->row[nr_shown++] = row;
		}
	}
	return nr_shown;
}

/* Return the key whose label can best lose a character, or -1. A DSO's name matters least. */
static int label_to_shorten(const struct ibs_keys *keys, const struct ibs_label_widths *widths)
{
	int best = -1, most = 0;

	for (int key = 0; key < keys->nr; key++) {
		int room = widths->of[key] * (strcmp(keys->key[key]->name, "dso") ? 1 : 2);

		if (widths->of[key] > MIN_LABEL_WIDTH && room > most) {
			best = key;
			most = room;
		}
	}
	return best;
}

struct ibs_label_widths ibs_profile__fit_labels(const struct ibs_profile *profile, size_t nr_rows,
						int width)
{
	const struct ibs_rows *rows = &profile->rows;
	int excess = ibs_columns__width(profile->unit, profile->order) - width, key;
	struct ibs_label_widths widths = {};

	for (key = 0; key < rows->keys->nr; key++) {
		widths.of[key] = strlen(rows->keys->key[key]->heading);
		for (size_t i = 0; i < nr_rows; i++)
			widths.of[key] = max(widths.of[key],
					     escape__width(rows->row[i]->label[key]));
		excess += 1 + widths.of[key];
	}
	while (excess-- > 0 && (key = label_to_shorten(rows->keys, &widths)) >= 0)
		widths.of[key]--;
	return widths;
}

static void fprintf_label(const struct ibs_keys *keys, const struct ibs_label_widths *widths,
			  int key, const char *label, FILE *fp)
{
	int width = widths->of[key];

	/* The last label of a line is not padded. */
	if (key == keys->nr - 1)
		width = min(width, escape__width(label));
	fputc(' ', fp);
	escape__column(fp, label, width);
}

void ibs_profile__fprintf_headings(const struct ibs_profile *profile,
				   const struct ibs_label_widths *widths, char mark, FILE *fp)
{
	const struct ibs_keys *keys = profile->rows.keys;

	ibs_columns__fprintf_headings(profile->unit, profile->order, mark, fp);
	for (int key = 0; key < keys->nr; key++)
		fprintf_label(keys, widths, key, keys->key[key]->heading, fp);
	fputc('\n', fp);
}

void ibs_profile__fprintf_row(const struct ibs_profile *profile,
			      const struct ibs_label_widths *widths, const struct ibs_row *row,
			      FILE *fp)
{
	const struct ibs_keys *keys = profile->rows.keys;

	ibs_columns__fprintf(profile->unit, profile->order, &row->stats, &profile->total, fp);
	for (int key = 0; key < keys->nr; key++)
		fprintf_label(keys, widths, key, row->label[key], fp);
	fputc('\n', fp);
}

static void fprintf_profile(struct ibs_report *report, struct ibs_profile *profile, FILE *fp)
{
	size_t nr_rows = ibs_profile__sort_rows(profile, report->order, report->percent_limit);
	struct ibs_label_widths widths = ibs_profile__fit_labels(profile, nr_rows, report->width);

	ibs_profile__fprintf_summary(report, profile, fp);
	fputc('\n', fp);
	ibs_profile__fprintf_histogram(profile, fp);
	fputc('\n', fp);

	ibs_profile__fprintf_headings(profile, &widths, ' ', fp);
	for (size_t i = 0; i < nr_rows; i++)
		ibs_profile__fprintf_row(profile, &widths, profile->rows.row[i], fp);
	fputc('\n', fp);
}

static void write_profile(struct ibs_report *report, struct ibs_profile *profile)
{
	size_t nr_rows = ibs_profile__sort_rows(profile, report->order, report->percent_limit);
	unsigned int units = ibs_report__sampled_units(report);
	struct table_writer *writer = &report->writer;

	for (size_t i = 0; i < nr_rows; i++) {
		const struct ibs_row *row = profile->rows.row[i];

		table_writer__string(writer, amd_ibs__unit_name(profile->unit));
		for (int key = 0; key < report->keys.nr; key++)
			table_writer__string(writer, row->label[key]);
		ibs_columns__write(units, profile->unit, &row->stats, &profile->total, writer);
	}
}

static int print_rows(struct ibs_report *report)
{
	struct table_writer *writer = &report->writer;
	struct ibs_profile *profile;

	if (writer->format == TABLE_TEXT) {
		for (profile = NULL; (profile = ibs_report__next_profile(report, profile));)
			fprintf_profile(report, profile, writer->fp);
		fprintf(writer->fp,
			"Rates are in percent, and Lat, p95 and ToRet in cycles. %c is from fewer than %d samples.\n",
			IBS_FEW_MARK, IBS_ENOUGH_SAMPLES);
		if (!report->order->always)
			fprintf(writer->fp, "%s is %s: %s.\n", report->order->heading,
				report->order->name, report->order->help);
		return 0;
	}

	table_writer__column(writer, "pmu");
	for (int key = 0; key < report->keys.nr; key++)
		table_writer__column(writer, report->keys.key[key]->name);
	ibs_columns__declare(ibs_report__sampled_units(report), writer);

	for (profile = NULL; (profile = ibs_report__next_profile(report, profile));)
		write_profile(report, profile);
	return 0;
}

const struct ibs_view ibs_view_rows = {
	.needs_symbols		= true,
	.text_has_summary	= true,
	.sample			= add_sample,
	.print			= print_rows,
};
