// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/bitops.h>

#include "report.h"
#include "util/addr_location.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/map.h"
#include "util/recording/release.h"
#include "util/recording/tool.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/time-utils.h"
#include "perf.h"

static bool takes_all_samples(const struct evsel *evsel, const struct ibs_record *record)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 l3_miss_only = record->regs.unit == IBS_UNIT_OP ? IBS_OP_L3_MISS_ONLY :
							      IBS_FETCH_L3_MISS_ONLY;
	__u64 all = 0, unused = 0;

	ibs_select_event(0, &all, &unused);

	if (record->regs.traits & IBS_CPU_ZEN4 && record->regs.reg[IBS_REG_CTL] & l3_miss_only)
		return false;
	if (attr->type == PERF_TYPE_SYNTH && attr->config & IBS_DERIVED_NR_MASK)
		return false;
	return !ibs_has_filter(attr->config1, attr->config2) ||
	       (attr->config1 & all && !(attr->config1 & IBS_CONFIG1_TERMS));
}

static bool is_selected(const struct ibs_report *report, const struct perf_sample *sample)
{
	if (report->cpus && (sample->cpu >= MAX_NR_CPUS || !test_bit(sample->cpu, report->cpus)))
		return false;
	return !perf_time__ranges_skip_sample(report->times, report->nr_times, sample->time);
}

static int resolve_code(struct machine *machine, struct ibs_sample *ibs)
{
	struct perf_sample *sample = ibs->sample;
	u8 cpumode = sample->cpumode;
	int err;

	/* machine__resolve() uses the CPU as an index into the topology. */
	if (machine->env->cpu && sample->cpu >= (u32)machine->env->nr_cpus_avail)
		sample->cpu = -1;

	/* Without a valid RIP, the IP is only where the NMI arrived, so it must not be resolved. */
	if (!ibs_record__has(&ibs->record, IBS_F_IP))
		sample->cpumode = PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	err = machine__resolve(machine, ibs->code, sample);
	sample->cpumode = cpumode;
	return err ? -ENOMEM : 0;
}

static void watch_phys_valid(struct ibs_report *report, struct ibs_profile *profile,
			     const struct ibs_record *record)
{
	const struct ibs_ruleset *ruleset = ibs_decoder__ruleset(&report->decoder, record);

	if (!amd_ibs_phys_watch__finds_hidden(&profile->phys_watch, ruleset, record->regs.reg))
		return;

	if (profile->unit == IBS_UNIT_OP)
		amd_ibs__warn_hidden_phys("the dTLB and the page size");
	else if (ibs_has_fetch_status(ruleset->traits, 0))
		amd_ibs__warn_hidden_phys("the iTLB hits, page sizes and kills of fetches");
	else
		amd_ibs__warn_hidden_phys("the latency, hits and misses of fetches");
}

static int account(struct ibs_report *report, struct ibs_profile *profile,
		   const struct ibs_sample *ibs)
{
	watch_phys_valid(report, profile, &ibs->record);
	profile->nr_samples++;
	profile->nr_invalid_rips += !ibs_record__has(&ibs->record, IBS_F_IP);
	profile->tagged_by_cycles |= profile->unit == IBS_UNIT_OP &&
				     !(ibs->record.regs.reg[IBS_REG_CTL] & IBS_OP_COUNTS_OPS);
	return report->view->sample(report, profile, ibs);
}

static int process_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			  struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	struct ibs_report *report = container_of(tool, struct ibs_report, tool);
	struct ibs_profile *profile;
	struct addr_location code;
	struct ibs_sample ibs;
	bool is_copy;
	int err = 0;

	if (ibs_decoder__decode(&report->decoder, evsel, sample, &ibs.record) != IBS_DECODED ||
	    !(report->units & BIT(ibs.record.regs.unit)))
		return 0;

	profile = &report->profiles[ibs.record.regs.unit];
	is_copy = ibs_decoder__is_copy(&report->decoder, evsel, sample, &ibs.record);
	profile->nr_recorded += !is_copy;
	if (!is_selected(report, sample))
		return 0;

	profile->evsel = evsel;
	if (takes_all_samples(evsel, &ibs.record))
		profile->whole = true;
	else
		profile->filtered = true;

	if (is_copy)
		return 0;

	addr_location__init(&code);
	ibs.sample = sample;
	ibs.code = &code;
	if (report->tool.ordered_events)
		err = resolve_code(machine, &ibs);
	if (!err && !code.filtered)
		err = account(report, profile, &ibs);
	addr_location__exit(&code);
	return err;
}

static int process_throttle(const struct perf_tool *tool, union perf_event *event,
			    struct perf_sample *sample __maybe_unused,
			    struct machine *machine __maybe_unused)
{
	struct ibs_report *report = container_of(tool, struct ibs_report, tool);
	struct evsel *evsel = evlist__id2evsel(report->session->evlist, event->throttle.id);
	int unit = evsel ? ibs_decoder__unit(&report->decoder, evsel) : -1;

	if (unit >= 0)
		report->profiles[unit].nr_throttles++;
	return 0;
}

static int process_lost(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct ibs_report *report = container_of(tool, struct ibs_report, tool);

	return ibs_losses__add(&report->losses, report->session->evlist, event, sample);
}

int ibs_report__init(struct ibs_report *report)
{
	struct perf_tool *tool = &report->tool;
	bool resolves = report->view->needs_symbols || symbol_conf.comm_list_str ||
			symbol_conf.dso_list_str || symbol_conf.sym_list_str ||
			symbol_conf.pid_list_str || symbol_conf.tid_list_str;

	perf_tool__init_reader(tool, /*ordered_events=*/resolves);
	tool->sample		= process_sample;
	tool->throttle		= process_throttle;
	tool->lost		= process_lost;
	tool->lost_samples	= process_lost;

	for (int unit = 0; unit < IBS_NR_UNITS; unit++) {
		struct ibs_profile *profile = &report->profiles[unit];

		profile->unit = unit;
		ibs_rows__init(&profile->rows, &report->keys);
		ibs_rows__init(&profile->instructions, &report->instruction_keys);
	}
	report->attempted_event = amd_ibs__find_event(IBS_UNIT_FETCH, "ATTEMPTED");
	return ibs_keys__parse(&report->instruction_keys, "instruction");
}

void ibs_report__exit(struct ibs_report *report)
{
	for (int unit = 0; unit < IBS_NR_UNITS; unit++) {
		struct ibs_profile *profile = &report->profiles[unit];

		ibs_rows__exit(&profile->rows);
		ibs_rows__exit(&profile->instructions);
		ibs_stats__exit(&profile->total);
		for (int source = 0; source < IBS_NR_SOURCES; source++)
			ibs_stats__exit(&profile->sources[source].stats);
	}
	ibs_losses__exit(&report->losses);
	ibs_keys__exit(&report->keys);
	ibs_keys__exit(&report->instruction_keys);
}

struct ibs_profile *ibs_report__next_profile(struct ibs_report *report,
					     const struct ibs_profile *profile)
{
	for (int unit = profile ? (int)profile->unit : IBS_NR_UNITS; unit--;) {
		if (report->profiles[unit].nr_samples)
			return &report->profiles[unit];
	}
	return NULL;
}

unsigned int ibs_report__sampled_units(struct ibs_report *report)
{
	const struct ibs_profile *profile;
	unsigned int units = 0;

	for (profile = NULL; (profile = ibs_report__next_profile(report, profile));)
		units |= BIT(profile->unit);
	return units;
}

double ibs_profile__percent_of_taken(const struct ibs_profile *profile, u64 nr_samples)
{
	return 100.0 * nr_samples /
	       ((double)profile->nr_recorded + profile->loss.no_room + profile->loss.inexact);
}

static int finish_profile(struct ibs_report *report, struct ibs_profile *profile)
{
	bool in_summary = report->view->text_has_summary &&
			  report->writer.format == TABLE_TEXT;

	profile->loss = ibs_losses__of(&report->losses, report->session->evlist, &report->decoder,
				       profile->unit);
	if (profile->loss.no_room && !in_summary)
		ui__warning("Lost %" PRIu64 " samples of %s, %.1f%% of all, to a full buffer.\n",
			    profile->loss.no_room, amd_ibs__unit_name(profile->unit),
			    ibs_profile__percent_of_taken(profile, profile->loss.no_room));
	return ibs_rows__finish(&profile->rows);
}

static int finish_profiles(struct ibs_report *report)
{
	struct ibs_profile *profile;
	int err = 0;

	if (!(report->order->units & ibs_report__sampled_units(report))) {
		ui__error("Only %s have the column %s, and there are no samples of them.\n",
			  report->order->units == IBS_OPS ? "ops" : "fetches", report->order->name);
		return -EINVAL;
	}
	for (profile = NULL; !err && (profile = ibs_report__next_profile(report, profile));)
		err = finish_profile(report, profile);
	return err;
}

int ibs_report__process(struct ibs_report *report)
{
	const u64 *nr_samples = report->decoder.nr_samples;
	struct perf_session *session = report->session;
	const char *path = session->data->path;
	int err;

	recording__enable_release(session);
	err = perf_session__process_events(session);
	if (err) {
		/* A view that streams stops the session when it cannot write. */
		if (!ferror(report->writer.fp))
			ui__error("Cannot read all of %s.\n", path);
		return err;
	}

	for (int status = 0; status < IBS_NR_STATUSES; status++) {
		const char *problem = ibs_status__problem(status);
		u64 nr = nr_samples[status];

		if (problem && nr)
			ui__warning("Skipped %" PRIu64 " IBS sample%s where %s.\n", nr,
				    nr == 1 ? "" : "s", problem);
	}
	if (ibs_report__sampled_units(report))
		return finish_profiles(report);

	if (nr_samples[IBS_DECODED])
		ui__error("The options select none of the %" PRIu64 " IBS samples in %s.\n",
			  nr_samples[IBS_DECODED], path);
	else
		ui__error("%s has no raw IBS samples. 'perf ibs record' takes some.\n", path);
	return -ENODATA;
}
