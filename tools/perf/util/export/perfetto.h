/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a timeline for Perfetto: a track for each thread, with nested slices on it. */
#ifndef __PERF_EXPORT_PERFETTO_H
#define __PERF_EXPORT_PERFETTO_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "util/alloc/array.h"

/* Perfetto refuses slices that are nested much deeper. */
#define PERFETTO_MAX_DEPTH	250

/* Set @fp, and zero the rest. */
struct perfetto_writer {
	FILE		*fp;
	bool		has_begun;
	DECLARE_ARRAY(bool, is_named);	/* by the ID of a name */
};

void perfetto_writer__exit(struct perfetto_writer *writer);

/* Describes track number @track, from 1, before its first event. It can be renamed later. */
void perfetto_writer__thread(struct perfetto_writer *writer, u64 track, pid_t pid, pid_t tid,
			     const char *comm);

/* @id is small, and stands for @name. Events of the same time keep their order. */
void perfetto_writer__begin(struct perfetto_writer *writer, u64 track, u64 time, u32 id,
			    const char *name);
void perfetto_writer__instant(struct perfetto_writer *writer, u64 track, u64 time, u32 id,
			      const char *name);
void perfetto_writer__end(struct perfetto_writer *writer, u64 track, u64 time);

#endif /* __PERF_EXPORT_PERFETTO_H */
