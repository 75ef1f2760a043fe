// SPDX-License-Identifier: GPL-2.0
/* Rare faults that the stress test meets on an Intel CPU, each brought about on purpose. */
#include <err.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pebs_session.h"
#include "recording.h"
#include "tap.h"
#include "work.h"

#define PAGE_BYTES	4096
#define AUX_BYTES	(4 * PAGE_BYTES)
#define CPU1_ONLINE	"/sys/devices/system/cpu/cpu1/online"

static int must_open(struct perf_event_attr attr, pid_t pid, int cpu)
{
	int fd = event_open(&attr, pid, cpu, -1);

	if (fd < 0)
		errx(1, "cannot open an event of type %u: error %d", attr.type, -fd);
	return fd;
}

/* A task's event that wants an interrupt for each record joins a CPU's event that does not. */
static void check_end_of_large_pebs(void)
{
	struct perf_event_attr single = pebs_attr("branches", 1 << 30, PERF_SAMPLE_IP);
	struct recording large;
	size_t records;
	int fd;

	single.wakeup_events = 1;
	fd = must_open(single, 0, -1);
	recording_open_cpu(&large, pebs_attr("instructions", 1000, PERF_SAMPLE_IP |
					     PERF_SAMPLE_TIME), 0);
	recording_start(&large);
	predictable_branches(5000);
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	recording_stop(&large);

	records = truth_count(&large.truth, "pebs");
	tap_check_fix(records > 10 && large.nr_samples == records, large.nr_samples < records,
		      "%zu of %zu records survive the end of large PEBS", large.nr_samples,
		      records);
	recording_close(&large);
	close(fd);
}

static void *must_map(int fd, size_t size, off_t offset)
{
	void *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	if (area == MAP_FAILED)
		err(1, "mmap");
	return area;
}

static void trace_steps(int fd, long steps)
{
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	unpredictable_branches(steps);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}

/* The trace starts with less than a page of room, which reaches just into the next page. */
static void check_last_page_of_trace(void)
{
	struct perf_event_attr attr = event_attr("intel_pt", "pt=1,branch=1", 0, 0);
	struct perf_event_mmap_page *page;
	uint64_t room, unread;
	void *aux;
	int fd;

	attr.exclude_kernel = 1;
	/* This makes each page an output region of its own. */
	attr.aux_watermark = PAGE_BYTES;
	fd = must_open(attr, 0, -1);
	page = must_map(fd, 9 * PAGE_BYTES, 0);
	page->aux_offset = 9 * PAGE_BYTES;
	page->aux_size = AUX_BYTES;
	aux = must_map(fd, AUX_BYTES, page->aux_offset);

	while (page->aux_head < AUX_BYTES || page->aux_head % PAGE_BYTES < PAGE_BYTES / 2) {
		page->aux_tail = page->aux_head;
		trace_steps(fd, 1000);
	}
	room = PAGE_BYTES - page->aux_head % PAGE_BYTES + 100;
	page->aux_tail = page->aux_head + room - AUX_BYTES;
	trace_steps(fd, 100000);

	unread = page->aux_head - page->aux_tail;
	tap_check_fix(unread == AUX_BYTES - 100, unread > AUX_BYTES,
		      "an AUX area of %d bytes fills up to %lu", AUX_BYTES, unread);
	munmap(aux, AUX_BYTES);
	munmap(page, 9 * PAGE_BYTES);
	close(fd);
}

static void check_leader_of_offline_cpu(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
	};
	int leader = must_open(attr, -1, 1), member;

	write_number(CPU1_ONLINE, 0);
	write_number(CPU1_ONLINE, 1);
	member = event_open(&attr, -1, 1, leader);
	tap_check_fix(member == -ENODEV, member >= 0,
		      "no event can join a group whose CPU has been offline");
	/* In the other order, the member would use its leader after that was freed. */
	if (member >= 0)
		close(member);
	close(leader);
}

int main(void)
{
	set_max_sample_rate(GENEROUS_RATE);
	run_on_cpu(0);
	pebs_keep_cpu();
	check_end_of_large_pebs();
	check_last_page_of_trace();
	check_leader_of_offline_cpu();
	return tap_finish();
}
