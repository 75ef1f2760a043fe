// SPDX-License-Identifier: GPL-2.0
/* Write jit-PID.dump with one function of 64 KB, and map it, as a JIT compiler does. */
#include <err.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../util/jitdump.h"

int main(void)
{
	static const char name[8] = "jitted", code[65536];
	struct jitheader header = {
		.magic = JITHEADER_MAGIC, .version = JITHEADER_VERSION,
		.total_size = sizeof(header), .elf_mach = EM_X86_64, .pid = getpid(),
	};
	struct jr_code_load load = {
		.p.id = JIT_CODE_LOAD,
		.p.total_size = sizeof(load) + sizeof(name) + sizeof(code),
		.pid = getpid(), .tid = getpid(), .vma = 0x10000000, .code_addr = 0x10000000,
		.code_size = sizeof(code),
	};
	char path[32];
	FILE *dump;

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	dump = fopen(path, "w+");
	if (!dump || !fwrite(&header, sizeof(header), 1, dump) ||
	    !fwrite(&load, sizeof(load), 1, dump) || !fwrite(name, sizeof(name), 1, dump) ||
	    !fwrite(code, sizeof(code), 1, dump) || fflush(dump) ||
	    mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		err(2, "%s", path);
	return fclose(dump);
}
