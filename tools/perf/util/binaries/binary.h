/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Checks that a file is the one that a dso was recorded from, and keeps what
 * has been read from that file.
 *
 * The file at the recorded path may have been rebuilt since the recording, and
 * so may its hard link in the build-ID cache. So any code that opens a dso's
 * file must first ask here. A dso without a build ID cannot be checked, and
 * passes.
 */
#ifndef __PERF_BINARIES_BINARY_H
#define __PERF_BINARIES_BINARY_H

#include <stdbool.h>
#include <stddef.h>

#include "util/dso.h"

struct binary_loss;
struct cfi_tables;
struct segments;

struct unwound_range {
	u64	start, end;
};

/* The functions that .eh_frame describes, in rising order. */
struct unwound_ranges {
	struct unwound_range	*items;
	size_t			nr;
	bool			is_read;
};

/* What has been found out about a dso's file. Each part is filled in when it is first needed. */
struct binary {
	struct segments		*segments;
	struct cfi_tables	*cfi_tables;
	struct binary_loss	*loss;
	struct unwound_ranges	unwound;
	bool			segments_read;
	bool			path_checked, path_changed;
};

static inline struct binary *dso__binary(struct dso *dso)
{
	return RC_CHK_ACCESS(dso)->binary;
}

struct binary *binary__new(void);
void binary__delete(struct binary *binary);

/* Returns true if there is a file at @path, and it does not have the build ID of @dso. */
bool dso__differs_from(struct dso *dso, const char *path);

/* Like dso__differs_from() for the dso's long name. The answer is cached. */
bool dso__path_changed(struct dso *dso);

/* Returns the file to read DWARF from, or NULL if there is only a different build. */
const char *dso__dwarf_path(struct dso *dso);

/*
 * Makes sure that @path has the dso's code, and tries the recorded path if it
 * does not. Returns false if neither has it.
 */
bool dso__find_code(struct dso *dso, char *path, size_t size);

#endif /* __PERF_BINARIES_BINARY_H */
