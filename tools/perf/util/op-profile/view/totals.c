// SPDX-License-Identifier: GPL-2.0
/* --totals: the samples that match each pseudo event of the recording's CPU. */
#include <inttypes.h>

#include "util/op-profile/report.h"

static int count_events(struct ibs_report *report, struct ibs_profile *profile,
			const struct ibs_sample *sample)
{
	const struct ibs_ruleset *ruleset = ibs_decoder__ruleset(&report->decoder, &sample->record);

	for (unsigned int nr = 0; nr < IBS_MAX_PSEUDO_EVENTS; nr++)
		profile->events[nr] += ibs_record__matches(&sample->record, ruleset, nr);
	return 0;
}

static void print_event(struct table_writer *writer, const struct ibs_profile *profile,
			unsigned int nr)
{
	const struct ibs_pseudo_event *event = amd_ibs__event(profile->unit, nr);
	const char *pmu = amd_ibs__unit_name(profile->unit);

	if (writer->format == TABLE_TEXT) {
		fprintf(writer->fp, "%9" PRIu64 " %6.2f  %s:%-30s %s\n", profile->events[nr],
			100.0 * profile->events[nr] / profile->nr_samples, pmu, event->name,
			event->description);
		return;
	}
	table_writer__string(writer, pmu);
	table_writer__string(writer, event->name);
	table_writer__integer(writer, profile->events[nr]);
}

static int print_totals(struct ibs_report *report)
{
	struct table_writer *writer = &report->writer;
	const struct ibs_profile *profile;

	if (writer->format == TABLE_TEXT)
		fprintf(writer->fp, "%9s %6s  %s\n", "Samples", "%", "Event");
	table_writer__column(writer, "pmu");
	table_writer__column(writer, "event");
	table_writer__column(writer, "samples");

	for (profile = NULL; (profile = ibs_report__next_profile(report, profile));) {
		for (unsigned int nr = 0; nr < IBS_MAX_PSEUDO_EVENTS; nr++) {
			if (ibs_can_count(&report->decoder.rulesets[profile->unit], nr))
				print_event(writer, profile, nr);
		}
	}
	return 0;
}

const struct ibs_view ibs_view_totals = { .sample = count_events, .print = print_totals };
