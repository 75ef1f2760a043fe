// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/alloc/ptr-hashmap.h"
#include "util/evlist.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/recording/session-scan.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/thread.h"
#include "util/tsc.h"
#include "timeline.h"

int itrace_timeline__init(struct itrace_timeline *timeline, struct perf_session *session,
			  struct perf_tsc_conversion *clock)
{
	*timeline = (struct itrace_timeline){
		.session = session,
		.clock = clock,
		.cpus = ptr_hashmap__new(),
		.threads = ptr_hashmap__new(),
		.processes = ptr_hashmap__new(),
	};
	if (!timeline->cpus || !timeline->threads || !timeline->processes)
		return -ENOMEM;
	return itrace_pokes__init(&timeline->pokes) ?: itrace_files__init(&timeline->files);
}

void itrace_timeline__exit(struct itrace_timeline *timeline)
{
	itrace_histories__delete(timeline->cpus);
	itrace_histories__delete(timeline->threads);
	itrace_histories__delete(timeline->processes);
	free(timeline->ksymbols.changes);
	itrace_pokes__exit(&timeline->pokes);
	itrace_files__exit(&timeline->files);
	arena__clear(&timeline->arena);
}

static const struct itrace_change *latest(const struct itrace_history *history)
{
	return history && history->nr ? &history->changes[history->nr - 1] : NULL;
}

static const struct itrace_mappings *latest_mappings(const struct itrace_history *history)
{
	return latest(history) ? latest(history)->value : NULL;
}

/* Makes a mapping of the addresses from @start to @last, which are a part of @whole. */
static int take_part(struct itrace_timeline *timeline, const struct itrace_mapping *whole,
		     u64 start, u64 last, struct itrace_mapping *part)
{
	struct itrace_region region;

	*part = (struct itrace_mapping){ .start = start, .size = last - start + 1 };
	if (!whole->region)
		return 0;

	region = *whole->region;
	region.offset += start - whole->start;
	region.size = part->size;
	if (region.kernel_addr)
		region.kernel_addr = start;
	part->region = itrace_files__region(&timeline->files, &region);
	return part->region ? 0 : -ENOMEM;
}

/* Replaces *@set by one in which @mapping lies over whatever was there. */
static int add_mapping(struct itrace_timeline *timeline, const struct itrace_mappings **set,
		       const struct itrace_mapping *mapping)
{
	u64 last = mapping->start + mapping->size - 1;
	const struct itrace_mapping *before = itrace_mappings__find(*set, mapping->start);
	const struct itrace_mapping *after = itrace_mappings__find(*set, last);
	const struct itrace_mappings *new_set;
	struct itrace_mapping new[3];
	int nr = 0;

	if (!mapping->size || last < mapping->start)
		return 0;

	if (before && before->start < mapping->start &&
	    take_part(timeline, before, before->start, mapping->start - 1, &new[nr++]))
		return -ENOMEM;
	if (take_part(timeline, mapping, mapping->start, last, &new[nr++]))
		return -ENOMEM;
	if (after && after->start + after->size - 1 > last &&
	    take_part(timeline, after, last + 1, after->start + after->size - 1, &new[nr++]))
		return -ENOMEM;

	new_set = itrace_mappings__replace(*set, new, nr, &timeline->arena);
	if (!new_set)
		return -ENOMEM;

	__atomic_store_n(set, new_set, __ATOMIC_RELEASE);
	return 0;
}

static int add_record_mapping(struct itrace_timeline *timeline, const struct itrace_mappings **set,
			      const struct itrace_sideband *record)
{
	const struct itrace_region region = {
		.file = record->file,
		.offset = record->offset,
		.kernel_addr = record->type == ITRACE_SIDEBAND_KSYMBOL ? record->addr : 0,
	};

	return add_mapping(timeline, set, &(struct itrace_mapping){
		.start = record->addr,
		.size = record->size,
		.region = record->file ? &region : NULL,
	});
}

static int add_thread(struct itrace_timeline *timeline, const struct itrace_sideband *record)
{
	const struct itrace_change *last;

	last = latest(itrace_histories__find(timeline->threads, record->tid));
	if (record->pid == -1 || record->tid == -1 || (last && last->task == record->pid))
		return 0;

	return itrace_histories__add(timeline->threads, record->tid, (struct itrace_change){
		.time = record->time, .task = record->pid,
	});
}

/* As in perf's own maps, an exec removes nothing: the new program is mapped over the old. */
static int change_process(struct itrace_timeline *timeline, const struct itrace_sideband *record)
{
	pid_t from = record->type == ITRACE_SIDEBAND_FORK ? record->parent : record->pid;
	const struct itrace_mappings *set;

	set = latest_mappings(itrace_histories__find(timeline->processes, from));
	if (record->type == ITRACE_SIDEBAND_MMAP && add_record_mapping(timeline, &set, record))
		return -ENOMEM;

	return itrace_histories__add(timeline->processes, record->pid, (struct itrace_change){
		.time = record->time, .value = set,
	});
}

static int change_ksymbols(struct itrace_timeline *timeline, const struct itrace_sideband *record)
{
	const struct itrace_mappings *set = latest_mappings(&timeline->ksymbols);

	return add_record_mapping(timeline, &set, record) ?:
	       itrace_history__add(&timeline->ksymbols, (struct itrace_change){
			.time = record->time, .value = set,
	       });
}

static int change_task(struct itrace_timeline *timeline, const struct itrace_sideband *record)
{
	return itrace_histories__add(timeline->cpus, record->cpu, (struct itrace_change){
		.time = record->time,
		.task = record->tid,
		.is_switch_out = record->type == ITRACE_SIDEBAND_SWITCH_OUT,
	});
}

static int add_record(struct itrace_timeline *timeline, const struct itrace_sideband *record)
{
	timeline->nr_records++;
	switch (record->type) {
	case ITRACE_SIDEBAND_TASK:
		return add_thread(timeline, record);
	case ITRACE_SIDEBAND_FORK:
		return add_thread(timeline, record) ?:
		       record->pid == record->tid ? change_process(timeline, record) : 0;
	case ITRACE_SIDEBAND_SWITCH_IN:
	case ITRACE_SIDEBAND_SWITCH_OUT:
		return add_thread(timeline, record) ?: change_task(timeline, record);
	case ITRACE_SIDEBAND_MMAP:
		return add_thread(timeline, record) ?: change_process(timeline, record);
	case ITRACE_SIDEBAND_KSYMBOL:
		return change_ksymbols(timeline, record);
	case ITRACE_SIDEBAND_POKE:
		return itrace_pokes__add(&timeline->pokes, record->time, record->addr,
					 record->bytes, record->size);
	case ITRACE_SIDEBAND_NONE:
	default:
		return 0;
	}
}

static int parse(struct itrace_timeline *timeline, const union perf_event *event,
		 const struct perf_sample *sample, struct itrace_sideband *record)
{
	u64 time = sample->time == (u64)-1 ? 0 : sample->time;

	if (time && timeline->clock)
		time = perf_time_to_tsc(time, timeline->clock);
	return itrace_sideband__parse(record, event, sample, time, &timeline->files);
}

/* The records of a file, which are in order only within each CPU's ring buffer. */
struct scan {
	struct itrace_timeline	*timeline;
	struct scanned_record {
		struct itrace_sideband	record;
		size_t			nr;
	}			*records;
	size_t			nr, allocated;
};

static int scan_record(void *data, union perf_event *event)
{
	struct scan *scan = data;
	struct itrace_timeline *timeline = scan->timeline;
	struct itrace_sideband *record;
	struct perf_sample sample;
	int err;

	if (!itrace_sideband__is_wanted(event))
		return 0;

	if (scan->nr == scan->allocated) {
		size_t allocated = scan->allocated * 2 ?: 1024;
		void *records = reallocarray(scan->records, allocated, sizeof(*scan->records));

		if (!records)
			return -ENOMEM;
		scan->records = records;
		scan->allocated = allocated;
	}

	/* The session reports a record that cannot be parsed, when it comes to it. */
	if (evlist__parse_sample(timeline->session->evlist, event, &sample))
		return 0;

	record = &scan->records[scan->nr].record;
	scan->records[scan->nr].nr = scan->nr;
	scan->nr++;
	err = parse(timeline, event, &sample, record);
	perf_sample__exit(&sample);

	if (record->type == ITRACE_SIDEBAND_POKE) {
		void *bytes = arena__alloc(&timeline->arena, record->size);

		if (!bytes)
			return -ENOMEM;
		record->bytes = memcpy(bytes, record->bytes, record->size);
	}
	return err;
}

static int compare_records(const void *left, const void *right)
{
	const struct scanned_record *a = left, *b = right;

	if (a->record.time != b->record.time)
		return a->record.time < b->record.time ? -1 : 1;
	return a->nr < b->nr ? -1 : a->nr > b->nr;
}

int itrace_timeline__scan(struct itrace_timeline *timeline)
{
	struct scan scan = { .timeline = timeline };
	int err = perf_session__scan(timeline->session, scan_record, &scan);

	if (!err && scan.nr)
		qsort(scan.records, scan.nr, sizeof(*scan.records), compare_records);
	for (size_t i = 0; i < scan.nr && !err; i++)
		err = add_record(timeline, &scan.records[i].record);

	free(scan.records);
	timeline->is_scanned = true;
	return err;
}

int itrace_timeline__follow(struct itrace_timeline *timeline, const union perf_event *event,
			    const struct perf_sample *sample)
{
	struct itrace_sideband record;
	int err;

	if (!itrace_sideband__is_wanted(event))
		return 0;

	err = parse(timeline, event, sample, &record);
	if (err)
		return err;

	if ((record.type == ITRACE_SIDEBAND_MMAP || record.type == ITRACE_SIDEBAND_KSYMBOL) &&
	    record.file && itrace_file__state(record.file) == ITRACE_FILE_UNBOUND)
		timeline->unbound = record;
	return timeline->is_scanned ? 0 : add_record(timeline, &record);
}

void itrace_timeline__catch_up(struct itrace_timeline *timeline)
{
	struct machine *machine = &timeline->session->machines.host;
	struct itrace_sideband *record = &timeline->unbound;
	struct map *map = NULL;

	if (record->type == ITRACE_SIDEBAND_MMAP) {
		struct thread *thread = machine__find_thread(machine, record->pid, record->tid);

		if (thread)
			map = maps__find(thread__maps(thread), record->addr);
		itrace_file__bind(record->file, map, record->addr, record->offset);
		thread__put(thread);
	} else if (record->type == ITRACE_SIDEBAND_KSYMBOL) {
		map = maps__find(machine__kernel_maps(machine), record->addr);
		if (map && map__start(map) == record->addr && map__size(map) == record->size)
			itrace_file__bind(record->file, map, record->addr, 0);
		else
			itrace_file__set_state(record->file, ITRACE_FILE_IN_KERNEL);
	}
	map__put(map);
	record->type = ITRACE_SIDEBAND_NONE;
}

int itrace_timeline__add_kernel(struct itrace_timeline *timeline, u64 addr)
{
	struct maps *maps = machine__kernel_maps(&timeline->session->machines.host);
	struct itrace_mapping mapping = { .start = addr, .size = 1 };
	struct itrace_file_key key = { .name = "" };
	struct map *map = maps__find(maps, addr);
	struct itrace_region region = {};

	/* Loading the symbols can move the map, or replace it. */
	if (map) {
		map__load(map);
		map__put(map);
		map = maps__find(maps, addr);
	}

	if (map) {
		key.addr = map__start(map);
		key.owner = map__end(map);
		region.file = itrace_files__findnew(&timeline->files, &key, 0);
		if (region.file && itrace_file__state(region.file) == ITRACE_FILE_UNBOUND)
			itrace_file__bind(region.file, map, map__start(map), 0);

		region.kernel_addr = map__start(map);
		mapping = (struct itrace_mapping){ map__start(map), map__size(map), &region };
		map__put(map);
		if (!region.file)
			return -ENOMEM;
	}
	return add_mapping(timeline, &timeline->kernel, &mapping);
}
