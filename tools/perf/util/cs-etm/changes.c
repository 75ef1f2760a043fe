// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/rbtree.h>

#include "util/alloc/ptr-hashmap.h"
#include "util/build-id.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/thread.h"
#include "changes.h"

/* Addresses at which a process has had code. Those in one tree do not overlap. */
struct extent {
	struct rb_node			node;
	u64				start, last;
	const struct itrace_file	*file;		/* NULL if there are several */
	u64				bias;		/* from an offset in it to an address */
	u32				nr;		/* of the latest change there */
};

struct process {
	struct rb_root		extents;
	const struct process	*parent;	/* which has those that it inherited, and more */
	u32			last_exec;
};

/* Doubles *@array whenever its @nr items have filled it. */
static int make_room(void *array, size_t nr, size_t size)
{
	void *larger;

	if (nr && !is_power_of_2(nr))
		return 0;

	larger = reallocarray(*(void **)array, 2 * nr ?: 1, size);
	if (!larger)
		return -ENOMEM;
	*(void **)array = larger;
	return 0;
}

static struct process *new_process(struct cs_etm_changes *changes, pid_t pid,
				   const struct process *parent)
{
	struct process *process = arena__alloc(&changes->arena, sizeof(*process));

	if (!process || hashmap__set(changes->processes, pid, process, NULL, NULL))
		return NULL;
	*process = (struct process){ .extents = RB_ROOT, .parent = parent };
	return process;
}

static struct process *findnew_process(struct cs_etm_changes *changes, pid_t pid)
{
	struct process *process;

	return hashmap__find(changes->processes, pid, &process) ? process :
								  new_process(changes, pid, NULL);
}

static int compare_extent(const void *key, const struct rb_node *node)
{
	const struct extent *a = key, *b = rb_entry(node, struct extent, node);

	return a->last < b->start ? -1 : a->start > b->last;
}

static bool is_before(struct rb_node *a, const struct rb_node *b)
{
	return compare_extent(rb_entry(a, struct extent, node), b) < 0;
}

static bool is_same_code(const struct extent *a, const struct extent *b)
{
	return a->file == b->file && a->bias == b->bias;
}

/* Returns the latest change that put other code where @new is, or 0. */
static u32 find_replaced(const struct process *process, const struct extent *new)
{
	u32 latest = 0;

	for (; process; process = process->parent) {
		bool is_hidden = false;
		struct rb_node *node;

		rb_for_each(node, new, &process->extents, compare_extent) {
			const struct extent *old = rb_entry(node, struct extent, node);

			if (!is_same_code(old, new))
				latest = max(latest, old->nr);
			is_hidden = old->start <= new->start && old->last >= new->last;
		}
		if (is_hidden)
			break;
	}
	return latest;
}

static void add_extent(struct process *process, struct extent *new)
{
	const struct extent wanted = *new;
	struct rb_node *node;

	while ((node = rb_find(&wanted, &process->extents, compare_extent))) {
		const struct extent *old = rb_entry(node, struct extent, node);

		if ((old->start < wanted.start || old->last > wanted.last) &&
		    !is_same_code(old, &wanted))
			new->file = NULL;
		new->start = min(new->start, old->start);
		new->last = max(new->last, old->last);
		rb_erase(node, &process->extents);
	}
	rb_add(&new->node, &process->extents, is_before);
}

/* The session gets the record only after the trace before it, so its own map comes too late. */
static int bind_file(struct machine *machine, union perf_event *event,
		     const struct itrace_sideband *record)
{
	struct thread *thread = machine__findnew_thread(machine, record->pid, record->tid);
	struct perf_record_mmap2 *mmap2 = &event->mmap2;
	struct build_id bid = {};
	struct map *map;

	if (!thread)
		return -ENOMEM;

	if (event->header.type == PERF_RECORD_MMAP2) {
		struct dso_id id = {
			.maj = mmap2->maj, .min = mmap2->min,
			.ino = mmap2->ino, .ino_generation = mmap2->ino_generation,
		};

		if (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			build_id__init(&bid, mmap2->build_id, mmap2->build_id_size);
		map = map__new(machine, record->addr, record->size, record->offset, &id,
			       mmap2->prot, mmap2->flags, &bid, mmap2->filename, thread);
	} else {
		map = map__new(machine, record->addr, record->size, record->offset, NULL, PROT_EXEC,
			       0, NULL, event->mmap.filename, thread);
	}
	itrace_file__bind(record->file, map, record->addr, record->offset);
	map__put(map);
	thread__put(thread);
	return 0;
}

/* Each of the next three returns 1 if it has made @barrier one, or else 0 or a negative error. */

static int note_mmap(struct cs_etm_changes *changes, union perf_event *event,
		     const struct itrace_sideband *record, struct cs_etm_barrier *barrier)
{
	struct process *process = findnew_process(changes, record->pid);
	struct extent *extent = arena__alloc(&changes->arena, sizeof(*extent));
	u32 replaced;

	if (!process || !extent ||
	    (itrace_file__state(record->file) == ITRACE_FILE_UNBOUND &&
	     bind_file(&changes->timeline.session->machines.host, event, record)))
		return -ENOMEM;

	*extent = (struct extent){
		.start = record->addr, .last = record->addr + record->size - 1,
		.file = record->file, .bias = record->addr - record->offset, .nr = barrier->nr,
	};
	if (!record->size || extent->last < extent->start)
		return 0;

	replaced = find_replaced(process, extent);
	add_extent(process, extent);

	barrier->type = CS_ETM_BARRIER_MMAP;
	barrier->start = record->addr;
	barrier->size = record->size;
	if (replaced < process->last_exec)
		barrier->dead_from = process->last_exec;
	return !!replaced;
}

static int note_comm(struct cs_etm_changes *changes, const struct perf_record_comm *comm,
		     struct cs_etm_barrier *barrier)
{
	long name = str_hash(comm->comm) | 1, old = 0;
	struct process *process;

	if (hashmap__set(changes->names, barrier->tid, name, NULL, &old))
		return -ENOMEM;

	barrier->type = CS_ETM_BARRIER_NAME;
	if (!(comm->header.misc & PERF_RECORD_MISC_COMM_EXEC))
		return old && old != name;

	process = findnew_process(changes, barrier->pid);
	if (!process)
		return -ENOMEM;
	process->last_exec = barrier->nr;
	barrier->type = CS_ETM_BARRIER_EXEC;
	return 1;
}

static int note_fork(struct cs_etm_changes *changes, const struct perf_record_fork *fork,
		     const struct itrace_sideband *record, struct cs_etm_barrier *barrier)
{
	struct process *parent = NULL;
	long name = 0, old = 0;

	hashmap__find(changes->processes, record->parent, &parent);
	if (record->pid == record->tid && !new_process(changes, record->pid, parent))
		return -ENOMEM;
	/* perf itself describes a task that ran already, and its name follows. */
	if (record->parent == -1)
		return 0;

	hashmap__find(changes->names, (pid_t)fork->ptid, &name);
	if (hashmap__set(changes->names, record->tid, name, NULL, &old))
		return -ENOMEM;
	barrier->type = CS_ETM_BARRIER_FORK;
	return !!old;
}

static int note_barrier(struct cs_etm_changes *changes, union perf_event *event,
			const struct perf_sample *sample, int cpu)
{
	struct cs_etm_barrier barrier = { .nr = changes->nr, .cpu = cpu, .dead_from = changes->nr };
	struct itrace_sideband record;
	int ret;

	ret = itrace_sideband__parse(&record, event, sample, sample->time,
				     &changes->timeline.files);
	if (ret)
		return ret;

	barrier.pid = record.pid;
	barrier.tid = record.tid;
	if (record.type == ITRACE_SIDEBAND_MMAP)
		ret = note_mmap(changes, event, &record, &barrier);
	else if (record.type == ITRACE_SIDEBAND_TASK)
		ret = note_comm(changes, &event->comm, &barrier);
	else if (record.type == ITRACE_SIDEBAND_FORK)
		ret = note_fork(changes, &event->fork, &record, &barrier);
	if (ret <= 0)
		return ret;

	if (make_room(&changes->barriers, changes->nr_barriers, sizeof(barrier)))
		return -ENOMEM;
	changes->barriers[changes->nr_barriers++] = barrier;
	return 0;
}

bool cs_etm_changes__is_of_kernel(const union perf_event *event)
{
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	switch (event->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return cpumode == PERF_RECORD_MISC_KERNEL ||
		       cpumode == PERF_RECORD_MISC_GUEST_KERNEL;
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_BPF_EVENT:
	case PERF_RECORD_TEXT_POKE:
		return true;
	default:
		return false;
	}
}

int cs_etm_changes__add(struct cs_etm_changes *changes, union perf_event *event,
			const struct perf_sample *sample, int cpu, u64 nr_records)
{
	struct perf_sample numbered;
	u32 type = event->header.type;
	int err;

	itrace_timeline__catch_up(&changes->timeline);
	if (!itrace_sideband__is_wanted(event))
		return 0;

	numbered = (struct perf_sample){
		.pid = sample->pid, .tid = sample->tid, .cpu = sample->cpu, .time = changes->nr,
	};
	/* These only tell which process a thread belongs to. */
	if (type == PERF_RECORD_ITRACE_START || type == PERF_RECORD_SWITCH ||
	    type == PERF_RECORD_SWITCH_CPU_WIDE)
		return itrace_timeline__follow(&changes->timeline, event, &numbered);

	if (make_room(&changes->items, changes->nr, sizeof(*changes->items)))
		return -ENOMEM;

	/* A record that comes too late takes effect at the time of the one before. */
	changes->items[changes->nr] = (struct cs_etm_change){
		.time = max(sample->time == -1ULL ? 0 : sample->time,
			    changes->nr ? changes->items[changes->nr - 1].time : 0),
		.nr_records = nr_records,
	};
	numbered.time = ++changes->nr;
	err = note_barrier(changes, event, &numbered, cpu);
	return err ?: itrace_timeline__follow(&changes->timeline, event, &numbered);
}

/* Android's simpleperf lists the tasks that ran already before it describes the trace. */
struct earlier_task {
	struct cs_etm_changes	*changes;
	union perf_event	event;
};

static int add_earlier_record(struct earlier_task *task)
{
	return cs_etm_changes__add(task->changes, &task->event, &(struct perf_sample){}, -1, 0);
}

static int add_earlier_map(struct map *map, void *data)
{
	struct earlier_task *task = data;
	struct perf_record_mmap *mmap = &task->event.mmap;
	struct itrace_sideband record;

	if (!map__dso(map) || !(map__prot(map) & PROT_EXEC))
		return 0;

	mmap->header = (struct perf_event_header){ PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, 0 };
	mmap->start = map__start(map);
	mmap->len = map__size(map);
	mmap->pgoff = map__pgoff(map);
	scnprintf(mmap->filename, sizeof(mmap->filename), "%s", dso__long_name(map__dso(map)));
	if (itrace_sideband__parse(&record, &task->event, NULL, 0, &task->changes->timeline.files))
		return -ENOMEM;

	if (itrace_file__state(record.file) == ITRACE_FILE_UNBOUND)
		itrace_file__bind(record.file, map, record.addr, record.offset);
	return add_earlier_record(task);
}

static int add_earlier_thread(struct thread *thread, void *data)
{
	struct earlier_task *task = data;
	int err;

	/* Both kinds of record start with the process and the thread. */
	task->event.comm = (struct perf_record_comm){
		.header.type = PERF_RECORD_COMM,
		.pid = thread__pid(thread),
		.tid = thread__tid(thread),
	};
	scnprintf(task->event.comm.comm, sizeof(task->event.comm.comm), "%s",
		  thread__comm_str(thread) ?: "");
	err = add_earlier_record(task);
	if (err || thread__pid(thread) != thread__tid(thread) || !thread__maps(thread))
		return err;
	return maps__for_each_map(thread__maps(thread), add_earlier_map, task);
}

int cs_etm_changes__init(struct cs_etm_changes *changes, struct perf_session *session)
{
	struct earlier_task task = { .changes = changes };

	*changes = (struct cs_etm_changes){
		.processes = ptr_hashmap__new(), .names = ptr_hashmap__new(),
	};
	if (itrace_timeline__init(&changes->timeline, session, NULL) || !changes->processes ||
	    !changes->names)
		return -ENOMEM;
	return machine__for_each_thread(&session->machines.host, add_earlier_thread, &task);
}

void cs_etm_changes__exit(struct cs_etm_changes *changes)
{
	itrace_timeline__exit(&changes->timeline);
	hashmap__free(changes->processes);
	hashmap__free(changes->names);
	arena__clear(&changes->arena);
	free(changes->items);
	free(changes->barriers);
}

u32 cs_etm_changes__at(const struct cs_etm_changes *changes, u64 time)
{
	u32 low = 0, high = changes->nr;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (changes->items[middle].time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct cs_etm_barrier *cs_etm_changes__barrier_after(const struct cs_etm_changes *changes,
							   u32 nr)
{
	const struct cs_etm_barrier *first = changes->barriers;

	for (size_t left = changes->nr_barriers; left; ) {
		size_t half = left / 2;
		bool is_later = first[half].nr > nr;

		first += is_later ? 0 : half + 1;
		left = is_later ? half : left - half - 1;
	}
	return first;
}
