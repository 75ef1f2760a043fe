// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <perf/threadmap.h>

#include "perf-sys.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/namespaces.h"
#include "util/rlimit.h"
#include "util/symbol.h"
#include "util/thread_map.h"
#include "trigger.h"

#ifdef __aarch64__
#define BREAKPOINT_LENGTH	HW_BREAKPOINT_LEN_4
#else
#define BREAKPOINT_LENGTH	sizeof(long)
#endif

/* @offset is that of the file at @start. */
static void search_file(struct flow_trigger *trigger, pid_t pid, const char *path, u64 start,
			u64 end, u64 offset)
{
	struct map *map = dso__new_map(path);
	struct symbol *symbol;
	struct rb_node *node;
	u64 last = 0;

	if (!map)
		return;

	dso__set_nsinfo(map__dso(map), nsinfo__new(pid));
	map__load(map);
	map__for_each_symbol(map, symbol, node) {
		if (symbol->start - offset >= end - start || symbol->start == last ||
		    strcmp(symbol->name, trigger->name) != 0)
			continue;

		*array__add(&trigger->sites) =
			(struct flow_trigger_site){ pid, start + symbol->start - offset };
		last = symbol->start;
	}
	map__put(map);
}

int flow_trigger__find(struct flow_trigger *trigger, pid_t pid)
{
	size_t nr_before = trigger->sites.nr, size = 0;
	char path[32], *line = NULL;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = fopen(path, "re");
	if (!maps) {
		pr_err("Cannot read %s: %m\n", path);
		return -errno;
	}

	while (getline(&line, &size, maps) > 0) {
		u64 start, end, offset;
		char modes[5];
		int name = 0;

		*strchrnul(line, '\n') = '\0';
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &start, &end,
			   modes, &offset, &name) == 4 && modes[2] == 'x' && line[name] == '/')
			search_file(trigger, pid, line + name, start, end, offset);
	}
	free(line);
	fclose(maps);
	return trigger->sites.nr - nr_before;
}

static int arm_thread(struct flow_trigger *trigger, u64 addr, pid_t tid, pid_t owner, int signal)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(attr),
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = addr,
		.bp_len = BREAKPOINT_LENGTH,
		.sample_period = 1,
		.inherit = true,
		.remove_on_exec = true,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
	enum rlimit_action action = NO_CHANGE;
	int fd;

	do {
		fd = sys_perf_event_open(&attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	} while (fd < 0 && errno == EMFILE && rlimit__increase_nofile(&action));
	if (fd < 0)
		return errno == ESRCH ? 0 : -errno;

	*array__add(&trigger->fds) = fd;
	if (fcntl(fd, F_SETOWN, owner) || fcntl(fd, F_SETSIG, signal) ||
	    fcntl(fd, F_SETFL, O_ASYNC))
		return -errno;
	return 0;
}

int flow_trigger__arm(struct flow_trigger *trigger, pid_t owner, int signal)
{
	const struct flow_trigger_site *site;
	int err = 0;

	array__for_each(&trigger->sites, site) {
		struct perf_thread_map *threads = thread_map__new_by_pid(site->pid);

		for (int i = 0; threads && i < perf_thread_map__nr(threads) && !err; i++)
			err = arm_thread(trigger, site->addr, perf_thread_map__pid(threads, i),
					 owner, signal);
		perf_thread_map__put(threads);
	}

	if (err == -ENOSPC)
		pr_err("The CPU has too few breakpoints for the %zu functions that are named %s.\n",
		       trigger->sites.nr, trigger->name);
	else if (err)
		pr_err("Cannot set a breakpoint at %s: %s\n", trigger->name, strerror(-err));
	return err;
}

bool flow_trigger__has_fired(const struct flow_trigger *trigger)
{
	const int *fd;
	u64 count;

	array__for_each(&trigger->fds, fd) {
		if (read(*fd, &count, sizeof(count)) == sizeof(count) && count)
			return true;
	}
	return false;
}

void flow_trigger__exit(struct flow_trigger *trigger)
{
	int *fd;

	array__for_each(&trigger->fds, fd)
		close(*fd);
	free(trigger->fds.items);
	free(trigger->sites.items);
	*trigger = (struct flow_trigger){ .name = trigger->name };
}
