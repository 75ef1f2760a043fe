/* SPDX-License-Identifier: GPL-2.0 */
/* The counts of a trace's edges, sorted out by binary and by offset in that. */
#ifndef __PERF_FLOW_EXPORT_BINARIES_H
#define __PERF_FLOW_EXPORT_BINARIES_H

#include <stdio.h>

#include "util/auxtrace/edges.h"
#include "util/flow/input.h"

/* The first instructions of a block, and how often they ran without the rest. */
struct flow_stretch {
	u64				offset;
	const struct itrace_block	*block;
	unsigned int			nr_insns;
	u64				count;
};

/* An instruction's taken branch to one target. */
struct flow_branch {
	u64			from, to;
	struct map		*target;	/* NULL if that is not traced */
	enum itrace_block_end	kind;
	u32			flags;
	u64			count;
};

/* Each instruction from @offset on has run so often, up to the next level's. */
struct flow_level {
	u64	offset, count;
};

/* The offsets are those of the dso, and each array is in their order. */
struct flow_binary {
	struct map			*map;
	const struct itrace_file	*file;
	bool				is_program;
	u64				nr_insns;
	DECLARE_ARRAY(struct flow_stretch, stretches);
	DECLARE_ARRAY(struct flow_branch, branches);
	DECLARE_ARRAY(struct flow_level, levels);
};

struct flow_binaries {
	struct flow_input		*input;
	struct itrace_edges		*edges;
	DECLARE_ARRAY(struct flow_binary *, all);	/* that --dsos selects, the busiest first */
	struct hashmap			*by_dso;
};

void flow_binaries__init(struct flow_binaries *binaries, struct flow_input *input);
void flow_binaries__exit(struct flow_binaries *binaries);

/* Sorts out the counts that @edges has been given. */
void flow_binaries__collect(struct flow_binaries *binaries);

/* Or reads the trace too, and warns of its gaps. Returns 0, or an error that it has reported. */
int flow_binaries__read(struct flow_binaries *binaries);

/*
 * Reads the trace, and calls @write for the binary that an optimizer is to get: the busiest
 * program, unless --dsos names another. Returns 0, or an error that has been reported.
 */
int flow_binaries__write_one(struct flow_input *input,
			     int (*write)(const struct flow_binary *binary, FILE *fp), FILE *fp);

/* Returns the highest count of the instructions from @start to before @end, or else of @start. */
u64 flow_binary__count(const struct flow_binary *binary, u64 start, u64 end);

struct flow_branches {
	const struct flow_branch	*items;
	size_t				nr;
};

/* Returns the branches that were taken from @start to before @end. */
struct flow_branches flow_binary__branches(const struct flow_binary *binary, u64 start, u64 end);

/* Returns how often the function that starts at @start and ends before @end was entered. */
u64 flow_binary__nr_calls(const struct flow_binary *binary, u64 start, u64 end);

/* Returns what has to be added to an offset to get the linker's address. */
u64 flow_binary__bias(const struct flow_binary *binary);

bool flow_branch__is_within(const struct flow_branch *branch, const struct flow_binary *binary);

#endif /* __PERF_FLOW_EXPORT_BINARIES_H */
