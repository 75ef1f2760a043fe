// SPDX-License-Identifier: GPL-2.0
/*
 * The count of a mainline kernel's IBS event says little under a filter. It includes the
 * samples that the driver drops, and a part of a period for each context switch. But the
 * kernel counts every sample that is sent to a paused ring buffer as lost.
 */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <internal/lib.h>
#include <linux/perf_event.h>

#include "sink.h"
#include "util/util.h"
#include "perf-sys.h"

#define RING_SIZE	(2 * (size_t)page_size)

/* A ring must stay mapped while its event is open, which is over when @fd is used again. */
static int keep_ring(int fd, void *ring)
{
	static size_t nr_rings;
	static void **rings;

	if (realloc_array_as_needed(rings, nr_rings, (size_t)fd, NULL)) {
		munmap(ring, RING_SIZE);
		errno = ENOMEM;
		return -1;
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the array has just grown to @fd */
	if (rings[fd])
		munmap(rings[fd], RING_SIZE);
	rings[fd] = ring;
	return 0;
}

/* The ring belongs to a dummy event, because an event that children inherit cannot be mapped. */
int amd_ibs_sink__attach(int fd, pid_t pid, int cpu, unsigned long flags)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
	};
	int dummy = sys_perf_event_open(&attr, pid, cpu, /*group_fd=*/-1, flags);
	bool failed;
	void *ring;

	if (dummy < 0)
		return -1;

	ring = mmap(NULL, RING_SIZE, PROT_READ, MAP_SHARED, dummy, 0);
	failed = ring == MAP_FAILED || keep_ring(fd, ring) ||
		 ioctl(dummy, PERF_EVENT_IOC_PAUSE_OUTPUT, 1) ||
		 ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, dummy);
	close(dummy);
	return failed ? -1 : 0;
}
