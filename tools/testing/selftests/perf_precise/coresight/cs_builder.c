// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: cs_builder NAME [OPTION...] < STEPS
 *
 * Write the CoreSight recording NAME.data, the program that it traces into ./loop,
 * and the branches that were taken into NAME.expected, as "CPU FROM TO".
 *
 * Options: cpus=N trbe unaligned per-thread snapshot pipe zstd no-index header=VERSION
 *          other-clock, if the timestamps are not known to be of perf's clock
 *          config=BITS, to set in TRCCONFIGR
 *          timestamp=BITS, the option in the event's config, which is bit 28 by default
 * Steps, with numbers as in C:
 *   id CPU SINK ID [VERSION]   an HW_ID record; VERSION is the top byte, 1 by default
 *   thread N                   what follows is of thread N, counted from 0
 *   process N                  the same, but a new thread is a process of its own
 *   map ADDRESS SIZE FILE      map FILE into that process, or at a high address as the kernel
 *   exec NAME                  that process executes a program of this short name
 *   start CPU                  an ITRACE_START record
 *   run CPU SINK ID BRANCHES   trace into a sink; negative BRANCHES are not expected
 *   trace SINK ID :HEX         those bytes
 *   noise SINK ID BYTES SEED   random trace
 *   stop CPU SINK              empty the sink into the AUX area, with an AUX record
 *   stop-lost CPU SINK         the same, but that record is lost
 *   stop-late CPU SINK         the same, but that record waits for the step "late"
 *   read CPU [BYTES]           an AUXTRACE record of what is new, or of its last BYTES
 *   late, exit, round
 */
#include <ctype.h>
#include <err.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/perf_event.h>

#define MAX_AREAS	128
#define MAX_SINKS	128
#define PID		100
#define PMU_TYPE	9
#define EVENT_ID	1000
#define CODE_ADDRESS	0xaaaa12340000
#define FRAME_SIZE	16
#define TRBE_ALIGNMENT	64
#define ETE_IGNORE	0x70

enum { ATTR = 64, FINISHED_ROUND = 68, AUXTRACE_INFO = 70, AUXTRACE, TIME_CONV = 79, FEATURE };
enum { COMPRESSED = 81 };
enum { FEATURE_ARCH = 6, FEATURE_CPUS, FEATURE_AUXTRACE = 18, FEATURE_COMPRESSED = 27 };

struct bytes {
	uint8_t *data;
	size_t size, allocated;
};

static struct {
	bool trbe, unaligned, per_thread, snapshot, pipe, zstd, no_index, other_clock;
	unsigned int cpus, header, config, timestamp;
} options = { .cpus = 4, .header = 2, .timestamp = 1 << 28 };

/* A sink holds pairs of an ID and a byte. */
static struct bytes sinks[MAX_SINKS], areas[MAX_AREAS], data, late, index_entries;
static size_t area_tails[MAX_AREAS];
static uint64_t now = 1000000, random_state = 1;
static unsigned int pid = PID, tid = PID;
static FILE *expected;

static void put(struct bytes *to, const void *from, size_t size)
{
	if (to->size + size >= to->allocated) {
		uint8_t *larger;

		to->allocated = 2 * (to->size + size) + 64;
		larger = realloc(to->data, to->allocated);
		if (!larger)
			err(1, "realloc");
		to->data = larger;
	}
	if (size)
		memcpy(to->data + to->size, from, size);
	to->size += size;
}

#define PUT(to, type, ...) do {					\
	type values[] = { __VA_ARGS__ };			\
								\
	put(to, values, sizeof(values));			\
} while (0)

static void move(struct bytes *to, struct bytes *from)
{
	put(to, from->data, from->size);
	free(from->data);
	*from = (struct bytes){};
}

static void pad(struct bytes *to, size_t alignment, uint8_t byte)
{
	while (to->size % alignment)
		PUT(to, uint8_t, byte);
}

static void write_file(const char *name, const char *suffix, const void *from, size_t size)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s%s", name, suffix);
	file = fopen(path, "w");
	if (!file || fwrite(from, 1, size, file) != size || fclose(file))
		err(1, "%s", path);
}

static unsigned int random_below(unsigned int limit)
{
	random_state = random_state * 6364136223846793005 + 1442695040888963407;
	return (random_state >> 33) % limit;
}

/* The program: blocks of a NOP and a conditional branch, and a last one that always jumps. */

#define NR_BLOCKS	16
#define BLOCK_SIZE	8

static int target_of(int block)
{
	return (block * 7 + 3) % NR_BLOCKS;
}

static void write_program(void)
{
	uint32_t code[NR_BLOCKS][2];

	for (int i = 0; i < NR_BLOCKS; i++) {
		uint32_t words = 2 * (target_of(i) - i) - 1;

		code[i][0] = 0xd503201f;
		code[i][1] = i < NR_BLOCKS - 1 ? 0x54000001 | (words & 0x7ffff) << 5 :
						 0x14000000 | (words & 0x3ffffff);
	}
	write_file("loop", "", code, sizeof(code));
}

/* The trace */

static void put_timestamp(struct bytes *trace)
{
	now += 100;
	PUT(trace, uint8_t, 0x02);
	for (int i = 0; i < 8; i++)
		PUT(trace, uint8_t, 0x80 | (now >> 7 * i & 0x7f));
	PUT(trace, uint8_t, 0);
}

static void put_trace_start(struct bytes *trace, uint64_t address)
{
	/* Alignment, trace info, trace on, and an address with a context at EL0 */
	PUT(trace, uint8_t, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x01, 0x00, 0x04, 0x85);
	PUT(trace, uint8_t, address >> 2 & 0x7f, address >> 9 & 0x7f);
	PUT(trace, uint16_t, address >> 16, address >> 32, address >> 48);
	PUT(trace, uint8_t, 0xb0);
	PUT(trace, uint32_t, tid);
}

static void put_in_sink(unsigned int sink, uint8_t id, struct bytes *trace)
{
	for (size_t i = 0; i < trace->size; i++)
		PUT(&sinks[sink % MAX_SINKS], uint8_t, id, trace->data[i]);
	free(trace->data);
}

static void run(int cpu, unsigned int sink, uint8_t id, long branches)
{
	int block = random_below(NR_BLOCKS);
	struct bytes trace = {};

	put_trace_start(&trace, CODE_ADDRESS + block * BLOCK_SIZE);
	if (!options.per_thread)
		put_timestamp(&trace);

	for (long left = labs(branches); left;) {
		bool taken = block == NR_BLOCKS - 1 || random_below(2);
		int next = taken ? target_of(block) : block + 1;

		PUT(&trace, uint8_t, 0xf6 | taken);
		left -= taken;
		/* Where the last branch went is not in the trace. */
		if (taken && left && branches > 0)
			fprintf(expected, "%d %lx %lx\n", cpu,
				CODE_ADDRESS + block * BLOCK_SIZE + 4,
				CODE_ADDRESS + next * BLOCK_SIZE);
		block = next;
	}
	if (!options.per_thread)
		put_timestamp(&trace);
	put_in_sink(sink, id, &trace);
}

static void noise(unsigned int sink, uint8_t id, size_t size, uint64_t seed)
{
	struct bytes trace = {};

	random_state = seed;
	put_trace_start(&trace, CODE_ADDRESS);
	while (size--)
		PUT(&trace, uint8_t, random_below(256));
	put_in_sink(sink, id, &trace);
}

static void given_trace(unsigned int sink, uint8_t id, const char *hex)
{
	struct bytes trace = {};

	for (; isxdigit(hex[0]) && isxdigit(hex[1]); hex += 2)
		PUT(&trace, uint8_t, strtoul((char []){ hex[0], hex[1], 0 }, NULL, 16));
	put_in_sink(sink, id, &trace);
}

/* Fill one frame from @pairs, and return how many it took. ID 0 pads. */
static size_t put_frame(struct bytes *area, const uint8_t (*pairs)[2], size_t nr, int *id)
{
	static const uint8_t padding[2];
	uint8_t frame[FRAME_SIZE] = {};
	size_t at = 0;

	for (int i = 0; i < FRAME_SIZE - 1; i += 2) {
		const uint8_t *first = at < nr ? pairs[at] : padding;
		const uint8_t *second = at + 1 < nr ? pairs[at + 1] : padding;
		bool has_odd = i + 2 < FRAME_SIZE, flag = false;

		if (first[0] != *id) {
			*id = first[0];
			frame[i] = *id << 1 | 1;
			second = first;
		} else if (has_odd && second[0] != *id) {
			/* The new ID goes first, and takes effect after the odd byte. */
			*id = second[0];
			frame[i] = *id << 1 | 1;
			second = first;
			flag = true;
		} else {
			frame[i] = first[1] & ~1;
			flag = first[1] & 1;
			at++;
		}
		if (has_odd) {
			frame[i + 1] = second[1];
			at++;
		}
		frame[FRAME_SIZE - 1] |= flag << i / 2;
	}
	put(area, frame, sizeof(frame));
	return at;
}

static void empty_sink(struct bytes *area, struct bytes *sink)
{
	const uint8_t (*pairs)[2] = (const void *)sink->data;
	size_t nr = sink->size / 2;
	int id = -1;

	for (size_t at = 0; at < nr;) {
		if (options.trbe)
			PUT(area, uint8_t, pairs[at++][1]);
		else
			at += put_frame(area, pairs + at, nr - at, &id);
	}
	sink->size = 0;
}

/* The records */

static void put_user_record(struct bytes *to, uint32_t type, struct bytes *body)
{
	PUT(to, struct perf_event_header, { type, PERF_RECORD_MISC_USER, 8 + body->size });
	move(to, body);
}

/* With -z, each record becomes a Zstandard frame with one raw block. */
static void put_kernel_record(struct bytes *to, uint32_t type, int cpu, struct bytes *body)
{
	struct bytes record = {}, frame = {};
	uint32_t block;

	PUT(body, uint32_t, pid, tid);
	if (!options.per_thread)
		PUT(body, uint64_t, ++now);
	PUT(body, uint64_t, cpu, EVENT_ID);
	put_user_record(options.zstd ? &record : to, type, body);
	if (!options.zstd)
		return;

	block = record.size << 3 | 1;
	PUT(&frame, uint8_t, 0x28, 0xb5, 0x2f, 0xfd, 0, 0x30, block, block >> 8, block >> 16);
	move(&frame, &record);
	put_user_record(to, COMPRESSED, &frame);
}

#define RECORD(to, type, cpu, ...) do {				\
	struct bytes body = {};					\
								\
	PUT(&body, uint64_t, __VA_ARGS__);			\
	put_kernel_record(to, type, cpu, &body);		\
} while (0)

static uint64_t pair(uint32_t first, uint32_t second)
{
	return (uint64_t)second << 32 | first;
}

static unsigned int area_of(int cpu)
{
	return (options.per_thread ? tid - PID : (unsigned int)cpu) % MAX_AREAS;
}

static void stop(int cpu, unsigned int sink, struct bytes *to)
{
	struct bytes *area = &areas[area_of(cpu)];
	size_t start;

	if (options.trbe && !options.snapshot && !options.unaligned)
		pad(area, TRBE_ALIGNMENT, ETE_IGNORE);
	start = area->size;
	empty_sink(area, &sinks[sink % MAX_SINKS]);
	if (to)
		RECORD(to, PERF_RECORD_AUX, cpu, options.snapshot ? area->size : start,
		       area->size - start,
		       (options.trbe ? PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW : 0) |
		       (options.snapshot ? PERF_AUX_FLAG_OVERWRITE : 0));
}

static void read_area(int cpu, size_t last)
{
	unsigned int nr = area_of(cpu);
	size_t start = last ? areas[nr].size - last : area_tails[nr];
	struct bytes trace = {}, body = {};

	put(&trace, areas[nr].data + start, areas[nr].size - start);
	pad(&trace, 8, 0);
	area_tails[nr] = areas[nr].size;

	PUT(&index_entries, uint64_t, data.size, 48);
	PUT(&body, uint64_t, trace.size, start, ++now, pair(nr, tid),
	    options.per_thread ? UINT32_MAX : (uint32_t)cpu);
	put_user_record(&data, AUXTRACE, &body);
	move(&data, &trace);
}

static void put_trace_units(void)
{
	struct bytes body = {};

	PUT(&body, uint64_t, 3, options.header, pair(options.cpus, PMU_TYPE), options.snapshot);
	for (unsigned int cpu = 0; cpu < options.cpus; cpu++) {
		PUT(&body, uint64_t, options.trbe ? 0x5050505050505050 : 0x4040404040404040, cpu);
		if (options.header)
			PUT(&body, uint64_t, options.trbe ? 9 : 8);
		/* TRCCONFIGR, TRCTRACEIDR, TRCIDR0, 1, 2 and 8, TRCAUTHSTATUS */
		PUT(&body, uint64_t, (options.per_thread ? 0x40 : 0x840) | options.config,
		    0x10 + 2 * (cpu % 48), 0x28000ea1, options.trbe ? 0x4100fff0 : 0x4100f440,
		    0x1088, 0, 0xcc);
		if (options.trbe)
			PUT(&body, uint64_t, 0x47705a13);
		if (options.header)
			PUT(&body, uint64_t, !options.other_clock);
	}
	put_user_record(&data, AUXTRACE_INFO, &body);
}

static void map(uint64_t address, uint64_t size, const char *file)
{
	char path[PATH_MAX] = "[kernel.kallsyms]_text";
	bool kernel = address >> 63;
	struct bytes body = {};
	size_t start = data.size;

	if (kernel)
		PUT(&body, uint64_t, pair(-1, 0), address, size, address);
	else if (*file == '[' ? snprintf(path, sizeof(path), "%s", file) > 0 :
				!!realpath(file, path))
		PUT(&body, uint64_t, pair(pid, tid), address, size, 0);
	else
		err(1, "%s", file);
	put(&body, path, strlen(path) + 1);
	pad(&body, 8, 0);
	put_kernel_record(&data, PERF_RECORD_MMAP, 0, &body);

	if (kernel && options.zstd)
		errx(2, "there is no kernel with zstd");
	if (kernel)
		data.data[start + offsetof(struct perf_event_header, misc)] =
			PERF_RECORD_MISC_KERNEL;
}

static void execute(const char *name)
{
	uint16_t misc = PERF_RECORD_MISC_COMM_EXEC;
	size_t start = data.size;
	uint64_t comm = 0;

	if (options.zstd)
		errx(2, "there is no exec with zstd");
	memcpy(&comm, name, strnlen(name, sizeof(comm) - 1));
	RECORD(&data, PERF_RECORD_COMM, 0, pair(pid, tid), comm);
	memcpy(data.data + start + offsetof(struct perf_event_header, misc), &misc, sizeof(misc));
}

static void put_process(void)
{
	struct bytes body = {};

	PUT(&body, uint64_t, 0, 1, 0);
	put_user_record(&data, TIME_CONV, &body);
	put_trace_units();

	RECORD(&data, PERF_RECORD_COMM, 0, pair(PID, PID), 0x706f6f6c /* "loop" */);
	map(CODE_ADDRESS, 4096, "loop");
}

static void switch_thread(unsigned int nr, bool is_process)
{
	static unsigned int pids[MAX_AREAS] = { PID };
	unsigned int *known = &pids[nr % MAX_AREAS];

	tid = PID + nr;
	pid = *known ?: is_process ? tid : PID;
	if (!*known)
		RECORD(&data, PERF_RECORD_FORK, 0, pair(pid, PID), pair(tid, PID), now);
	*known = pid;
}

static void do_step(char *line)
{
	const char *step = strsep(&line, "\n ");
	struct bytes nothing = {};
	long n[4] = {}, nr = 0;

	for (char *end; line && nr < 4; line = end, nr++) {
		n[nr] = strtoul(line, &end, 0);
		if (end == line)
			break;
	}

	if (!strcmp(step, "id"))
		RECORD(&data, PERF_RECORD_AUX_OUTPUT_HW_ID, n[0],
		       (uint64_t)(nr > 3 ? n[3] : 1) << 56 | n[1] << 8 | n[2]);
	else if (!strcmp(step, "thread") || !strcmp(step, "process"))
		switch_thread(n[0], *step == 'p');
	else if (!strcmp(step, "map") && nr == 2)
		map(n[0], n[1], strtok(line, "\n ") ?: "");
	else if (!strcmp(step, "exec") && line)
		execute(strtok(line, "\n ") ?: "");
	else if (!strcmp(step, "start"))
		RECORD(&data, PERF_RECORD_ITRACE_START, n[0], pair(pid, tid));
	else if (!strcmp(step, "run"))
		run(n[0], n[1], n[2], n[3]);
	else if (!strcmp(step, "trace") && nr == 2 && line)
		given_trace(n[0], n[1], line + strspn(line, " :"));
	else if (!strcmp(step, "noise"))
		noise(n[0], n[1], n[2], n[3]);
	else if (!strcmp(step, "stop"))
		stop(n[0], n[1], &data);
	else if (!strcmp(step, "stop-lost"))
		stop(n[0], n[1], NULL);
	else if (!strcmp(step, "stop-late"))
		stop(n[0], n[1], &late);
	else if (!strcmp(step, "late"))
		move(&data, &late);
	else if (!strcmp(step, "read"))
		read_area(n[0], n[1]);
	else if (!strcmp(step, "exit"))
		RECORD(&data, PERF_RECORD_EXIT, 0, pair(pid, PID), pair(tid, PID), now);
	else if (!strcmp(step, "round"))
		put_user_record(&data, FINISHED_ROUND, &nothing);
	else if (*step)
		errx(2, "there is no step '%s'", step);
}

/* The file around them */

static void put_attr(struct bytes *to)
{
	PUT(to, struct perf_event_attr, {
		.type = PMU_TYPE,
		.size = sizeof(struct perf_event_attr),
		.config = 1 << 14 | (options.per_thread ? 0 : options.timestamp),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CPU |
			       PERF_SAMPLE_IDENTIFIER | (options.per_thread ? 0 : PERF_SAMPLE_TIME),
		.exclude_kernel = 1,
		.sample_id_all = 1,
	});
}

/* Returns whether the recording has @feature. */
static bool put_feature(struct bytes *to, int feature, uint64_t data_offset)
{
	const uint64_t *entries = (const void *)index_entries.data;

	if (feature == FEATURE_ARCH) {
		PUT(to, uint32_t, 12);
		put(to, "aarch64\0\0\0\0", 12);
	} else if (feature == FEATURE_CPUS) {
		PUT(to, uint32_t, options.cpus, options.cpus);
	} else if (feature == FEATURE_COMPRESSED && options.zstd) {
		PUT(to, uint32_t, 1, 1, 1, 1, 8192, 0);
	} else if (feature == FEATURE_AUXTRACE && !options.pipe) {
		PUT(to, uint64_t, options.no_index ? 0 : index_entries.size / 16);
		for (size_t i = 0; !options.no_index && i < index_entries.size / 8; i += 2)
			PUT(to, uint64_t, data_offset + entries[i], entries[i + 1]);
	}
	return to->size;
}

static void put_pipe(struct bytes *out)
{
	struct bytes body = {}, content = {};

	PUT(out, uint64_t, 16);
	put_attr(&body);
	PUT(&body, uint64_t, EVENT_ID);
	put_user_record(out, ATTR, &body);

	for (int feature = 0; feature <= FEATURE_COMPRESSED; feature++) {
		if (!put_feature(&content, feature, 0))
			continue;
		PUT(&body, uint64_t, feature);
		move(&body, &content);
		put_user_record(out, FEATURE, &body);
	}
	move(out, &data);
}

static void put_file(struct bytes *out)
{
	const uint64_t header_size = 104, attr_size = sizeof(struct perf_event_attr) + 16;
	const uint64_t data_offset = header_size + 8 + attr_size;
	uint64_t features = 1 << FEATURE_ARCH | 1 << FEATURE_CPUS | 1 << FEATURE_AUXTRACE |
			    options.zstd << FEATURE_COMPRESSED;
	struct bytes contents = {}, content = {};
	uint64_t contents_offset = data_offset + data.size + 16 * __builtin_popcountll(features);

	PUT(out, uint64_t, header_size, attr_size, header_size + 8, attr_size, data_offset,
	    data.size, 0, 0, features, 0, 0, 0, EVENT_ID);
	put_attr(out);
	PUT(out, uint64_t, header_size, 8);
	move(out, &data);

	for (int feature = 0; feature <= FEATURE_COMPRESSED; feature++) {
		if (!put_feature(&content, feature, data_offset))
			continue;
		PUT(out, uint64_t, contents_offset + contents.size, content.size);
		move(&contents, &content);
	}
	move(out, &contents);
}

static void set_option(const char *option)
{
	const struct { const char *name; bool *flag; } flags[] = {
		{ "trbe", &options.trbe }, { "per-thread", &options.per_thread },
		{ "snapshot", &options.snapshot }, { "pipe", &options.pipe },
		{ "zstd", &options.zstd }, { "no-index", &options.no_index },
		{ "unaligned", &options.unaligned }, { "other-clock", &options.other_clock },
	};

	for (size_t i = 0; i < sizeof(flags) / sizeof(*flags); i++) {
		if (!strcmp(option, flags[i].name)) {
			*flags[i].flag = true;
			return;
		}
	}
	if (!strncmp(option, "cpus=", 5))
		options.cpus = strtoul(option + 5, NULL, 0);
	else if (!strncmp(option, "header=", 7))
		options.header = strtoul(option + 7, NULL, 0);
	else if (!strncmp(option, "config=", 7))
		options.config = strtoul(option + 7, NULL, 0);
	else if (!strncmp(option, "timestamp=", 10))
		options.timestamp = strtoul(option + 10, NULL, 0);
	else
		errx(2, "there is no option '%s'", option);
}

int main(int argc, char **argv)
{
	struct bytes out = {};
	size_t branches_size, line_size;
	char *line = NULL, *branches;

	if (argc < 2)
		errx(2, "usage: cs_builder NAME [OPTION...] < STEPS");
	for (int i = 2; i < argc; i++)
		set_option(argv[i]);

	expected = open_memstream(&branches, &branches_size);
	if (!expected)
		err(1, "open_memstream");
	write_program();
	put_process();
	while (getline(&line, &line_size, stdin) > 0)
		do_step(line);
	free(line);
	fclose(expected);

	put(&out, "PERFILE2", 8);
	if (options.pipe)
		put_pipe(&out);
	else
		put_file(&out);
	write_file(argv[1], ".data", out.data, out.size);
	write_file(argv[1], ".expected", branches, branches_size);
	free(out.data);
	free(branches);
	return 0;
}
