// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/resource.h>
#include <linux/kernel.h>

#include "util/config.h"
#include "util/debug.h"
#include "config.h"

/*
 * The fast paths stay off below this limit on memory. Their caches, buffers and
 * thread stacks can take about a quarter of it.
 */
#define MIN_MEMORY_LIMIT	(1024 * 1024 * 1024)

/* This is large enough to make light of starting a decoder, and its stream stays in the cache. */
#define DEFAULT_CHUNK_SIZE	(64 << 10)

/* More than this only take up memory. */
#define MAX_THREADS		1024

/* Under a limit on memory, each thread must have this much address space for its streams. */
#define MEMORY_PER_THREAD	(2ULL << 30)

struct settings {
	bool	read, disabled;
	u64	memory_limit;
	int	threads, chunk_size;
};

static void read_count(const char *name, const char *value, int *count)
{
	char *end = NULL;
	long number = value ? strtol(value, &end, 10) : 0;

	if (number < 1 || number > INT_MAX || *end)
		pr_warning("Ignoring %s: '%s' is not a number above 0.\n", name, value ?: "");
	else
		*count = number;
}

static int read_setting(const char *name, const char *value, void *data)
{
	struct settings *settings = data;

	if (!strcmp(name, "itrace.fast-path"))
		settings->disabled = !perf_config_bool(name, value);
	else if (!strcmp(name, "itrace.threads"))
		read_count(name, value, &settings->threads);
	else if (!strcmp(name, "itrace.chunk-size"))
		read_count(name, value, &settings->chunk_size);
	return 0;
}

static u64 get_limit(int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY ? ULLONG_MAX :
										limit.rlim_cur;
}

static const struct settings *get_settings(void)
{
	static struct settings settings;

	if (!settings.read) {
		perf_config(read_setting, &settings);
		settings.memory_limit = min(get_limit(RLIMIT_AS), get_limit(RLIMIT_DATA));
	}
	settings.read = true;
	return &settings;
}

const char *fast_path__obstacle(void)
{
	if (get_settings()->disabled)
		return "itrace.fast-path is false";
	if (get_settings()->memory_limit < MIN_MEMORY_LIMIT)
		return "memory is limited to less than 1 GB";
	return dump_trace ? "records are dumped" : NULL;
}

static int count_cpus(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return sysconf(_SC_NPROCESSORS_ONLN);
	return CPU_COUNT(&allowed);
}

int fast_path__threads(void)
{
	const struct settings *settings = get_settings();
	u64 affordable = settings->memory_limit / MEMORY_PER_THREAD ?: 1;
	u64 wanted = min(settings->threads ?: count_cpus(), MAX_THREADS);

	return min(wanted, affordable);
}

u64 fast_path__chunk_size(void)
{
	return get_settings()->chunk_size ?: DEFAULT_CHUNK_SIZE;
}

void fast_path__report(const char *layer, const char *unit, const struct fast_path_tally *tally)
{
	if (tally->obstacle && !tally->fast)
		pr_debug("fast path: %s: off (%s)\n", layer, tally->obstacle);
	else
		pr_debug("fast path: %s: %" PRIu64 " of %" PRIu64 " %s\n", layer, tally->fast,
			 tally->all, unit);
}
