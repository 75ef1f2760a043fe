// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/alloc/ptr-hashmap.h"
#include "util/event.h"
#include "util/sample.h"
#include "tasks.h"

struct flow_mark {
	u64	time;
	enum { MARK_OFF_CPU, MARK_COMM, MARK_NEW_PROGRAM, MARK_FORK, MARK_LOSS } type;
	union {
		u64			until;	/* 0 if the thread does not come back */
		const char		*comm;
		struct flow_task	*child;
	};
};

void flow_tasks__init(struct flow_tasks *tasks)
{
	tasks->by_tid = must_alloc(ptr_hashmap__new());
}

void flow_tasks__exit(struct flow_tasks *tasks)
{
	struct flow_task **task;

	array__for_each(&tasks->all, task) {
		flow_thread__exit(&(*task)->stack.thread);
		free((*task)->marks.items);
		free(*task);
	}
	free(tasks->all.items);
	hashmap__free(tasks->by_tid);
	arena__clear(&tasks->names);
}

static struct flow_task *findnew_task(struct flow_tasks *tasks, pid_t tid, int cpu)
{
	/* Each CPU has an idle task of its own, and unknown tasks have nothing in common. */
	long key = tid > 0 ? tid : -(2L * (cpu + 1) - tid);
	struct flow_task *task;

	if (hashmap__find(tasks->by_tid, key, &task))
		return task;

	task = must_alloc(zalloc(sizeof(*task)));
	flow_stack__init(&task->stack, tasks->functions, tasks->sink);
	task->tasks = tasks;
	task->last_comm = tid ? "unknown" : "swapper";
	task->stack.thread.comm = task->last_comm;
	task->stack.thread.pid = -1;
	task->stack.thread.tid = tid;
	hashmap__add(tasks->by_tid, key, task);
	*array__add(&tasks->all) = task;
	return task;
}

static void add_mark(struct flow_task *task, struct flow_mark mark)
{
	*array__add(&task->marks) = mark;
}

static void add_comm(struct flow_task *task, const char *comm, u64 time)
{
	task->last_comm = comm;
	add_mark(task, (struct flow_mark){ .time = time, .type = MARK_COMM, .comm = comm });
}

static void take_comm(struct flow_tasks *tasks, const struct perf_record_comm *event, u64 time)
{
	struct flow_task *task = findnew_task(tasks, event->tid, -1);
	size_t length = strnlen(event->comm, sizeof(event->comm));
	char *comm = must_alloc(arena__alloc(&tasks->names, length + 1));

	*(char *)mempcpy(comm, event->comm, length) = '\0';
	/* perf can describe a task after it has run. */
	if (!time)
		task->stack.thread.comm = comm;
	add_comm(task, comm, time);
	if (event->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		add_mark(task, (struct flow_mark){ .time = time, .type = MARK_NEW_PROGRAM });
}

static void take_fork(struct flow_tasks *tasks, const struct perf_record_fork *event, u64 time)
{
	struct flow_task *parent = findnew_task(tasks, event->ptid, -1);
	struct flow_task *child = findnew_task(tasks, event->tid, -1);

	/* perf makes such records for tasks that ran already. */
	if (event->header.misc & PERF_RECORD_MISC_FORK_EXEC || parent == child)
		return;

	/* An ID is used again once its thread has ended. */
	if (child->marks.nr) {
		add_mark(child, (struct flow_mark){ .time = time, .type = MARK_NEW_PROGRAM });
	} else if (event->pid != event->ppid) {
		child->parent = parent;
		add_mark(parent,
			 (struct flow_mark){ .time = time, .type = MARK_FORK, .child = child });
	}
	add_comm(child, parent->last_comm, time);
}

static void take_switch(struct flow_task *task, bool is_out, u64 time)
{
	struct flow_mark *last = task->marks.nr ? &task->marks.items[task->marks.nr - 1] : NULL;

	if (is_out)
		add_mark(task, (struct flow_mark){ .time = time, .type = MARK_OFF_CPU });
	else if (last && last->type == MARK_OFF_CPU && !last->until)
		last->until = time;
}

void flow_tasks__add_record(struct flow_tasks *tasks, const union perf_event *event,
			    const struct perf_sample *sample)
{
	u64 time = sample->time == ~0ULL ? 0 : sample->time;
	bool has_task = (pid_t)sample->tid > 0 && time;
	u32 type = event->header.type;

	if (type == PERF_RECORD_COMM)
		take_comm(tasks, &event->comm, time);
	else if (type == PERF_RECORD_FORK)
		take_fork(tasks, &event->fork, time);
	else if ((type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE) && has_task)
		take_switch(findnew_task(tasks, sample->tid, -1),
			    event->header.misc & PERF_RECORD_MISC_SWITCH_OUT, time);
	else if (type == PERF_RECORD_AUX && event->aux.flags & PERF_AUX_FLAG_TRUNCATED && has_task)
		add_mark(findnew_task(tasks, sample->tid, -1),
			 (struct flow_mark){ .time = time, .type = MARK_LOSS });
}

/* Returns the time up to which the answer holds. */
static u64 select_task(struct flow_task *task)
{
	const struct flow_filter *filter = task->tasks->filter;
	struct flow_thread *thread = &task->stack.thread;
	u64 until;

	thread->is_selected = flow_filter__has_time(filter, thread->time, &until) &&
			      flow_filter__has_thread(filter, thread->pid, thread->tid,
						      thread->comm, task->cpu);
	return until;
}

static void move_to(struct flow_task *task, u64 time)
{
	struct flow_thread *thread = &task->stack.thread;

	for (u64 until = select_task(task); until <= time && until != ~0ULL;
	     until = select_task(task))
		flow_thread__pass_time(thread, until);
	flow_thread__pass_time(thread, time);
}

/*
 * The kernel writes the records within its switch, and so a traced kernel runs a little
 * between the two. Returns false if most of that time may be yet to come.
 */
static bool pass_off_cpu(struct flow_task *task, const struct flow_mark *mark, u64 time)
{
	struct flow_thread *thread = &task->stack.thread;
	u64 start = max(mark->time, thread->time), end = min(mark->until, time);

	if (end <= start || 2 * (end - start) < mark->until - mark->time)
		return time >= mark->until;
	if (!flow_thread__depth(thread))
		return true;

	move_to(task, start);
	flow_thread__push(thread, flow_functions__pseudo(task->tasks->functions, FLOW_OFF_CPU),
			  0, 0);
	move_to(task, end);
	flow_thread__pop(thread);
	return true;
}

/* Either of the two can come here first, as their turns after the fork are in any order. */
static void pass_fork(struct flow_task *child, u64 time)
{
	if (!child->parent)
		return;

	flow_thread__pass_time(&child->stack.thread, time);
	child->stack.thread.pid = child->stack.thread.tid;
	child->stack.thread.comm = child->parent->stack.thread.comm;
	flow_stack__inherit(&child->stack, &child->parent->stack);
	child->parent = NULL;
}

static bool pass_mark(struct flow_task *task, const struct flow_mark *mark, u64 time)
{
	if (mark->type == MARK_OFF_CPU)
		return pass_off_cpu(task, mark, time);

	if (mark->type == MARK_COMM)
		task->stack.thread.comm = mark->comm;
	else if (mark->type == MARK_NEW_PROGRAM)
		task->stack.has_new_program = true;
	else if (mark->type == MARK_FORK)
		pass_fork(mark->child, mark->time);
	else if (!flow_stack__is_running(&task->stack))
		flow_stack__lose(&task->stack);
	return true;
}

void __flow_task__advance(struct flow_task *task, u64 time)
{
	const struct flow_mark *marks = task->marks.items;

	pass_fork(task, time);
	while (task->next_mark < task->marks.nr && marks[task->next_mark].time <= time &&
	       pass_mark(task, &marks[task->next_mark], time))
		task->next_mark++;
	move_to(task, time);

	task->next_change = select_task(task);
	if (task->next_mark < task->marks.nr)
		task->next_change = min(task->next_change, marks[task->next_mark].time);
}

struct flow_task *flow_tasks__switch_to(struct flow_tasks *tasks, pid_t pid, pid_t tid, int cpu)
{
	struct flow_task *task = findnew_task(tasks, tid, cpu);

	if (!tasks->has_times)
		task->stack.thread.comm = task->last_comm;
	if (pid != -1)
		task->stack.thread.pid = pid;
	task->cpu = cpu;
	select_task(task);
	return task;
}

void flow_tasks__finish(struct flow_tasks *tasks)
{
	struct flow_task **task;

	array__for_each(&tasks->all, task) {
		flow_thread__clear(&(*task)->stack.thread);
		if (tasks->sink->end)
			tasks->sink->end(tasks->sink, &(*task)->stack.thread);
	}
}
