/* SPDX-License-Identifier: GPL-2.0 */
/* perf ibs report: one pass over a recording, and the views of what it gathered. */
#ifndef __PERF_OP_PROFILE_REPORT_H
#define __PERF_OP_PROFILE_REPORT_H

#include "util/amd-ibs/decode/decoder.h"
#include "util/amd-ibs/decode/loss.h"
#include "util/amd-ibs/event/hidden-phys.h"
#include "rows.h"
#include "util/export/writer.h"
#include "util/tool.h"

/* Each bucket of the histogram ends at twice the limit of the one before. The last has no end. */
#define IBS_NR_BUCKETS		8
#define IBS_FIRST_BUCKET_LIMIT	16

struct ibs_report;
struct perf_session;
struct perf_time_interval;

/* The totals of one IBS unit. Each view fills in only what it shows. */
struct ibs_profile {
	enum ibs_unit unit;
	u64 nr_samples, nr_invalid_rips, nr_throttles;
	u64 nr_recorded;		/* this includes the samples that the options leave out */
	struct ibs_loss loss;
	struct amd_ibs_phys_watch phys_watch;
	bool tagged_by_cycles;
	bool whole, filtered;		/* whether any event was unfiltered, and any filtered */
	struct evsel *evsel;		/* any event of this unit */
	struct ibs_stats total;
	struct {
		struct ibs_stats stats;
		u64 buckets[IBS_NR_BUCKETS];
	} sources[IBS_NR_SOURCES];
	struct ibs_rows rows, instructions;
	const struct ibs_column *order;	/* the column that @rows were last sorted by */
	u64 events[IBS_MAX_PSEUDO_EVENTS];
};

struct ibs_view {
	bool needs_symbols;		/* if so, the records are sorted by time */
	bool text_has_summary;
	int (*sample)(struct ibs_report *report, struct ibs_profile *profile,
		      const struct ibs_sample *sample);
	int (*print)(struct ibs_report *report);	/* NULL if it prints as samples come */
};

extern const struct ibs_view ibs_view_rows, ibs_view_summary, ibs_view_histogram;
extern const struct ibs_view ibs_view_totals, ibs_view_samples, ibs_view_annotate;

struct ibs_report {
	/* The caller sets these. */
	const struct ibs_view *view;
	struct table_writer writer;
	unsigned int units;		/* a bit for each unit to report on */
	struct ibs_keys keys;
	const struct ibs_column *order;
	const char *function;		/* for ibs_view_annotate */
	bool browses;
	int width;
	float percent_limit;
	unsigned long *cpus;		/* a bitmap, or NULL for all */
	struct perf_time_interval *times;
	int nr_times;

	struct perf_tool tool;
	struct perf_session *session;
	struct ibs_decoder decoder;
	struct ibs_losses losses;
	struct ibs_keys instruction_keys;
	struct ibs_profile profiles[IBS_NR_UNITS];
	int attempted_event;		/* the number of the pseudo event ibs_fetch:ATTEMPTED */
};

/* Iterate over the units that have samples, ops first. NULL starts and ends the iteration. */
struct ibs_profile *ibs_report__next_profile(struct ibs_report *report,
					     const struct ibs_profile *profile);

/* Set up @report->tool. The caller then makes a session with it, and sets @report->session. */
int ibs_report__init(struct ibs_report *report);
void ibs_report__exit(struct ibs_report *report);

/* Process the session, and warn about skipped samples. It is an error if no sample is left. */
int ibs_report__process(struct ibs_report *report);

/* Return a mask with a bit for each unit that has samples. */
unsigned int ibs_report__sampled_units(struct ibs_report *report);

/* Add @sample to the summary and the histogram of @profile, and put what it added in @counts. */
int ibs_profile__add_sample(struct ibs_report *report, struct ibs_profile *profile,
			    const struct ibs_sample *sample, struct ibs_sample_counts *counts);

/* Return @nr_samples in percent of all that the unit took, including those that were lost. */
double ibs_profile__percent_of_taken(const struct ibs_profile *profile, u64 nr_samples);

/* The functions below print the parts of the text views. The browser uses them too. */
void ibs_profile__fprintf_summary(const struct ibs_report *report,
				  const struct ibs_profile *profile, FILE *fp);
void ibs_profile__fprintf_histogram(const struct ibs_profile *profile, FILE *fp);

struct ibs_label_widths {
	int of[IBS_MAX_KEYS];
};

/* Return the widths of the labels, reduced if need be to fit lines of @width columns. */
struct ibs_label_widths ibs_profile__fit_labels(const struct ibs_profile *profile, size_t nr_rows,
						int width);
void ibs_profile__fprintf_headings(const struct ibs_profile *profile,
				   const struct ibs_label_widths *widths, char mark, FILE *fp);
void ibs_profile__fprintf_row(const struct ibs_profile *profile,
			      const struct ibs_label_widths *widths, const struct ibs_row *row,
			      FILE *fp);

/*
 * Sort the rows by @column, or by share if the unit has no such column. The rows that
 * reach @percent_limit come first, and their number is returned.
 */
size_t ibs_profile__sort_rows(struct ibs_profile *profile, const struct ibs_column *column,
			      float percent_limit);

#endif /* __PERF_OP_PROFILE_REPORT_H */
