// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#ifdef HAVE_DWARF_SUPPORT
#include <dwarf.h>
#include <elfutils/libdw.h>
#endif

#include "binary.h"
#include "functions.h"
#include "segments.h"
#include "util/alloc/array.h"
#include "util/symbol.h"

#ifdef HAVE_DWARF_SUPPORT
/* The encoding of an FDE's address is the last byte of its CIE's augmentation data. */
static bool has_relative_addresses(const Dwarf_CFI_Entry *entry)
{
	const Dwarf_CIE *cie = &entry->cie;

	return dwarf_cfi_cie_p(entry) && strchr(cie->augmentation, 'R') &&
	       cie->augmentation_data_size &&
	       cie->augmentation_data[cie->augmentation_data_size - 1] ==
		       (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

static int compare_ranges(const void *a, const void *b)
{
	return compare_u64(((const struct unwound_range *)a)->start,
			   ((const struct unwound_range *)b)->start);
}

static void read_frames(struct unwound_ranges *ranges, const u8 *ident, Elf_Data *data,
			u64 section_addr, const struct segment *code)
{
	DECLARE_ARRAY(struct unwound_range, found) = {};
	Dwarf_CFI_Entry entry, cie;
	Dwarf_Off next, unused;

	for (Dwarf_Off at = 0; !dwarf_next_cfi(ident, data, true, at, &next, &entry); at = next) {
		const u8 *field = entry.fde.start;
		u64 within, start;

		if (dwarf_cfi_cie_p(&entry) || field + 2 * sizeof(s32) > entry.fde.end ||
		    dwarf_next_cfi(ident, data, true, entry.fde.CIE_pointer, &unused, &cie) ||
		    !has_relative_addresses(&cie))
			continue;

		within = section_addr + (field - (const u8 *)data->d_buf) +
			 (s32)get_unaligned_le32(field) - code->vaddr;
		start = code->offset + within;
		if (within < code->file_size)
			*array__add(&found) = (struct unwound_range){
				start, start + get_unaligned_le32(field + sizeof(s32))
			};
	}

	array__sort(&found, compare_ranges);
	ranges->items = found.items;
	ranges->nr = found.nr;
}

static void read_ranges(struct unwound_ranges *ranges, struct map *map, struct machine *machine)
{
	struct dso *dso = map__dso(map);
	const struct segment *code = segments__code_of(dso__segments(dso, machine), map);
	int fd = code ? dso__data_get_fd(dso, machine) : -1;
	Elf_Scn *section = NULL;
	GElf_Ehdr ehdr;
	GElf_Shdr shdr;
	Elf_Data *data;
	Elf *elf;

	if (fd < 0)
		return;

	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (gelf_getehdr(elf, &ehdr))
		section = elf_section_by_name(elf, &ehdr, &shdr, ".eh_frame", NULL);
	data = section ? elf_rawdata(section, NULL) : NULL;
	if (data && data->d_buf)
		read_frames(ranges, ehdr.e_ident, data, shdr.sh_addr, code);
	elf_end(elf);
	dso__data_put_fd(dso);
}
#else
static void read_ranges(struct unwound_ranges *ranges __maybe_unused,
			struct map *map __maybe_unused, struct machine *machine __maybe_unused)
{
}
#endif

struct function_extent map__function_at(struct map *map, struct machine *machine, u64 offset)
{
	struct symbol *symbol = map__find_symbol(map, offset);
	struct unwound_ranges *ranges = &dso__binary(map__dso(map))->unwound;
	size_t next;

	if (symbol)
		return (struct function_extent){ symbol->start, symbol->end, symbol };

	if (!ranges->is_read && !dso__kernel(map__dso(map)))
		read_ranges(ranges, map, machine);
	ranges->is_read = true;

	next = array__lower_bound(ranges, offset + 1);
	if (!next || offset >= ranges->items[next - 1].end)
		return (struct function_extent){};

	return (struct function_extent){ ranges->items[next - 1].start,
					 ranges->items[next - 1].end, NULL };
}

bool function_name__is_unwinder(const char *name)
{
	return strstarts(name, "_Unwind_") || strstr(name, "longjmp");
}

bool function_name__is_cold(const char *name)
{
	return strstr(name, ".cold");
}
