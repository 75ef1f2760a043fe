// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/debug.h"
#include "util/dso.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/session.h"
#include "util/util.h"
#include "memory.h"

#define NR_PAGES	127

struct cs_etm_page {
	u64	code_addr;
	u32	version, size;
	u8	bytes[ITRACE_PAGE_SIZE];
};

const struct itrace_mapping *cs_etm_memory__open(struct cs_etm_shared *shared,
						 struct itrace_view *view, u64 addr)
{
	const struct itrace_mapping *mapping = itrace_view__find(view, addr);
	bool is_new = !mapping;

	mapping = mapping ?: itrace_view__resolve(view, addr) ?: &itrace_unmapped;
	if (!cs_etm_memory__is_open(mapping) && !cs_etm_memory__is_missing(mapping)) {
		struct itrace_file *file = mapping->region->file;

		is_new = true;
		if (!itrace_file__open(file, &shared->session->machines.host,
				       shared->makes_samples))
			itrace_file__set_state(file, ITRACE_FILE_MISSING);
		/* A consumer gets only the gaps, and cannot tell their cause. */
		if (!shared->makes_samples && cs_etm_memory__is_missing(mapping))
			cs_etm_memory__report(shared, mapping, addr);
	}
	if (is_new && shared->engine)
		itrace_engine__wake(shared->engine);
	return mapping;
}

static struct map *find_guest_map(struct cs_etm_shared *shared, u64 addr)
{
	struct machine *guest = perf_guest ? machines__find_guest(&shared->session->machines,
								  DEFAULT_GUEST_KERNEL_ID) : NULL;

	/* Loading the symbols can move the maps. */
	if (!guest || addr < machine__kernel_start(guest))
		return NULL;
	return maps__find(machine__kernel_maps(guest), addr);
}

static size_t read_guest(struct cs_etm_shared *shared, u64 addr, void *buf, size_t size)
{
	struct map *map = find_guest_map(shared, addr);
	ssize_t nr = 0;

	if (map) {
		map__load(map);
		nr = dso__data_read_addr(map__dso(map), map, maps__machine(map__kmaps(map)), addr,
					 buf, size);
	}
	map__put(map);
	return max_t(ssize_t, nr, 0);
}

static const struct cs_etm_page *find_page(struct cs_etm_shared *shared, struct cs_etm_code code,
					   u64 offset)
{
	const struct itrace_region *region = code.mapping->region;
	u64 code_addr = region->code_addr + offset;
	struct cs_etm_page *page = &shared->pages[(code_addr >> ITRACE_PAGE_SHIFT) % NR_PAGES];

	if (page->code_addr != code_addr || page->version != code.version) {
		page->code_addr = code_addr;
		page->version = code.version;
		page->size = itrace_file__read(region->file, region->offset + offset, page->bytes,
					       min_t(u64, region->size - offset, ITRACE_PAGE_SIZE));
		itrace_pokes__apply(&shared->changes.timeline.pokes, code.version,
				    region->kernel_addr + offset, page->bytes, page->size);
		/* OpenCSD would look for a branch in all the unused memory of /proc/kcore. */
		if (page->size == ITRACE_PAGE_SIZE && !memchr_inv(page->bytes, 0, page->size))
			page->size = 0;
	}
	return page;
}

size_t cs_etm_memory__read(struct cs_etm_shared *shared, struct cs_etm_code code, u64 addr,
			   void *buf, size_t size)
{
	size_t done = 0;

	if (!code.mapping)
		return read_guest(shared, addr, buf, size);

	shared->pages = shared->pages ?: calloc(NR_PAGES, sizeof(*shared->pages));
	if (!shared->pages || !cs_etm_memory__is_open(code.mapping))
		return 0;

	while (done < size && itrace_mapping__has(code.mapping, addr + done)) {
		u64 offset = addr + done - code.mapping->start, at = offset % ITRACE_PAGE_SIZE;
		const struct cs_etm_page *page = find_page(shared, code, offset - at);
		size_t nr = at < page->size ? min_t(u64, page->size - at, size - done) : 0;

		if (!nr)
			break;
		memcpy(buf + done, page->bytes + at, nr);
		done += nr;
	}
	return done;
}

bool cs_etm_memory__is_entry(const struct itrace_mapping *mapping, u64 addr)
{
	const struct itrace_file *file;
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	u64 entry;

	if (!cs_etm_memory__is_open(mapping))
		return false;

	file = mapping->region->file;
	if (itrace_file__read(file, 0, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
		return false;

	entry = le64toh(header.e_entry);
	for (int i = 0; i < le16toh(header.e_phnum); i++) {
		if (itrace_file__read(file, le64toh(header.e_phoff) + i * sizeof(segment), &segment,
				      sizeof(segment)) != sizeof(segment))
			break;
		if (le32toh(segment.p_type) == PT_LOAD &&
		    entry - le64toh(segment.p_vaddr) < le64toh(segment.p_filesz))
			return addr - mapping->start + mapping->region->offset ==
			       entry - le64toh(segment.p_vaddr) + le64toh(segment.p_offset);
	}
	return false;
}

void cs_etm_memory__report(struct cs_etm_shared *shared, const struct itrace_mapping *mapping,
			   u64 addr)
{
	struct map *map = mapping->region ? mapping->region->file->map : NULL;
	struct dso *dso = map ? map__dso(map) : NULL;

	if (!dso) {
		cs_etm_losses__add_unmapped(shared->losses, addr);
		return;
	}
	if (dso__auxtrace_warned(dso))
		return;

	/* Users search for this message, so it is the one that perf has always had. */
	ui__warning_once("%s",
			 "CS ETM Trace: Missing DSO. Use 'perf archive' or debuginfod to export data from the traced system.\n"
			 "              Enable CONFIG_PROC_KCORE or use option '-k /path/to/vmlinux' for kernel symbols.\n");
	pr_err("CS ETM Trace: Debug data not found for address %#" PRIx64 " in %s\n", addr,
	       dso__long_name(dso));
	dso__set_auxtrace_warned(dso);
	cs_etm_losses__add_binary(shared->losses, dso__long_name(dso));
}
