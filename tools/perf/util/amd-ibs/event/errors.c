// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include <perf/threadmap.h>

#include "errors.h"
#include "hw-filter.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/util.h"

#define ALONE_IN_GROUP	"IBS cannot be in a group with another hardware event."

static const char *check_precise_level(const struct perf_event_attr *attr,
				       const struct amd_ibs_pmu *ibs)
{
	if (!amd_ibs__is_precise_core_event(attr))
		return NULL;
	if (!amd_ibs__pmu(IBS_UNIT_OP))
		return amd_ibs__why_unavailable();
	if (!ibs)
		return "On AMD, precise sampling is IBS, which counts only cycles (cycles:p)\n"
		       "and ops (r0C1:p). For branches and misses there are pseudo events;\n"
		       "see 'perf list ibs_op'.";
	if (attr->precise_ip > 2)
		return "IBS has precise levels 1 and 2 only. Use :pp, which has no skid.";
	return NULL;
}

static const char *check_filter(const struct evsel *evsel, const struct perf_event_attr *attr,
				const struct amd_ibs_pmu *ibs)
{
	u64 unknown1 = attr->config1 & ~ibs->ruleset.config1;
	u64 unknown2 = attr->config2 & ~ibs->ruleset.config2;

	if (unknown1 >> IBS_CONFIG1_EVENTS_SHIFT || unknown2 >> IBS_CONFIG2_EVENTS_SHIFT)
		return "It selects a pseudo event that this processor lacks; see 'perf list ibs'.";
	if (ibs->kernel_filters || evsel->ibs_stream ||
	    !ibs_has_filter(attr->config1 & ~unknown1, attr->config2))
		return NULL;

	if (!ibs->hardware_terms)
		return "This kernel would ignore the filter. Without perf-precise's kernel\n"
		       "patches, pseudo events and ldlat work only in perf record and top.";
	if (!amd_ibs_hw_filter__standing_in(ibs, attr))
		return "This kernel would ignore the filter. By itself it applies\n"
		       "only ldlat from 128 to 2049, and on Zen 6 strmst and fetchlat from 128\n"
		       "to 1920. Without perf-precise's kernel patches, the rest works only in\n"
		       "perf record and top.";
	if (!attr->sample_period && !(attr->read_format & PERF_FORMAT_LOST))
		return "With this kernel, only perf stat without BPF can count a filtered event.";
	return NULL;
}

static const char *check_exclusions(const struct evsel *evsel, const struct perf_event_attr *attr,
				    const struct amd_ibs_pmu *ibs)
{
	if (evsel->exclude_GH && (attr->exclude_guest || attr->exclude_host))
		return "IBS cannot tell a guest's ops from the host's. Leave out :G and :H.";
	if (attr->exclude_idle)
		return "IBS cannot leave out the idle task. Leave out :I.";
	if (ibs->kernel_excludes || !(attr->exclude_user || attr->exclude_kernel))
		return NULL;
	if (attr->exclude_kernel && !perf_event_paranoid_check(1))
		return "This kernel lets only those use IBS who may profile the kernel.\n"
		       "You need root, CAP_PERFMON, kernel.perf_event_paranoid=1, or\n"
		       "perf-precise's kernel patches.";
	if (!evsel->ibs_stream)
		return "With this kernel, :u and :k work for IBS\n"
		       "only in 'perf record' and 'perf top'.";
	return NULL;
}

/* Whether the group of @evsel has an event for IBS, and a second that needs hardware. */
static bool group_excludes_ibs(struct evsel *evsel, const struct perf_event_attr *own)
{
	const struct evsel *first = NULL;
	bool has_ibs = false, has_second = false;
	struct evsel *member;

	if (!evsel->evlist)
		return false;

	for_each_group_evsel(member, evsel__leader(evsel)) {
		const struct perf_event_attr *attr = member == evsel ? own : &member->core.attr;
		bool is_ibs = amd_ibs__pmu_for(attr, NULL);

		if (!is_ibs && !amd_ibs__is_core_event(attr))
			continue;

		has_ibs |= is_ibs;
		/* The members of a stream are one event to the kernel. */
		if (first)
			has_second |= !first->ibs_stream || first->ibs_stream != member->ibs_stream;
		else
			first = member;
	}
	return has_ibs && has_second;
}

/* The answer is cached, as all CPUs and threads of an event must get the same precise level. */
static bool unit_is_taken(const struct perf_event_attr *attr)
{
	static struct { bool probed, taken; } answers[2];
	__u64 config;
	const struct amd_ibs_pmu *ibs = amd_ibs__pmu_for(attr, &config);
	bool counts_ops = config & AMD_IBS_COUNT_OPS;

	if (!answers[counts_ops].probed) {
		answers[counts_ops].taken = amd_ibs__is_taken(ibs, config);
		answers[counts_ops].probed = true;
	}
	return answers[counts_ops].taken;
}

/*
 * :P asks for the highest precise level that works. In these cases the kernel would open
 * an IBS event that runs seldom or never, so refuse it and let perf try a lower level.
 */
static const char *check_precise_max(struct evsel *evsel, const struct perf_event_attr *attr)
{
	if (!evsel->precise_max || !amd_ibs__is_precise_core_event(attr))
		return NULL;
	if (group_excludes_ibs(evsel, attr))
		return ALONE_IN_GROUP;

	/* A task's event would be multiplexed with the other session's, and miss samples. */
	if (evsel->core.threads && perf_thread_map__pid(evsel->core.threads, 0) != -1 &&
	    unit_is_taken(attr))
		return "Another session holds the IBS unit.";
	return NULL;
}

const char *amd_ibs__obstacle(struct evsel *evsel, const struct perf_event_attr *attr)
{
	const struct amd_ibs_pmu *ibs = amd_ibs__pmu_for(attr, NULL);
	const char *why;

	/* "perf stat" shows such an event as not supported, and counts the others. */
	if (!attr->sample_period && !(ibs && ibs_has_filter(attr->config1, attr->config2)))
		return NULL;

	why = check_precise_level(attr, ibs);
	if (why || !ibs)
		return why;

	if (!attr->freq && attr->sample_period && attr->sample_period < ibs->min_period) {
		return ibs->unit == IBS_UNIT_OP ? "The least period of IBS op sampling is 144." :
						  "The least period of IBS fetch sampling is 16.";
	}
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return "IBS records no branch stack. Leave out -b, -j and --call-graph lbr.";
	return check_filter(evsel, attr, ibs) ?: check_exclusions(evsel, attr, ibs) ?:
	       check_precise_max(evsel, attr);
}

int amd_ibs__open_strerror(struct evsel *evsel, int err, char *msg, size_t size)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	const struct amd_ibs_pmu *ibs = amd_ibs__pmu_for(attr, NULL);
	bool denied = err == EACCES || err == EPERM;
	const char *why = NULL;

	if (err == EINVAL && !evsel->precise_max && !evsel__is_group_leader(evsel) &&
	    group_excludes_ibs(evsel, attr)) {
		return scnprintf(msg, size, "Cannot open %s:\n" ALONE_IN_GROUP "\n"
				 "Leave out the braces, or use :P in place of :p.",
				 evsel__name(evsel));
	}
	if (!ibs && !attr->precise_ip)
		return 0;

	if (denied && perf_event_paranoid() > 2) {
		why = "kernel.perf_event_paranoid is above 2, as is Debian's default, which\n"
		      "refuses every event to normal users. 'sysctl kernel.perf_event_paranoid=2'\n"
		      "lets them profile their own programs.";
	} else if (err == ECANCELED) {
		why = amd_ibs__obstacle(evsel, attr);
	} else if (evsel->precise_max && amd_ibs__is_precise_core_event(attr)) {
		/* :P has tried level 0 too, so IBS is not the cause. */
		return 0;
	} else if (denied && ibs && attr->exclude_user) {
		why = "Profiling the kernel needs root, CAP_PERFMON\n"
		      "or kernel.perf_event_paranoid=1.";
	} else if (err == EINVAL && ibs && evsel->sample_read && !attr->sample_period) {
		why = "IBS counts only by sampling, and with :S only the group's leader samples.\n"
		      "Put it first in the group.";
	} else if (err == EINVAL && ibs) {
		why = "The kernel refused it.\n"
		      "IBS takes only the bits that its format/ directory in sysfs\n"
		      "names, and a frequency within kernel.perf_event_max_sample_rate.";
	}
	return why ? scnprintf(msg, size, "Cannot open %s:\n%s", evsel__name(evsel), why) : 0;
}
