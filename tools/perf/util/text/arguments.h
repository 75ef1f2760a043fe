/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds a command line for another perf command, such as perf record.
 *
 * To find an option and the start of the workload, one has to know which of that command's
 * options take a value. So the user's line is parsed with a copy of its table, in which each
 * option appends itself to a list, in its long form.
 */
#ifndef __PERF_TEXT_ARGUMENTS_H
#define __PERF_TEXT_ARGUMENTS_H

#include <linux/compiler.h>

struct option;

/* A zeroed structure is an empty list. It owns the strings, and ends with a NULL. */
struct arguments {
	char	**argv;
	int	argc;
};

void arguments__exit(struct arguments *args);

void arguments__add(struct arguments *args, const char *format, ...) __printf(2, 3);
void arguments__add_all(struct arguments *args, int argc, const char * const *argv);

/* Returns the value of the last argument that starts with @prefix, such as "--pid=", or NULL. */
const char *arguments__find(const struct arguments *args, const char *prefix);

/* The callback of an option that is to be passed on. Its value is the struct arguments. */
int arguments__pass_on(const struct option *opt, const char *value, int unset);

/*
 * Parses @own options, and adds any of the @others to @passed. One of @own takes the place
 * of another with its name. Returns the number of arguments that are left in @argv.
 */
int arguments__parse(struct arguments *passed, int argc, const char **argv,
		     const struct option *own, const struct option *others,
		     const char * const *usage);

/* Calls @command, which may reorder the arguments. */
int arguments__run(const struct arguments *args, int (*command)(int argc, const char **argv));

#endif /* __PERF_TEXT_ARGUMENTS_H */
