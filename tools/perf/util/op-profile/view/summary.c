// SPDX-License-Identifier: GPL-2.0
/* --summary and --histogram: the rates of a whole recording, and its latencies by data source. */
#include <inttypes.h>
#include <math.h>

#include "util/op-profile/report.h"
#include "util/sample.h"

#define BAR_WIDTH	16

static const char * const bucket_names[IBS_NR_BUCKETS] = {
	"below_16", "below_32", "below_64", "below_128", "below_256", "below_512", "below_1024",
	"from_1024",
};

static unsigned int bucket_of(int cycles)
{
	unsigned int bucket = 0;

	while (bucket < IBS_NR_BUCKETS - 1 && cycles >= IBS_FIRST_BUCKET_LIMIT << bucket)
		bucket++;
	return bucket;
}

static bool is_attempted_fetch(struct ibs_report *report, const struct ibs_record *record)
{
	return record->regs.unit == IBS_UNIT_FETCH &&
	       ibs_record__matches(record, ibs_decoder__ruleset(&report->decoder, record),
				   report->attempted_event);
}

/* Return the class of samples that the histogram divides among the data sources. */
static enum ibs_class histogram_class(enum ibs_unit unit)
{
	return unit == IBS_UNIT_OP ? IBS_C_LOAD : IBS_C_TIMED;
}

int ibs_profile__add_sample(struct ibs_report *report, struct ibs_profile *profile,
			    const struct ibs_sample *sample, struct ibs_sample_counts *counts)
{
	const struct ibs_record *record = &sample->record;

	*counts = ibs_record__classify(record, sample->sample->period,
				       is_attempted_fetch(report, record));

	if (counts->classes & BIT(histogram_class(profile->unit))) {
		enum ibs_source source = record->value[IBS_F_SOURCE];
		int err = ibs_stats__add(&profile->sources[source].stats, counts);

		if (err)
			return err;
		if (counts->classes & BIT(IBS_C_TIMED))
			profile->sources[source].buckets[bucket_of(counts->latency)]++;
	}
	return ibs_stats__add(&profile->total, counts);
}

static int add_sample(struct ibs_report *report, struct ibs_profile *profile,
		      const struct ibs_sample *sample)
{
	struct ibs_sample_counts counts;

	return ibs_profile__add_sample(report, profile, sample, &counts);
}

/* Print the figure of column @name between @before and @after, or nothing if it has none. */
static void fprintf_figure(FILE *fp, const struct ibs_stats *stats, const char *before,
			   const char *name, const char *after)
{
	const struct ibs_column *column = ibs_column__find(name);
	double value = ibs_column__value(column, stats, stats);
	bool rate = column->kind == IBS_COLUMN_RATE;

	if (isnan(value))
		return;
	fprintf(fp, "%s%.*f%s", before, rate, value, rate ? "%" : "");
	if (ibs_column__has_few_samples(column, stats))
		fputc(IBS_FEW_MARK, fp);
	fputs(after, fp);
}

static void summarize_ops(const struct ibs_stats *total, FILE *fp)
{
	fprintf(fp, "Branches: %" PRIu64, total->samples[IBS_C_BRANCH]);
	fprintf_figure(fp, total, ", ", "mispredict", " mispredicted");

	fprintf(fp, "\nLoads:    %" PRIu64, total->samples[IBS_C_LOAD]);
	fprintf_figure(fp, total, ", ", "l1", " from the L1");
	fprintf_figure(fp, total, ", ", "dram", " from DRAM");
	fprintf_figure(fp, total, ", ", "remote", " remote");
	fprintf_figure(fp, total, "; a miss takes ", "latency", " cycles");
	fprintf_figure(fp, total, ", p95 ", "latency_p95", "");

	fprintf(fp, "\nAccesses: %" PRIu64, total->samples[IBS_C_TRANSLATED]);
	fprintf_figure(fp, total, ", ", "dtlb_miss", " missed the L1 dTLB");
	fprintf_figure(fp, total, ", ", "dtlb_walk", " both levels");
	fputc('\n', fp);
}

static void summarize_fetches(const struct ibs_stats *total, FILE *fp)
{
	fprintf(fp, "Completed: %" PRIu64, total->samples[IBS_C_TIMED]);
	fprintf_figure(fp, total, ", in ", "latency", " cycles");
	fprintf_figure(fp, total, ", p95 ", "latency_p95", "");

	fprintf(fp, "\nAttempted: %" PRIu64, total->samples[IBS_C_TRANSLATED]);
	fprintf_figure(fp, total, ", of which ", "itlb_miss", " missed the L1 iTLB");
	fprintf_figure(fp, total, ", ", "op_cache_miss", " the op cache");
	fprintf_figure(fp, total, ", ", "icache_miss", " the instruction cache");
	fputc('\n', fp);
}

static bool is_biased(const struct ibs_profile *profile)
{
	return profile->filtered && !profile->whole;
}

static void summarize_loss(const struct ibs_profile *profile, FILE *fp)
{
	const struct ibs_loss *loss = &profile->loss;

	if (loss->no_room)
		fprintf(fp, "Lost %" PRIu64 " samples, %.1f%% of all, to a full buffer, %s\n",
			loss->no_room, ibs_profile__percent_of_taken(profile, loss->no_room),
			"so busy phases have too small a share. Raise -m or the period.");
	if (loss->inexact)
		fprintf(fp, "Dropped %" PRIu64 " samples, %.1f%% of all, %s\n", loss->inexact,
			ibs_profile__percent_of_taken(profile, loss->inexact),
			"for an invalid RIP, as :pp asks.");
}

void ibs_profile__fprintf_summary(const struct ibs_report *report,
				  const struct ibs_profile *profile, FILE *fp)
{
	const struct ibs_decoder *decoder = &report->decoder;
	bool op = profile->unit == IBS_UNIT_OP;

	fprintf(fp, "%s: %" PRIu64 " samples for about %.0f %s", amd_ibs__unit_name(profile->unit),
		profile->nr_samples, profile->total.weight[IBS_C_ALL],
		!op ? "fetches" : profile->tagged_by_cycles ? "cycles" : "ops");
	if (decoder->has_cpuid)
		fprintf(fp, ", on family %Xh model %Xh", decoder->cpu.family, decoder->cpu.model);
	if (profile->nr_invalid_rips)
		fprintf(fp, "; %" PRIu64 " with an invalid RIP", profile->nr_invalid_rips);
	fputc('\n', fp);

	summarize_loss(profile, fp);
	if (profile->tagged_by_cycles)
		fputs("Ops were tagged by cycles, so those that follow a stall weigh more.\n", fp);
	if (profile->nr_throttles)
		fprintf(fp, "Sampling was throttled %" PRIu64 " times, %s\n", profile->nr_throttles,
			"so fast code has too small a share. Use a longer period.");
	if (is_biased(profile))
		fputs("The recording was filtered: rates are among the samples that passed.\n", fp);

	if (op)
		summarize_ops(&profile->total, fp);
	else
		summarize_fetches(&profile->total, fp);
}

static int print_summary(struct ibs_report *report)
{
	unsigned int units = ibs_report__sampled_units(report);
	struct table_writer *writer = &report->writer;
	const struct ibs_profile *profile;

	if (writer->format == TABLE_TEXT) {
		for (profile = NULL; (profile = ibs_report__next_profile(report, profile));)
			ibs_profile__fprintf_summary(report, profile, writer->fp);
		return 0;
	}

	table_writer__column(writer, "pmu");
	table_writer__column(writer, "period");
	table_writer__column(writer, "tagged_by_cycles");
	table_writer__column(writer, "filtered");
	table_writer__column(writer, "invalid_rips");
	table_writer__column(writer, "throttles");
	ibs_columns__declare(units, writer);
	table_writer__column(writer, "lost");
	table_writer__column(writer, "lost_share");

	for (profile = NULL; (profile = ibs_report__next_profile(report, profile));) {
		u64 lost = profile->loss.no_room + profile->loss.inexact;

		table_writer__string(writer, amd_ibs__unit_name(profile->unit));
		table_writer__integer(writer, fmin(profile->total.weight[IBS_C_ALL], 0x1p63));
		table_writer__flag(writer, profile->tagged_by_cycles);
		table_writer__flag(writer, is_biased(profile));
		table_writer__integer(writer, profile->nr_invalid_rips);
		table_writer__integer(writer, profile->nr_throttles);
		ibs_columns__write(units, profile->unit, &profile->total, &profile->total, writer);
		table_writer__integer(writer, lost);
		table_writer__real(writer, ibs_profile__percent_of_taken(profile, lost));
	}
	return 0;
}

const struct ibs_view ibs_view_summary = {
	.text_has_summary = true, .sample = add_sample, .print = print_summary,
};

/* The figures of one data source. Its latencies are NaN for loads that hit the L1. */
struct source_figures {
	u64 samples;
	double share, mean, p95, latency_share;
	bool few;
};

static struct source_figures figures_of(const struct ibs_profile *profile, enum ibs_source source)
{
	const struct ibs_stats *stats = &profile->sources[source].stats, *total = &profile->total;
	const struct ibs_column *mean = ibs_column__find("latency");
	double all_sources = total->weight[histogram_class(profile->unit)];

	return (struct source_figures){
		.samples = stats->samples[IBS_C_ALL],
		.share	 = 100 * stats->weight[IBS_C_ALL] / all_sources,
		.mean	 = ibs_column__value(mean, stats, total),
		.p95	 = ibs_column__value(ibs_column__find("latency_p95"), stats, total),
		.few	 = ibs_column__has_few_samples(mean, stats),
		.latency_share = ibs_column__value(ibs_column__find("latency_share"), stats, total),
	};
}

static void fprintf_source(const struct ibs_profile *profile, enum ibs_source source, FILE *fp)
{
	struct source_figures figures = figures_of(profile, source);
	char mark = figures.few ? IBS_FEW_MARK : ' ';

	fprintf(fp, "%-12s %8" PRIu64 " %5.1f", ibs_source__name(source), figures.samples,
		figures.share);
	if (isnan(figures.mean)) {
		fputc('\n', fp);
		return;
	}

	fprintf(fp, " %5.0f%c%5.0f%c", figures.mean, mark, figures.p95, mark);
	for (int bucket = 0; bucket < IBS_NR_BUCKETS; bucket++) {
		if (profile->sources[source].buckets[bucket])
			fprintf(fp, " %6" PRIu64, profile->sources[source].buckets[bucket]);
		else
			fprintf(fp, " %6s", ".");
	}
	if (!isnan(figures.latency_share)) {
		fprintf(fp, "  %5.1f", figures.latency_share);
		for (int i = 0; (i + 0.5) * 100 < figures.latency_share * BAR_WIDTH; i++)
			fputs(i ? "#" : " #", fp);
	}
	fputc('\n', fp);
}

void ibs_profile__fprintf_histogram(const struct ibs_profile *profile, FILE *fp)
{
	char heading[16];

	if (!profile->total.samples[histogram_class(profile->unit)])
		return;

	fprintf(fp, "%-12s %8s %5s %5s %5s ", "Source",
		profile->unit == IBS_UNIT_OP ? "Loads" : "Fetches", "%", "Lat", "p95");
	for (int bucket = 0; bucket < IBS_NR_BUCKETS; bucket++) {
		bool last = bucket == IBS_NR_BUCKETS - 1;

		snprintf(heading, sizeof(heading), "%s%d", last ? ">=" : "<",
			 IBS_FIRST_BUCKET_LIMIT << (bucket - last));
		fprintf(fp, " %6s", heading);
	}
	fputs("  % of latency\n", fp);

	for (int source = 0; source < IBS_NR_SOURCES; source++) {
		if (profile->sources[source].stats.samples[IBS_C_ALL])
			fprintf_source(profile, source, fp);
	}
}

static void write_source(const struct ibs_profile *profile, enum ibs_source source,
			 struct table_writer *writer)
{
	struct source_figures figures = figures_of(profile, source);

	table_writer__string(writer, amd_ibs__unit_name(profile->unit));
	table_writer__string(writer, ibs_source__name(source));
	table_writer__integer(writer, figures.samples);
	table_writer__real(writer, figures.share);
	table_writer__real(writer, figures.mean);
	table_writer__real(writer, figures.p95);
	table_writer__real(writer, figures.latency_share);
	table_writer__string(writer, figures.few ? "latency latency_p95" : "");
	for (int bucket = 0; bucket < IBS_NR_BUCKETS; bucket++)
		table_writer__integer(writer, profile->sources[source].buckets[bucket]);
}

static int print_histogram(struct ibs_report *report)
{
	static const char * const names[] = {
		"pmu", "source", "samples", "share", "latency", "latency_p95", "latency_share",
		"few_samples",
	};
	struct table_writer *writer = &report->writer;
	const struct ibs_profile *profile;

	if (writer->format == TABLE_TEXT) {
		for (profile = NULL; (profile = ibs_report__next_profile(report, profile));)
			ibs_profile__fprintf_histogram(profile, writer->fp);
		return 0;
	}

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		table_writer__column(writer, names[i]);
	for (int bucket = 0; bucket < IBS_NR_BUCKETS; bucket++)
		table_writer__column(writer, bucket_names[bucket]);

	for (profile = NULL; (profile = ibs_report__next_profile(report, profile));) {
		for (int source = 0; source < IBS_NR_SOURCES; source++) {
			if (profile->sources[source].stats.samples[IBS_C_ALL])
				write_source(profile, source, writer);
		}
	}
	return 0;
}

const struct ibs_view ibs_view_histogram = { .sample = add_sample, .print = print_histogram };
