// SPDX-License-Identifier: GPL-2.0
/* Read rings and AUX areas into the log. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stress.h"

#define PAGE_BYTES	4096
#define LONGEST_RECORD	2048

/* How every record but a sample ends. */
struct sample_id {
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t id;
};

/* The basic block of a PEBS record in an Intel PT trace, and the start of the next packet. */
struct pebs_block {
	uint8_t bbp[3];
	struct {
		uint8_t bip;
		uint64_t value;
	} __attribute__((packed)) ip, counters, tsc;
	uint8_t next[2];
};

static void *map_area(int fd, size_t size, off_t offset, bool overwrites)
{
	void *area = mmap(NULL, size, PROT_READ | (overwrites ? 0 : PROT_WRITE), MAP_SHARED, fd,
			  offset);

	if (area == MAP_FAILED)
		err(1, "cannot map a ring");
	return area;
}

void stress_ring_map(struct stress_ring *ring)
{
	bool small = stress_log->round.fills_rings;
	size_t size = PAGE_BYTES + (PAGE_BYTES << (small ? stress_below(3) : 5));

	ring->page = map_area(ring->fd, size, 0, ring->overwrites);
	if (!ring->trace)
		return;

	ring->page->aux_offset = size;
	ring->page->aux_size = PAGE_BYTES << (small ? 1 + stress_below(2) : 6);
	ring->aux = map_area(ring->fd, ring->page->aux_size, size, false);
}

void stress_ring_unmap(struct stress_ring *ring)
{
	if (ring->trace)
		munmap(ring->aux, ring->page->aux_size);
	munmap(ring->page, PAGE_BYTES + ring->page->data_size);
	ring->page = NULL;
}

static void copy_out(void *to, const void *area, size_t area_size, uint64_t from, size_t size)
{
	size_t offset = from % area_size;
	size_t first = size < area_size - offset ? size : area_size - offset;

	memcpy(to, area + offset, first);
	memcpy(to + first, area, size - first);
}

static struct stress_event *known_event(uint64_t id)
{
	struct stress_event *event = stress_event_of(id);

	if (!event)
		errx(1, "a record has the unknown ID %lu", id);
	return event;
}

static void read_sample(const struct perf_event_header *header, const uint64_t *words)
{
	struct stress_sample *sample = stress_add(stress_log->samples);
	/* Only the data address, if there is one, comes between the time and the CPU. */
	bool has_address = known_event(words[0])->has_address;

	*sample = (struct stress_sample){
		.id = words[0],
		.ip = header->misc & PERF_RECORD_MISC_EXACT_IP ? words[1] : 0,
		.tid = words[2] >> 32,
		.time = words[3],
		.cpu = words[4 + has_address],
		.counter = -1,
	};
}

static void read_record(const struct perf_event_header *header)
{
	const struct sample_id *sample_id = (void *)header + header->size - sizeof(*sample_id);
	const uint64_t *words = (void *)(header + 1);

	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		read_sample(header, words);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		known_event(sample_id->id)->lost += words[0];
		break;
	case PERF_RECORD_AUX:
		known_event(sample_id->id)->truncated |= words[2] & PERF_AUX_FLAG_TRUNCATED;
		/* A CPU that could not start, as its sink was busy, has no trace and needs no ID. */
		if (words[1])
			known_event(sample_id->id)->traced_cpus |= 1 << sample_id->cpu;
		break;
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		*stress_add(stress_log->hw_ids) = (struct stress_hw_id){
			.id = sample_id->id, .time = sample_id->time, .cpu = sample_id->cpu,
			.hw_id = words[0],
		};
		break;
	case PERF_RECORD_LOST:	/* read() tells the same for each event */
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
	case PERF_RECORD_ITRACE_START:
		break;
	default:
		errx(1, "a ring has a record of type %u", header->type);
	}
}

static void read_records(struct perf_event_mmap_page *page)
{
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	const void *data = (void *)page + page->data_offset;
	uint64_t record[LONGEST_RECORD / sizeof(uint64_t)];
	struct perf_event_header header;

	for (; tail < head; tail += header.size) {
		copy_out(&header, data, page->data_size, tail, sizeof(header));
		if (header.size < sizeof(header) + sizeof(struct sample_id) ||
		    header.size > sizeof(record) || header.size > head - tail)
			errx(1, "a ring has a record of %u bytes", header.size);
		copy_out(record, data, page->data_size, tail, header.size);
		read_record((void *)record);
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
}

/*
 * Eight fixed bytes are enough to find the blocks without decoding the packets
 * between them. A block that a full AUX area cut short is not followed by
 * another BBP or by a BEP.
 */
static bool is_pebs_block(const struct pebs_block *block)
{
	return !memcmp(block->bbp, "\x02\x63\x04", 3) && block->ip.bip == 0x04 &&
	       block->counters.bip == 0x0c && block->tsc.bip == 0x14 && block->next[0] == 0x02 &&
	       (block->next[1] == 0x63 || (block->next[1] & 0x7f) == 0x33);
}

static uint64_t time_of(const struct perf_event_mmap_page *page, uint64_t tsc)
{
	uint64_t high = tsc >> page->time_shift, low = tsc - (high << page->time_shift);

	return page->time_zero + high * page->time_mult +
	       (low * page->time_mult >> page->time_shift);
}

static void read_pebs_blocks(const struct stress_ring *ring, const char *at, const char *end)
{
	for (; (at = memmem(at, end - at, "\x02\x63\x04", 3)); at++) {
		const struct pebs_block *block = (void *)at;

		if (at + sizeof(*block) > end || !is_pebs_block(block))
			continue;
		for (uint64_t rest = block->counters.value; rest; rest &= rest - 1) {
			*stress_add(stress_log->samples) = (struct stress_sample){
				.id = ring->trace->id,
				.ip = block->ip.value,
				.time = time_of(ring->page, block->tsc.value),
				.counter = __builtin_ctzll(rest),
			};
		}
	}
}

static void read_trace(const struct stress_ring *ring)
{
	struct perf_event_mmap_page *page = ring->page;
	uint64_t head = __atomic_load_n(&page->aux_head, __ATOMIC_ACQUIRE);
	size_t size = head - page->aux_tail;
	char *trace;

	if (size > page->aux_size)
		errx(1, "an AUX area of %llu bytes has %zu to be read", page->aux_size, size);
	if (!size)
		return;

	trace = malloc(size);
	if (!trace)
		err(1, "malloc");
	copy_out(trace, ring->aux, page->aux_size, page->aux_tail, size);
	__atomic_store_n(&page->aux_tail, head, __ATOMIC_RELEASE);
	ring->trace->has_samples = true;
	if (stress_log->round.sources & 1 << STRESS_PEBS_VIA_PT)
		read_pebs_blocks(ring, trace, trace + size);
	free(trace);
}

void stress_ring_read(struct stress_ring *ring)
{
	if (!ring->page || ring->overwrites)
		return;

	read_records(ring->page);
	if (ring->trace)
		read_trace(ring);
}

bool stress_ring_has_room(const struct stress_ring *ring)
{
	const struct perf_event_mmap_page *page = ring->page;

	return page && !ring->paused &&
	       page->data_head - page->data_tail + LONGEST_RECORD < page->data_size;
}
