// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>

#include "util/auxtrace.h"
#include "util/build-id.h"
#include "util/data.h"
#include "features.h"
#include "fields.h"
#include "recording.h"

#define MAX_NR_CPUS_STORED	BIT_ULL(16)

static void parse_build_ids(struct fields *fields)
{
	const u64 fixed = sizeof(struct perf_record_header_build_id);

	while (fields->position < fields->size && fields__parse(fields, "4")) {
		u64 misc = fields__read(fields, sizeof(u16));
		u64 size = fields__read(fields, sizeof(u16));
		u64 end = fields->position - sizeof(struct perf_event_header) + size;
		u64 whole = fields->size;

		fields__limit(fields, fixed + 1, fixed + PATH_MAX);
		fields__limit(fields, 0, size + whole - end);
		if (fields->error[0])
			return;

		fields->size = end;
		fields__parse(fields, "48841");
		if (misc & PERF_RECORD_MISC_BUILD_ID_SIZE)
			fields__limit(fields, 0, BUILD_ID_SIZE);
		fields__parse(fields, "12z");
		fields->position = end;
		fields->size = whole;
	}
}

static void parse_nr_cpus(struct fields *fields)
{
	for (int i = 0; i < 2; i++) {
		fields__read(fields, sizeof(u32));
		fields__limit(fields, 0, MAX_NR_CPUS_STORED);
	}
}

static void parse_event_desc(struct fields *fields)
{
	u64 nr = fields__read(fields, sizeof(u32)), attr_size;

	fields__limit(fields, 0, fields->size / PERF_ATTR_SIZE_VER0);
	attr_size = fields__read(fields, sizeof(u32));
	fields__limit(fields, PERF_ATTR_SIZE_VER0, nr ? fields->size : PERF_SAMPLE_MAX_SIZE);

	for (; nr && !fields->error[0]; nr--) {
		u64 nr_ids;

		fields__skip(fields, attr_size, 1);
		nr_ids = fields__read(fields, sizeof(u32));
		fields__limit(fields, 0, fields->size / sizeof(u64));
		fields__parse(fields, "s");
		fields__skip(fields, nr_ids, sizeof(u64));
	}
}

static void parse_auxtrace_index(struct fields *fields)
{
	/* The index that simpleperf writes has no count before its entries, and is not used. */
	if (fields->size % sizeof(struct auxtrace_index_entry))
		fields__parse(fields, "8[88]");
}

static const struct {
	const char	*name;
	const char	*layout;
	void		(*parse)(struct fields *fields);
} features[HEADER_LAST_FEATURE] = {
	[HEADER_RESERVED]	 = { "RESERVED" },
	/*
	 * The magic and version, the page and event headers, the formats of ftrace and of
	 * the other systems, and then kallsyms, the printk formats and the saved command
	 * names.
	 */
	[HEADER_TRACING_DATA]	 = { "TRACING_DATA",
				     "82z114z8+xz8+x4[8+x]4[z4[8+x]]4+x4+x?8+x" },
	[HEADER_BUILD_ID]	 = { "BUILD_ID", .parse = parse_build_ids },
	[HEADER_HOSTNAME]	 = { "HOSTNAME", "s" },
	[HEADER_OSRELEASE]	 = { "OSRELEASE", "s" },
	[HEADER_VERSION]	 = { "VERSION", "s" },
	[HEADER_ARCH]		 = { "ARCH", "s" },
	[HEADER_NRCPUS]		 = { "NRCPUS", .parse = parse_nr_cpus },
	[HEADER_CPUDESC]	 = { "CPUDESC", "s" },
	[HEADER_CPUID]		 = { "CPUID", "s" },
	[HEADER_TOTAL_MEM]	 = { "TOTAL_MEM", "8" },
	[HEADER_CMDLINE]	 = { "CMDLINE", "4[s]" },
	[HEADER_EVENT_DESC]	 = { "EVENT_DESC", .parse = parse_event_desc },
	[HEADER_CPU_TOPOLOGY]	 = { "CPU_TOPOLOGY", "4[s]4[s]" },
	[HEADER_NUMA_TOPOLOGY]	 = { "NUMA_TOPOLOGY", "4[488s]" },
	[HEADER_BRANCH_STACK]	 = { "BRANCH_STACK" },
	[HEADER_PMU_MAPPINGS]	 = { "PMU_MAPPINGS", "4[4s]" },
	[HEADER_GROUP_DESC]	 = { "GROUP_DESC", "4[s4c4c]" },
	[HEADER_AUXTRACE]	 = { "AUXTRACE", .parse = parse_auxtrace_index },
	[HEADER_STAT]		 = { "STAT" },
	[HEADER_CACHE]		 = { "CACHE", "4v4[4444sss]" },
	[HEADER_SAMPLE_TIME]	 = { "SAMPLE_TIME", "88" },
	[HEADER_MEM_TOPOLOGY]	 = { "MEM_TOPOLOGY", "8v88[888b]" },
	[HEADER_CLOCKID]	 = { "CLOCKID", "8" },
	[HEADER_DIR_FORMAT]	 = { "DIR_FORMAT", "8" },
	[HEADER_BPF_PROG_INFO]	 = { "BPF_PROG_INFO", "4[4+4+8x]" },
	[HEADER_BPF_BTF]	 = { "BPF_BTF", "4[44+x]" },
	[HEADER_COMPRESSED]	 = { "COMPRESSED", "44444" },
	[HEADER_CPU_PMU_CAPS]	 = { "CPU_PMU_CAPS", "4[ss]" },
	[HEADER_CLOCK_DATA]	 = { "CLOCK_DATA", "4v488" },
	[HEADER_HYBRID_TOPOLOGY] = { "HYBRID_TOPOLOGY", "4[ss]" },
	[HEADER_PMU_CAPS]	 = { "PMU_CAPS", "4[4[ss]s]" },
};

const char *feature__name(int feat)
{
	return features[feat].name;
}

bool feature__is_flag(int feat)
{
	return !features[feat].layout && !features[feat].parse;
}

int feature__check(struct perf_session *session, int feat, const void *data, u64 size, u64 offset)
{
	struct fields fields = { .data = data, .size = size, .swap = session->header.needs_swap };

	if (features[feat].layout)
		fields__parse(&fields, features[feat].layout);
	else if (features[feat].parse)
		features[feat].parse(&fields);

	/*
	 * The core and socket IDs of each CPU come next, and then the dies. Older files
	 * have neither.
	 */
	if (feat == HEADER_CPU_TOPOLOGY) {
		u64 ids = session->header.env.nr_cpus_avail * 2ULL * sizeof(u32);

		if (ids < size - fields.position) {
			fields__skip(&fields, ids, 1);
			fields__parse(&fields, "?4[s]");
		}
	}

	if (!fields.error[0])
		return 0;
	return recording__refuse(session, NULL, offset + fields.error_position, "the feature %s %s",
				 features[feat].name, fields.error);
}

int feature__check_stored(struct perf_session *session, int feat, u64 size, u64 offset)
{
	void *data = malloc(size + 1);
	int err;

	if (!data || preadn(perf_data__fd(session->data), data, size, offset) != (ssize_t)size)
		err = recording__refuse(session, NULL, offset, "the feature %s: %m",
					features[feat].name);
	else
		err = feature__check(session, feat, data, size, offset);
	free(data);
	return err;
}

bool feature__is_present(struct perf_session *session, int feat)
{
	struct recording *recording = recording__of(session);

	return recording->copies[feat].size || recording->sections[feat].size;
}

int feature__keep_copy(struct perf_session *session, int feat, const void *data, size_t size)
{
	struct feature_copy *copy = &recording__of(session)->copies[feat];
	size_t kept = feat == HEADER_BUILD_ID ? copy->size : 0;
	char *bytes = realloc(copy->data, kept + size + 1);

	if (!bytes)
		return -ENOMEM;

	memcpy(bytes + kept, data, size);
	copy->data = bytes;
	copy->size = kept + size;
	if (feat < HEADER_LAST_FEATURE)
		perf_header__set_feat(&session->header, feat);
	return 0;
}

char *feature__read(struct perf_session *session, int feat, size_t *size)
{
	const struct perf_file_section *section = &recording__of(session)->sections[feat];
	const struct feature_copy *copy = &recording__of(session)->copies[feat];
	char *data;

	*size = copy->size ?: section->size;
	data = calloc(1, *size + 1);
	if (data && copy->size)
		return memcpy(data, copy->data, *size);
	if (data &&
	    preadn(perf_data__fd(session->data), data, *size, section->offset) == (ssize_t)*size)
		return data;

	recording__refuse(session, NULL, section->offset, "the feature with number %d: %m", feat);
	free(data);
	return NULL;
}

static int set_arch(struct perf_session *session, const char *name)
{
	struct {
		u32	length;
		char	text[NAME_ALIGN];
	} stored = { .length = NAME_ALIGN };
	char *arch = strdup(name);

	if (!arch)
		return -ENOMEM;
	free(session->header.env.arch);
	session->header.env.arch = arch;

	/* The copy is for perf inject, which takes no recording in the other byte order. */
	scnprintf(stored.text, sizeof(stored.text), "%s", name);
	return feature__keep_copy(session, HEADER_ARCH, &stored, sizeof(stored));
}

int feature__restore_arch(struct perf_session *session)
{
	const char *arch = session->header.env.arch ?: "";
	struct fields fields = { .swap = session->header.needs_swap };
	char *data;
	size_t size;
	u64 machine;

	if (!feature__is_present(session, HEADER_E_MACHINE))
		return 0;

	data = feature__read(session, HEADER_E_MACHINE, &size);
	if (!data)
		return -EIO;
	fields.data = data;
	fields.size = size;
	machine = fields__read(&fields, sizeof(u32));
	free(data);

	if (machine == EM_X86_64 && !strcmp(arch, "x86"))
		return set_arch(session, "x86_64");
	if (machine == EM_AARCH64 && !strcmp(arch, "arm64"))
		return set_arch(session, "aarch64");
	return 0;
}
