// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/bits.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/dso.h"
#include "util/hashmap.h"
#include "util/map.h"
#include "files.h"

/*
 * A JIT compiler has a file for each function, which are far more than can be
 * open at once. So files up to this size are read whole.
 */
#define SMALL_FILE	(64 << 10)

/* Only a damaged record maps more. This keeps it from using up the code addresses. */
#define MAX_REGION	BIT_ULL(47)
#define MAX_CODE_ADDR	BIT_ULL(56)

static size_t hash_file(long key, void *ctx __maybe_unused)
{
	const struct itrace_file_key *file = (void *)key;

	return str_hash(file->name) + file->addr + file->owner * 31;
}

static bool same_file(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct itrace_file_key *a = (void *)key_a, *b = (void *)key_b;

	return a->addr == b->addr && a->owner == b->owner &&
	       !memcmp(a->id, b->id, sizeof(a->id)) && !strcmp(a->name, b->name);
}

static size_t hash_region(long key, void *ctx __maybe_unused)
{
	const struct itrace_region *region = (void *)key;

	return (size_t)region->file + region->offset * 31 + region->size;
}

static bool same_region(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct itrace_region *a = (void *)key_a, *b = (void *)key_b;

	return a->file == b->file && a->offset == b->offset && a->size == b->size &&
	       a->kernel_addr == b->kernel_addr;
}

int itrace_files__init(struct itrace_files *files)
{
	*files = (struct itrace_files){
		.files = hashmap__new(hash_file, same_file, NULL),
		.regions = hashmap__new(hash_region, same_region, NULL),
		.next_code_addr = ITRACE_PAGE_SIZE,
	};
	return IS_ERR(files->files) || IS_ERR(files->regions) ? -ENOMEM : 0;
}

void itrace_files__exit(struct itrace_files *files)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!IS_ERR_OR_NULL(files->files)) {
		hashmap__for_each_entry(files->files, entry, bucket) {
			struct itrace_file *file = entry->pvalue;

			if (file->fd >= 0)
				close(file->fd);
			free(file->bytes);
			map__put(file->map);
		}
	}
	hashmap__free(files->files);
	hashmap__free(files->regions);
	arena__clear(&files->arena);
}

struct itrace_file *itrace_files__findnew(struct itrace_files *files,
					  const struct itrace_file_key *key, u64 time)
{
	size_t name_size = strlen(key->name) + 1;
	struct itrace_file *file;

	if (hashmap__find(files->files, key, &file)) {
		if (time < file->first_time)
			file->first_time = time;
		return file;
	}

	file = arena__alloc(&files->arena, sizeof(*file) + name_size);
	if (!file)
		return NULL;

	*file = (struct itrace_file){ .key = *key, .first_time = time, .fd = -1 };
	file->key.name = memcpy(file + 1, key->name, name_size);
	return hashmap__add(files->files, &file->key, file) ? NULL : file;
}

const struct itrace_region *itrace_files__region(struct itrace_files *files,
						 const struct itrace_region *wanted)
{
	static struct itrace_file no_file = { .state = ITRACE_FILE_MISSING };
	static const struct itrace_region too_large = { .file = &no_file };
	struct itrace_region *region;

	if (hashmap__find(files->regions, wanted, &region))
		return region;
	if (wanted->size > MAX_REGION || files->next_code_addr > MAX_CODE_ADDR - 2 * MAX_REGION)
		return &too_large;

	region = arena__alloc(&files->arena, sizeof(*region));
	if (!region)
		return NULL;

	*region = *wanted;
	region->code_addr = files->next_code_addr;
	/* The last instruction can reach into one more page. */
	files->next_code_addr += PERF_ALIGN(region->size, (u64)ITRACE_PAGE_SIZE) + ITRACE_PAGE_SIZE;
	return hashmap__add(files->regions, region, region) ? NULL : region;
}

void itrace_file__set_state(struct itrace_file *file, enum itrace_file_state state)
{
	__atomic_store_n(&file->state, state, __ATOMIC_RELEASE);
}

void itrace_file__bind(struct itrace_file *file, struct map *map, u64 addr, u64 offset)
{
	if (map && map__dso(map)) {
		file->map = map__get(map);
		file->bias = map__map_ip(map, addr) - offset;
	}
	itrace_file__set_state(file, ITRACE_FILE_CLOSED);
}

/* The code of a BPF program or a trampoline is in the recording, and in no file. */
static bool copy_from_session(struct itrace_file *file, struct dso *dso, struct machine *machine)
{
	off_t size = dso__data_size(dso, machine);
	ssize_t nr_read;

	file->bytes = size > 0 ? malloc(size) : NULL;
	if (!file->bytes)
		return false;

	nr_read = dso__data_read_offset(dso, machine, 0, file->bytes, size);
	file->size = max_t(ssize_t, nr_read, 0);
	return true;
}

/* This goes around the dso's cache, because text pokes overwrite that. */
static bool take_from_disk(struct itrace_file *file, struct dso *dso, struct machine *machine)
{
	off_t size = dso__data_size(dso, machine);
	int fd = size >= 0 ? dso__data_get_fd(dso, machine) : -1;

	if (fd < 0)
		return false;

	if (size <= SMALL_FILE) {
		file->bytes = malloc(size + 1);
		file->size = size;
		if (file->bytes && preadn(fd, file->bytes, size, 0) != size)
			zfree(&file->bytes);
	} else {
		file->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	}
	dso__data_put_fd(dso);
	return file->bytes || file->fd >= 0;
}

bool itrace_file__open(struct itrace_file *file, struct machine *machine, bool load_symbols)
{
	struct dso *dso = file->map ? map__dso(file->map) : NULL;
	bool has_no_file;

	if (!dso || dso__data(dso)->status == DSO_DATA_STATUS_ERROR)
		return false;

	if (load_symbols)
		map__load(file->map);

	has_no_file = dso__binary_type(dso) == DSO_BINARY_TYPE__BPF_PROG_INFO ||
		      dso__binary_type(dso) == DSO_BINARY_TYPE__OOL;
	if (!(has_no_file ? copy_from_session : take_from_disk)(file, dso, machine))
		return false;

	file->is_64_bit = dso__loaded(dso) ? dso__is_64_bit(dso) :
					     dso__type(dso, machine) != DSO__TYPE_32BIT;
	itrace_file__set_state(file, ITRACE_FILE_OPEN);
	return true;
}

size_t itrace_file__read(const struct itrace_file *file, u64 offset, void *buf, size_t size)
{
	offset += file->bias;
	if (!file->bytes)
		return max_t(ssize_t, pread(file->fd, buf, size, offset), 0);

	if (offset >= file->size)
		return 0;
	size = min_t(u64, size, file->size - offset);
	memcpy(buf, file->bytes + offset, size);
	return size;
}
