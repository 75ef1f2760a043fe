// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "util/event.h"
#include "util/map.h"
#include "util/sample.h"
#include "sideband.h"

bool itrace_sideband__is_wanted(const union perf_event *event)
{
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (perf_event__is_guest(event))
		return false;

	switch (event->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		/* The kernel's maps change when its symbols are loaded, so they are looked up. */
		return cpumode != PERF_RECORD_MISC_KERNEL &&
		       !(event->header.misc & PERF_RECORD_MISC_MMAP_DATA);
	case PERF_RECORD_TEXT_POKE:
		return cpumode == PERF_RECORD_MISC_KERNEL && event->text_poke.new_len;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_KSYMBOL:
		return true;
	default:
		return false;
	}
}

static void set_task(struct itrace_sideband *sideband, enum itrace_sideband_type type, pid_t pid,
		     pid_t tid)
{
	sideband->type = type;
	sideband->pid = pid;
	sideband->tid = tid;
}

/* For memory that has no file, perf's map depends on the process and the address. */
static bool is_ordinary_file(const char *name, u32 prot, u32 flags)
{
	return name[0] == '/' && !is_anon_memory(name) && !is_no_dso_memory(name) &&
	       !(flags & MAP_HUGETLB) && !(prot & ~(PROT_READ | PROT_WRITE | PROT_EXEC));
}

static int parse_mmap(struct itrace_sideband *sideband, const union perf_event *event,
		      struct itrace_files *files)
{
	struct itrace_file_key key = { .name = event->mmap.filename };
	u32 prot = PROT_EXEC, flags = 0;

	if (event->header.type == PERF_RECORD_MMAP2) {
		key.name = event->mmap2.filename;
		memcpy(key.id, &event->mmap2.maj, sizeof(key.id));
		prot = event->mmap2.prot;
		flags = event->mmap2.flags;
	}
	if (!is_ordinary_file(key.name, prot, flags)) {
		key.addr = event->mmap.start - event->mmap.pgoff;
		key.owner = event->mmap.pid;
	}

	set_task(sideband, ITRACE_SIDEBAND_MMAP, event->mmap.pid, event->mmap.tid);
	sideband->addr = event->mmap.start;
	sideband->size = event->mmap.len;
	sideband->offset = event->mmap.pgoff;
	sideband->file = itrace_files__findnew(files, &key, sideband->time);
	return sideband->file ? 0 : -ENOMEM;
}

static int parse_ksymbol(struct itrace_sideband *sideband, const struct perf_record_ksymbol *event,
			 struct itrace_files *files)
{
	/* Other code can later get the same name and address, so the time tells them apart. */
	struct itrace_file_key key = {
		.name = event->name, .addr = event->addr, .owner = sideband->time,
	};

	sideband->type = ITRACE_SIDEBAND_KSYMBOL;
	sideband->addr = event->addr;
	sideband->size = event->len;
	if (event->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)
		return 0;

	sideband->file = itrace_files__findnew(files, &key, sideband->time);
	return sideband->file ? 0 : -ENOMEM;
}

static void parse_switch(struct itrace_sideband *sideband, const union perf_event *event,
			 const struct perf_sample *sample)
{
	sideband->cpu = sample->cpu;
	if (event->header.type == PERF_RECORD_ITRACE_START)
		set_task(sideband, ITRACE_SIDEBAND_SWITCH_IN, event->itrace_start.pid,
			 event->itrace_start.tid);
	else if (!(event->header.misc & PERF_RECORD_MISC_SWITCH_OUT))
		set_task(sideband, ITRACE_SIDEBAND_SWITCH_IN, sample->pid, sample->tid);
	else if (event->header.type == PERF_RECORD_SWITCH_CPU_WIDE)
		set_task(sideband, ITRACE_SIDEBAND_SWITCH_OUT, event->context_switch.next_prev_pid,
			 event->context_switch.next_prev_tid);
}

int itrace_sideband__parse(struct itrace_sideband *sideband, const union perf_event *event,
			   const struct perf_sample *sample, u64 time, struct itrace_files *files)
{
	*sideband = (struct itrace_sideband){ .time = time };

	switch (event->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return parse_mmap(sideband, event, files);
	case PERF_RECORD_KSYMBOL:
		return parse_ksymbol(sideband, &event->ksymbol, files);
	case PERF_RECORD_TEXT_POKE:
		sideband->type = ITRACE_SIDEBAND_POKE;
		sideband->addr = event->text_poke.addr;
		sideband->size = event->text_poke.new_len;
		sideband->bytes = event->text_poke.bytes + event->text_poke.old_len;
		return 0;
	case PERF_RECORD_COMM:
		set_task(sideband, ITRACE_SIDEBAND_TASK, event->comm.pid, event->comm.tid);
		return 0;
	case PERF_RECORD_FORK:
		set_task(sideband, ITRACE_SIDEBAND_FORK, event->fork.pid, event->fork.tid);
		/* perf makes such records for tasks that ran already, and then lists their maps. */
		sideband->parent = event->header.misc & PERF_RECORD_MISC_FORK_EXEC ?
				   -1 : (pid_t)event->fork.ppid;
		return 0;
	default:
		parse_switch(sideband, event, sample);
		return 0;
	}
}
