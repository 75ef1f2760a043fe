// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/list.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "util/alloc/ptr-hashmap.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/hashmap.h"
#include "util/sample.h"
#include "util/tool.h"
#include "deferred-chains.h"
#include "recording.h"
#include "records.h"

/* In a call chain, this comes before the cookie. */
#define PERF_CONTEXT_USER_DEFERRED	((u64)-640)

/*
 * A task can sleep in the kernel for the whole recording. When the records behind its sample
 * take this many bytes, they overtake it.
 */
#define MAX_HELD_SIZE		(64 << 20)
/*
 * The frames of an exiting task are written after its EXIT record, and only a CPU-wide event
 * gets them. They are waited for until the recording's time has advanced by this much.
 */
#define WAIT_AFTER_EXIT		NSEC_PER_SEC

#define MAX_RECORD_SIZE		round_down(UINT16_MAX, sizeof(u64))

struct chain_record {
	struct perf_event_header	header;
	u64				cookie;
	u64				nr;
	u64				ips[];
};

struct task {
	u32			tid;
	struct list_head	waiting;
	/* A sample can also be taken between this record and the return to user space. */
	struct chain_record	*last;
	bool			has_exited;
	u64			exit_time;
};

/* A copy of a record. */
struct held {
	struct list_head	node;		/* in the queue, unless it has been overtaken */
	union perf_event	*event;
	u64			offset;
	const char		*path;

	/* The rest is for a sample that waits. Its task is NULL once it is complete. */
	struct task		*task;
	struct list_head	task_node;
	u64			cookie;
	u64			user_ip;	/* 0 for a sample in the kernel */
	size_t			chain_offset;
};

struct deferred_chains {
	deliver_record_t	deliver;
	struct list_head	queue;
	size_t			queue_size;
	struct hashmap		tasks;
	u64			now;
	u64			nr_incomplete, nr_overtaken;
};

static size_t held__size(const struct held *held)
{
	return sizeof(*held) + held->event->header.size;
}

static void held__delete(struct held *held)
{
	free(held->event);
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): no entry of a list is at NULL */
	free(held);
}

/* Replace the marker and the cookie at the end of the sample's call chain with user frames. */
static int held__set_frames(struct held *held, const u64 *ips, u64 nr)
{
	size_t size = held->event->header.size, cookie_offset;
	struct ip_callchain *chain = (void *)held->event + held->chain_offset;
	void *event;

	cookie_offset = held->chain_offset + chain->nr * sizeof(u64);
	nr = min_t(u64, nr, (MAX_RECORD_SIZE + sizeof(u64) - size) / sizeof(u64));
	event = realloc(held->event, size + nr * sizeof(u64));
	if (!event)
		return -ENOMEM;

	memmove(event + cookie_offset + nr * sizeof(u64), event + cookie_offset + sizeof(u64),
		size - cookie_offset - sizeof(u64));
	memcpy(event + cookie_offset, ips, nr * sizeof(u64));

	chain = event + held->chain_offset;
	chain->ips[chain->nr - 2] = PERF_CONTEXT_USER;
	chain->nr += nr - 1;
	held->event = event;
	held->event->header.size = size - sizeof(u64) + nr * sizeof(u64);
	return 0;
}

/* End the wait of a sample in the queue, with the task's last frames if they are its own. */
static int complete(struct deferred_chains *chains, struct held *held)
{
	const struct chain_record *last = held->task->last;
	int err;

	list_del(&held->task_node);
	held->task = NULL;

	chains->queue_size -= held__size(held);
	if (last && last->cookie == held->cookie) {
		err = held__set_frames(held, last->ips, last->nr);
	} else {
		err = held__set_frames(held, &held->user_ip, !!held->user_ip);
		chains->nr_incomplete++;
	}
	chains->queue_size += held__size(held);
	return err;
}

/* Overtaken samples are older than all records in the queue, so they go back to its front. */
static void requeue_overtaken(struct deferred_chains *chains, struct task *task)
{
	struct held *held;

	list_for_each_entry_reverse(held, &task->waiting, task_node) {
		if (list_empty(&held->node)) {
			list_add(&held->node, &chains->queue);
			chains->queue_size += held__size(held);
		}
	}
}

static struct task *findnew_task(struct deferred_chains *chains, u32 tid)
{
	struct task *task;

	if (hashmap__find(&chains->tasks, (long)tid, &task))
		return task;

	task = zalloc(sizeof(*task));
	if (!task || hashmap__add(&chains->tasks, (long)tid, task)) {
		free(task);
		return NULL;
	}
	task->tid = tid;
	INIT_LIST_HEAD(&task->waiting);
	return task;
}

static void task__delete(struct task *task)
{
	struct held *held, *next;

	list_for_each_entry_safe(held, next, &task->waiting, task_node) {
		list_del(&held->node);
		held__delete(held);
	}
	free(task->last);
	free(task);
}

/* End the wait of all of the task's samples. If it has exited, this also frees it. */
static int complete_task(struct deferred_chains *chains, struct task *task)
{
	struct held *held, *next;
	int err = 0;

	requeue_overtaken(chains, task);
	list_for_each_entry_safe(held, next, &task->waiting, task_node)
		err = complete(chains, held) ?: err;

	if (task->has_exited) {
		hashmap__delete(&chains->tasks, (long)task->tid, NULL, NULL);
		task__delete(task);
	}
	return err;
}

/* A task has one cookie at a time, so the frames of a sample with another one were lost. */
static int add_frames(struct deferred_chains *chains, u32 tid, const union perf_event *event)
{
	struct task *task = findnew_task(chains, tid);

	if (!task)
		return -ENOMEM;

	free(task->last);
	task->last = memdup(event, event->header.size);
	return task->last ? complete_task(chains, task) : -ENOMEM;
}

static int note_exit(struct deferred_chains *chains, u32 tid)
{
	struct task *task;

	if (!hashmap__find(&chains->tasks, (long)tid, &task))
		return 0;

	task->has_exited = true;
	task->exit_time = chains->now;

	/* Samples must come before the EXIT record, after which their mappings are gone. */
	requeue_overtaken(chains, task);
	return list_empty(&task->waiting) ? complete_task(chains, task) : 0;
}

static struct held *enqueue(struct deferred_chains *chains, const union perf_event *event,
			    u64 offset, const char *path)
{
	struct held *held = zalloc(sizeof(*held));

	if (held)
		held->event = memdup(event, event->header.size);
	if (!held || !held->event) {
		free(held);
		return NULL;
	}

	held->offset = offset;
	held->path = path;
	list_add_tail(&held->node, &chains->queue);
	chains->queue_size += held__size(held);
	return held;
}

static bool has_cookie(const struct perf_sample *sample)
{
	const struct ip_callchain *chain = sample->callchain;

	return chain && chain->nr >= 2 && chain->ips[chain->nr - 2] == PERF_CONTEXT_USER_DEFERRED;
}

/* @sample has been parsed from @parsed, which is a copy of the held record. */
static int start_waiting(struct deferred_chains *chains, struct held *held,
			 const struct perf_sample *sample, const union perf_event *parsed)
{
	struct task *task = findnew_task(chains, sample->tid);

	if (!task)
		return -ENOMEM;

	held->task = task;
	held->cookie = sample->callchain->ips[sample->callchain->nr - 1];
	held->user_ip = sample->cpumode == PERF_RECORD_MISC_USER ? sample->ip : 0;
	held->chain_offset = (void *)sample->callchain - (void *)parsed;
	list_add_tail(&held->task_node, &task->waiting);

	return task->last && task->last->cookie == held->cookie ? complete(chains, held) : 0;
}

static int drain(struct perf_session *session, struct deferred_chains *chains)
{
	int err = 0;

	while (!err && !list_empty(&chains->queue)) {
		struct held *held = list_first_entry(&chains->queue, struct held, node);
		bool is_full = chains->queue_size > MAX_HELD_SIZE;
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a freed entry has left the queue */
		struct task *task = held->task;

		if (task && task->has_exited &&
		    (is_full || chains->now - task->exit_time > WAIT_AFTER_EXIT)) {
			err = complete_task(chains, task);
			continue;
		}
		if (task && !is_full)
			break;

		list_del_init(&held->node);
		chains->queue_size -= held__size(held);
		if (task) {
			chains->nr_overtaken++;
			continue;
		}

		err = chains->deliver(session, held->event, session->tool, held->offset,
				      held->path);
		held__delete(held);
	}
	return err;
}

static struct deferred_chains *findnew_chains(struct perf_session *session)
{
	struct recording *recording = recording__of(session);
	struct deferred_chains *chains = recording->deferred_chains;

	if (chains)
		return chains;

	chains = zalloc(sizeof(*chains));
	if (chains) {
		INIT_LIST_HEAD(&chains->queue);
		ptr_hashmap__init(&chains->tasks);
	}
	recording->deferred_chains = chains;
	return chains;
}

static int add_parsed(struct perf_session *session, struct deferred_chains *chains,
		      union perf_event *event, const struct perf_sample *sample,
		      const union perf_event *parsed, u64 offset, const char *path)
{
	struct held *held;

	if (sample->time != (u64)-1)
		chains->now = max(chains->now, sample->time);

	if (event->header.type == PERF_RECORD_CALLCHAIN_DEFERRED)
		return add_frames(chains, sample->tid, event);
	if (event->header.type == PERF_RECORD_EXIT && note_exit(chains, event->fork.tid))
		return -ENOMEM;
	if (!has_cookie(sample) && list_empty(&chains->queue))
		return chains->deliver(session, event, session->tool, offset, path);

	held = enqueue(chains, event, offset, path);
	if (!held)
		return -ENOMEM;
	return has_cookie(sample) ? start_waiting(chains, held, sample, parsed) : 0;
}

int deferred_chains__add(struct perf_session *session, union perf_event *event, u64 offset,
			 const char *path, deliver_record_t deliver)
{
	struct deferred_chains *chains = findnew_chains(session);
	char copy[PERF_SAMPLE_MAX_SIZE] __aligned(8);
	struct perf_sample sample;
	int err;

	if (!chains)
		return -ENOMEM;
	chains->deliver = deliver;

	/* In the other byte order, parsing changes a record, and the session parses it again. */
	memcpy(copy, event, event->header.size);
	perf_sample__init(&sample, /*all=*/false);
	err = evlist__parse_sample(session->evlist, (void *)copy, &sample) ?:
	      add_parsed(session, chains, event, &sample, (void *)copy, offset, path);
	perf_sample__exit(&sample);
	return err ?: drain(session, chains);
}

static void report(struct perf_session *session, const struct deferred_chains *chains)
{
	if (chains->nr_incomplete)
		pr_warning("Samples without their user call chain in %s: %" PRIu64 ". %s\n",
			   recording__name(session), chains->nr_incomplete,
			   "It was lost, or the task or the recording ended before it was written.");
	if (chains->nr_overtaken)
		pr_warning("Samples out of order in %s: %" PRIu64 ". %s\n",
			   recording__name(session), chains->nr_overtaken,
			   "Their user call chain was written much later.");
}

int deferred_chains__flush(struct perf_session *session)
{
	struct deferred_chains *chains = recording__of(session)->deferred_chains;
	struct hashmap_entry *entry, *next;
	size_t bucket;
	int err = 0;

	if (!chains)
		return 0;

	hashmap__for_each_entry_safe((&chains->tasks), entry, next, bucket)
		err = complete_task(chains, entry->pvalue) ?: err;
	err = err ?: drain(session, chains);

	if (!session->tool->no_warn && !session_done())
		report(session, chains);
	deferred_chains__exit(session);
	return err;
}

int deferred_chains__dump(const union perf_event *event)
{
	const struct chain_record *record = (const void *)event;

	dump_printf(": cookie %#" PRIx64 "\n... FP chain: nr:%" PRIu64 "\n", record->cookie,
		    record->nr);
	for (u64 i = 0; i < record->nr; i++)
		dump_printf("..... %2" PRIu64 ": %016" PRIx64 "\n", i, record->ips[i]);
	return 0;
}

void deferred_chains__exit(struct perf_session *session)
{
	struct deferred_chains *chains = recording__of(session)->deferred_chains;
	struct hashmap_entry *entry;
	struct held *held, *next;
	size_t bucket;

	if (!chains)
		return;

	hashmap__for_each_entry((&chains->tasks), entry, bucket)
		task__delete(entry->pvalue);
	hashmap__clear(&chains->tasks);
	list_for_each_entry_safe(held, next, &chains->queue, node)
		held__delete(held);
	zfree(&recording__of(session)->deferred_chains);
}
