/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that hold traced code, in a form that any thread can read.
 *
 * Only the main thread may use perf's maps and dsos. It binds a file to the map
 * that the session made of its record, and opens it when a trace first goes
 * there. From then on the file does not change, and takes no lock to read.
 */
#ifndef __PERF_AUXTRACE_FILES_H
#define __PERF_AUXTRACE_FILES_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/bits.h>
#include <linux/types.h>

#include "util/alloc/arena.h"

struct hashmap;
struct machine;
struct map;

#define ITRACE_PAGE_SHIFT	12
#define ITRACE_PAGE_SIZE	BIT(ITRACE_PAGE_SHIFT)

enum itrace_file_state {
	ITRACE_FILE_UNBOUND,	/* the session has not come to its record yet */
	ITRACE_FILE_CLOSED,
	ITRACE_FILE_OPEN,
	ITRACE_FILE_MISSING,
	ITRACE_FILE_IN_KERNEL,	/* a symbol's record, for code that a kernel map has anyway */
};

/* What makes two records refer to the same file. */
struct itrace_file_key {
	const char	*name;
	u8		id[24];		/* the inode or the build ID */
	/* These are 0 unless the file exists for one mapping only, as a vDSO does. */
	u64		addr, owner;
};

struct itrace_file {
	struct itrace_file_key	key;
	u64			first_time;	/* of its records */
	int			state;		/* see itrace_file__state() */
	struct map		*map;		/* NULL if the session made none */
	u64			bias;		/* from an offset in a record to one in the dso */

	/* The rest is valid once the file is open. */
	bool			is_64_bit;
	int			fd;
	u8			*bytes;		/* all of a small file, which needs no fd then */
	size_t			size;
};

/* A mapped range of a file. All processes that map the same range share its blocks. */
struct itrace_region {
	struct itrace_file	*file;
	u64			offset, size;
	u64			kernel_addr;	/* 0 for user code */
	/*
	 * Each region has its own range of code addresses, which are below 2^56.
	 * The caches use them as keys.
	 */
	u64			code_addr;
};

struct itrace_files {
	struct hashmap	*files, *regions;
	u64		next_code_addr;
	struct arena	arena;
};

static inline enum itrace_file_state itrace_file__state(const struct itrace_file *file)
{
	return __atomic_load_n(&file->state, __ATOMIC_ACQUIRE);
}

/* Returns the offset in the dso, by which perf keys symbols, of @offset in @region. */
static inline u64 itrace_region__dso_offset(const struct itrace_region *region, u64 offset)
{
	return region->file->bias + region->offset + offset;
}

/* Reads from an open file, and returns the number of bytes. Any thread may call this. */
size_t itrace_file__read(const struct itrace_file *file, u64 offset, void *buf, size_t size);

/* The rest is for the main thread. */

int itrace_files__init(struct itrace_files *files);
void itrace_files__exit(struct itrace_files *files);

/* These two return NULL if there is no memory. */
struct itrace_file *itrace_files__findnew(struct itrace_files *files,
					  const struct itrace_file_key *key, u64 time);
const struct itrace_region *itrace_files__region(struct itrace_files *files,
						 const struct itrace_region *wanted);

void itrace_file__set_state(struct itrace_file *file, enum itrace_file_state state);

/* @map, which may be NULL, has the byte at @offset of the file at @addr. */
void itrace_file__bind(struct itrace_file *file, struct map *map, u64 addr, u64 offset);

/*
 * Opens a file that is bound, and returns false if it stays closed. With
 * @load_symbols it is opened exactly as perf's own decoders do it, which also
 * gives their warnings.
 */
bool itrace_file__open(struct itrace_file *file, struct machine *machine, bool load_symbols);

#endif /* __PERF_AUXTRACE_FILES_H */
