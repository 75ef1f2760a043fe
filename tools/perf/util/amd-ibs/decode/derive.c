// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <internal/evlist.h>
#include <internal/evsel.h>
#include <linux/zalloc.h>
#include <subcmd/parse-options.h>

#include "decoder.h"
#include "derive.h"
#include "util/amd-ibs/event/hidden-phys.h"
#include "util/build-id.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/recording/recording.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/synthetic-events.h"
#include "util/tool.h"

#define SEPARATORS	", \t\n"
#define SAMPLE_IDS	(PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)
/*
 * Derived samples leave these fields out. With PERF_SAMPLE_READ, for example, a reader
 * would credit the sample to the events whose counter values it has.
 */
#define DROPPED_FIELDS	(PERF_SAMPLE_READ | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_AUX)

static const char * const default_events[] = {
	"MISPREDICTED_BRANCH", "DATA_CACHE_MISS", "IBS_LD_DRAM_HIT", "L1_L2_DTLB_MISS",
	"ICACHE_MISSES", "L1_ITLB_MISSES_L2_ITLB_MISSES",
};

/* The state of one session. It is freed with the session's recording. */
struct ibs_derive {
	const struct ibs_derive_opts *opts;
	struct perf_session *session;
	struct ibs_decoder decoder;
	struct amd_ibs_phys_watch phys_watches[IBS_NR_UNITS];
	/* The evsel of each event in @opts, or NULL while its unit is not known to be recorded. */
	struct evsel *evsels[IBS_DERIVE_MAX_EVENTS];
	bool has_events;
	ibs_derive_added_t added;

	/* These are the tool's own handlers, to which ours pass the records on. */
	event_sample next_sample;
	event_op2 next_feature;

	/* A derived sample is passed to ibs_derive__identify(), so each has its own buffer. */
	union {
		union perf_event event;
		char bytes[PERF_SAMPLE_MAX_SIZE];
	} derived, identified;
};

/* The environment of a session's evlist is the one in the session's header. */
static struct ibs_derive *evlist__derive(struct evlist *evlist)
{
	struct perf_session *session = container_of(evlist->env, struct perf_session, header.env);

	return recording__of(session)->ibs_derive;
}

static void select_event(struct ibs_derive_opts *opts, enum ibs_unit unit, unsigned int nr,
			 bool required)
{
	for (int i = 0; i < opts->nr_events; i++) {
		if (opts->events[i].unit == unit && opts->events[i].nr == nr)
			return;
	}
	opts->events[opts->nr_events++] = (struct ibs_derive_event){
		.unit = unit, .nr = nr, .required = required,
	};
}

static int report_unknown_name(int unit, const char *name)
{
	struct ibs_ruleset ruleset;
	char *advice;

	if (unit < 0)
		unit = IBS_UNIT_OP;
	amd_ibs__init_ruleset(&ruleset, unit, IBS_CPU_ZEN | IBS_CPU_ZEN4 | IBS_CPU_FUSE);
	advice = amd_ibs__suggest_events(&ruleset, unit, name);
	pr_err("There is no IBS pseudo event '%s'. %s\n", name, advice ?: "");
	free(advice);
	return -EINVAL;
}

/* Select the event @name of the unit @only or, if that is -1, of every unit that has one. */
static int select_by_name(struct ibs_derive_opts *opts, int only, const char *name)
{
	int nr[IBS_NR_UNITS], found = 0;

	for (int unit = 0; unit < IBS_NR_UNITS; unit++) {
		nr[unit] = only < 0 || only == unit ? amd_ibs__find_event(unit, name) : -1;
		found += nr[unit] >= 0;
	}
	for (int unit = IBS_NR_UNITS - 1; unit >= 0; unit--) {
		if (nr[unit] >= 0)
			select_event(opts, unit, nr[unit], found == 1 && !opts->by_default);
	}
	return found ? 0 : report_unknown_name(only, name);
}

/* @word is "EVENT" or "PMU:EVENT". */
static int select_by_word(struct ibs_derive_opts *opts, char *word)
{
	char *name = strchr(word, ':');
	int unit;

	if (!name)
		return select_by_name(opts, -1, word);

	*name++ = '\0';
	unit = amd_ibs__find_unit(word);
	if (unit >= 0)
		return select_by_name(opts, unit, name);
	pr_err("'%s' is neither ibs_op nor ibs_fetch.\n", word);
	return -EINVAL;
}

int ibs_derive__parse_option(const struct option *opt, const char *list, int unset)
{
	struct ibs_derive_opts *opts = opt->value;
	char *copy, *rest, *word;
	int err = 0;

	if (unset) {
		opts->nr_events = 0;
		return 0;
	}

	opts->by_default = !list;
	if (!list) {
		for (size_t i = 0; i < ARRAY_SIZE(default_events); i++)
			select_by_name(opts, -1, default_events[i]);
		return 0;
	}

	copy = strdup(list);
	if (!copy)
		return -1;
	word = strtok_r(copy, SEPARATORS, &rest);
	if (!word)
		err = report_unknown_name(-1, list);
	for (; word && !err; word = strtok_r(NULL, SEPARATORS, &rest))
		err = select_by_word(opts, word);
	free(copy);
	return err ? -1 : 0;
}

static bool lacks_ids(const struct perf_event_attr *attr)
{
	return !(attr->sample_type & SAMPLE_IDS);
}

/* Make an attribute with the fields that all raw events of @unit have. False if there is none. */
static bool common_attr(struct ibs_derive *derive, enum ibs_unit unit,
			struct perf_event_attr *common)
{
	struct evsel *evsel;
	bool found = false;

	evlist__for_each_entry(derive->session->evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		if (ibs_decoder__unit(&derive->decoder, evsel) != (int)unit ||
		    !(attr->sample_type & PERF_SAMPLE_RAW))
			continue;

		if (!found)
			*common = *attr;
		found = true;
		common->sample_type &= attr->sample_type;
		if (common->sample_regs_user != attr->sample_regs_user)
			common->sample_type &= ~(u64)PERF_SAMPLE_REGS_USER;
		if (common->sample_regs_intr != attr->sample_regs_intr)
			common->sample_type &= ~(u64)PERF_SAMPLE_REGS_INTR;
	}
	return found;
}

static u64 unused_id(struct evlist *evlist)
{
	/* Start far above the kernel's IDs, which count up from 1. */
	u64 id = BIT_ULL(40);

	while (evlist__id2sid(evlist, id))
		id++;
	return id;
}

static int add_event(struct ibs_derive *derive, int index, struct perf_event_attr attr)
{
	const struct ibs_derive_event *wanted = &derive->opts->events[index];
	struct evlist *evlist = derive->session->evlist;
	struct evsel *evsel;
	char *name;

	attr.type = PERF_TYPE_SYNTH;
	attr.size = sizeof(attr);
	attr.config = IBS_DERIVED_CONFIG(wanted->unit, wanted->nr);
	attr.sample_type = (attr.sample_type & ~(u64)DROPPED_FIELDS) | PERF_SAMPLE_PERIOD;
	if (lacks_ids(&attr)) {
		attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
		evlist->id_pos = EVLIST__ID_POS_FIRST;
	}

	evsel = evsel__new(&attr);
	if (!evsel)
		return -ENOMEM;
	evlist__add(evlist, evsel);
	derive->evsels[index] = evsel;

	if (asprintf(&name, "%s:%s", amd_ibs__unit_name(wanted->unit),
		     amd_ibs__event(wanted->unit, wanted->nr)->name) < 0)
		return -ENOMEM;
	evsel->name = name;

	if (perf_evsel__alloc_id(&evsel->core, 1, 1))
		return -ENOMEM;
	perf_evlist__id_add(&evlist->core, &evsel->core, 0, 0, unused_id(evlist));
	return derive->added ? derive->added(derive->session, evsel) : 0;
}

/*
 * If a recording has lost its PMU names, only an event's samples show that it is an IBS
 * event. Return whether that may still happen to an event whose index is not @current.
 */
static bool awaits_samples(struct ibs_derive *derive, int current)
{
	struct evsel *evsel;

	evlist__for_each_entry(derive->session->evlist, evsel) {
		if (evsel->core.idx != current &&
		    ibs_decoder__is_in_doubt(&derive->decoder, evsel))
			return true;
	}
	return false;
}

/*
 * Add the selected events that are still missing. @current is the index of the event whose
 * sample is being processed, or -1.
 */
static int add_events(struct ibs_derive *derive, int current)
{
	bool complete = !awaits_samples(derive, current);
	const char *path = derive->session->data->path;
	struct perf_event_attr attrs[IBS_NR_UNITS];
	bool recorded[IBS_NR_UNITS];
	int err = 0;

	derive->has_events = true;
	for (int unit = 0; unit < IBS_NR_UNITS; unit++)
		recorded[unit] = common_attr(derive, unit, &attrs[unit]);

	if (complete && !recorded[IBS_UNIT_OP] && !recorded[IBS_UNIT_FETCH]) {
		pr_err("--ibs needs raw IBS samples, and %s has none. 'perf ibs record' takes some.\n",
		       path);
		return -EINVAL;
	}

	for (int i = 0; i < derive->opts->nr_events; i++) {
		const struct ibs_derive_event *wanted = &derive->opts->events[i];

		if (derive->evsels[i])
			continue;
		if (recorded[wanted->unit]) {
			err = add_event(derive, i, attrs[wanted->unit]);
		} else if (complete && wanted->required) {
			pr_err("%s needs raw samples of %s, and %s has none.\n",
			       amd_ibs__event(wanted->unit, wanted->nr)->name,
			       amd_ibs__unit_name(wanted->unit), path);
			err = -EINVAL;
		}
		if (err)
			return err;
	}
	return 0;
}

static int deliver_sample(struct ibs_derive *derive, const union perf_event *original,
			  const struct perf_sample *original_sample, struct evsel *evsel,
			  struct machine *machine)
{
	union perf_event *event = &derive->derived.event;
	struct perf_sample sample = *original_sample;
	u64 type = evsel->core.attr.sample_type;
	size_t size;
	int err;

	sample.id = evsel->core.id[0];
	sample.user_stack.size &= ~(u64)(sizeof(u64) - 1);
	size = perf_event__sample_event_size(&sample, type, 0);
	if (size >= sizeof(derive->derived) || size % sizeof(u64)) {
		pr_err("A sample of %zu bytes cannot be derived.\n", size);
		return -EINVAL;
	}

	event->header = original->header;
	event->header.size = size;
	err = perf_event__synthesize_sample(event, type, 0, &sample);
	return err ?: derive->next_sample(derive->session->tool, event, &sample, evsel, machine);
}

/* This cannot be checked before the first sample, which has the CPU's IBS capabilities. */
static int check_event(struct ibs_derive *derive, int index, const struct ibs_ruleset *ruleset)
{
	const struct ibs_derive_event *wanted = &derive->opts->events[index];
	const char *name = derive->evsels[index]->name, *why;

	if (derive->opts->by_default || ibs_can_count(ruleset, wanted->nr))
		return 0;

	why = amd_ibs__why_absent(amd_ibs__event(wanted->unit, wanted->nr), ruleset->traits);
	if (!ruleset->rules[wanted->nr]) {
		pr_err("%s cannot be derived from this recording: it %s.\n", name, why);
		return -EINVAL;
	}
	pr_warning_once("The recording's CPU cannot count %s, which %s.\n", name, why);
	return 0;
}

static int process_sample(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	struct ibs_derive *derive = evlist__derive(evsel->evlist);
	const struct ibs_ruleset *ruleset;
	struct ibs_record record;
	bool phys_is_hidden;
	int err = 0;

	if (ibs_decoder__recognize(&derive->decoder, evsel, sample) || !derive->has_events)
		err = add_events(derive, evsel->core.idx);
	if (err)
		return err;

	if (ibs_decoder__unit(&derive->decoder, evsel) < 0 ||
	    !(evsel->core.attr.sample_type & PERF_SAMPLE_RAW))
		return derive->next_sample(tool, event, sample, evsel, machine);

	if (!ibs_decoder__decode_or_warn(&derive->decoder, evsel, sample, &record) ||
	    ibs_decoder__is_copy(&derive->decoder, evsel, sample, &record))
		return 0;

	ruleset = ibs_decoder__ruleset(&derive->decoder, &record);
	phys_is_hidden = amd_ibs_phys_watch__finds_hidden(&derive->phys_watches[record.regs.unit],
							  ruleset, record.regs.reg);
	for (int i = 0; i < derive->opts->nr_events; i++) {
		const struct ibs_derive_event *wanted = &derive->opts->events[i];

		if (wanted->unit != record.regs.unit || !derive->evsels[i])
			continue;

		if (phys_is_hidden && amd_ibs__event_needs_phys(ruleset, wanted->nr))
			amd_ibs__warn_hidden_phys(derive->evsels[i]->name);
		err = check_event(derive, i, ruleset);
		if (!err && ibs_record__matches(&record, ruleset, wanted->nr))
			err = deliver_sample(derive, event, sample, derive->evsels[i], machine);
		if (err)
			return err;
	}
	return 0;
}

int ibs_derive__init(struct perf_session *session, const struct ibs_derive_opts *opts)
{
	struct ibs_derive *derive;

	if (!opts->nr_events)
		return 0;

	derive = zalloc(sizeof(*derive));
	if (!derive)
		return -ENOMEM;

	recording__of(session)->ibs_derive = derive;
	derive->opts = opts;
	derive->session = session;
	return 0;
}

int ibs_derive__attach(struct perf_session *session, struct perf_tool *tool,
		       ibs_derive_added_t added)
{
	struct ibs_derive *derive = recording__of(session)->ibs_derive;

	if (!derive)
		return 0;

	derive->added = added;
	derive->next_feature = tool->feature;
	derive->next_sample = tool->sample;
	tool->sample = process_sample;

	/* A file that perf inject made of a pipe has its features among the records too. */
	if (perf_data__is_pipe(session->data) ||
	    !perf_header__has_feat(&session->header, HEADER_PMU_MAPPINGS))
		return 0;
	return add_events(derive, -1);
}

size_t ibs_derive__header_size(const struct ibs_derive_opts *opts)
{
	/* Each event takes an attribute, the offset and size of its IDs, and one ID. */
	return opts->nr_events * (sizeof(struct perf_event_attr) +
				  sizeof(struct perf_file_section) + sizeof(u64));
}

/* The functions that synthesize a record pass only a tool to their callback. */
struct record_writer {
	struct perf_tool tool;
	struct perf_session *session;
};

static int write_record(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample __maybe_unused,
			struct machine *machine __maybe_unused)
{
	struct perf_session *session = container_of(tool, struct record_writer, tool)->session;

	/* perf inject's handler for features copies any record, and does nothing else. */
	return recording__of(session)->ibs_derive->next_feature(session, event);
}

static int write_name(struct perf_session *session, struct evsel *evsel)
{
	struct record_writer writer = { .session = session };

	return perf_event__synthesize_event_update_name(&writer.tool, evsel, write_record);
}

static int write_attr_and_name(struct perf_session *session, struct evsel *evsel)
{
	struct record_writer writer = { .session = session };

	return perf_event__synthesize_attr(&writer.tool, &evsel->core.attr, evsel->core.ids,
					   evsel->core.id, write_record) ?:
	       write_name(session, evsel);
}

static int process_feature(struct perf_session *session, union perf_event *event)
{
	u64 feature = event->feat.feat_id;

	if ((feature == HEADER_CPUID || feature == HEADER_PMU_MAPPINGS) &&
	    perf_event__process_feature(session, event))
		return -EINVAL;
	return recording__of(session)->ibs_derive->next_feature(session, event);
}

int ibs_derive__attach_writer(struct perf_session *session, struct perf_tool *tool, bool to_pipe)
{
	struct perf_tool defaults;
	int err;

	if (!recording__of(session)->ibs_derive)
		return 0;

	if (!tool->sample) {
		pr_err("--ibs cannot update a file in place.\n");
		return -EINVAL;
	}

	perf_tool__init(&defaults, /*ordered_events=*/false);
	tool->compressed = defaults.compressed;
	err = ibs_derive__attach(session, tool, to_pipe ? write_attr_and_name : write_name);
	if (!err)
		tool->feature = process_feature;
	return err;
}

union perf_event *ibs_derive__identify(struct evlist *evlist, union perf_event *event)
{
	struct ibs_derive *derive = evlist__derive(evlist);
	const struct perf_event_attr *attr;
	size_t size = event->header.size;
	union perf_event *copy;

	if (!derive || !evlist->core.nr_entries)
		return event;
	attr = &evlist__first(evlist)->core.attr;
	if (!lacks_ids(attr))
		return event;

	copy = &derive->identified.event;
	if (event->header.type == PERF_RECORD_HEADER_ATTR) {
		memcpy(copy, event, size);
		copy->attr.attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
		return copy;
	}

	/* Samples need no ID added, because all of them are derived ones, which have it. */
	if (event->header.type == PERF_RECORD_SAMPLE || !attr->sample_id_all ||
	    event->header.type >= PERF_RECORD_USER_TYPE_START ||
	    size + sizeof(u64) >= sizeof(derive->identified))
		return event;

	/* The ID is the last field of such a record, and an ID of 0 means the first event. */
	memcpy(copy, event, size);
	memset(&derive->identified.bytes[size], 0, sizeof(u64));
	copy->header.size += sizeof(u64);
	return copy;
}

void ibs_derive__finish_header(struct perf_session *session)
{
	struct evlist *evlist = session->evlist;

	if (!recording__of(session)->ibs_derive)
		return;

	if (evlist->core.nr_entries && lacks_ids(&evlist__first(evlist)->core.attr))
		evlist__first(evlist)->core.attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	perf_header__set_feat(&session->header, HEADER_EVENT_DESC);
	perf_header__clear_feat(&session->header, HEADER_COMPRESSED);
	/* Only the build IDs of objects with hits are written, and no sample has been resolved. */
	perf_session__dsos_hit_all(session);
	/*
	 * Otherwise this machine's kallsyms would be cached under the recorded kernel's
	 * build ID.
	 */
	disable_buildid_cache();
}
