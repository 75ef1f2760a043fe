// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <linux/zalloc.h>

#include "binary.h"
#include "util/build-id.h"
#include "util/debug.h"
#include "util/path.h"
#include "util/symbol.h"

struct binary *binary__new(void)
{
	return zalloc(sizeof(struct binary));
}

void binary__delete(struct binary *binary)
{
	free(binary->unwound.items);
	free(binary->segments);
	free(binary);
}

bool dso__differs_from(struct dso *dso, const char *path)
{
	struct build_id bid;

	/* kcore is the kernel's memory, and has no build ID to compare. */
	if (!dso__has_build_id(dso) || symbol_conf.ignore_vmlinux_buildid || dso__is_kcore(dso) ||
	    !is_regular_file(path))
		return false;
	if (filename__read_build_id(path, &bid) > 0 && dso__build_id_equal(dso, &bid))
		return false;

	pr_debug("%s does not have the build ID that was recorded.\n", path);
	return true;
}

bool dso__path_changed(struct dso *dso)
{
	struct binary *binary = dso__binary(dso);

	if (!binary->path_checked) {
		binary->path_changed = dso__differs_from(dso, dso__long_name(dso));
		binary->path_checked = true;
	}
	return binary->path_changed;
}

const char *dso__dwarf_path(struct dso *dso)
{
	if (is_regular_file(dso__long_name(dso)) && !dso__path_changed(dso))
		return dso__long_name(dso);

	/* This one was checked when the symbols were loaded. */
	return dso__symsrc_filename(dso);
}

static bool has_code(struct dso *dso, const char *path)
{
	return is_regular_file(path) && !dso__differs_from(dso, path);
}

bool dso__find_code(struct dso *dso, char *path, size_t size)
{
	if (!dso__has_build_id(dso) || !dso__is_object_file(dso) || has_code(dso, path))
		return true;

	/*
	 * The build-ID cache keeps a module compressed, under a name that does
	 * not say so. Its build ID cannot be read here, so trust the cache.
	 */
	if (dso__needs_decompress(dso) && dso__binary_type(dso) == DSO_BINARY_TYPE__BUILD_ID_CACHE)
		return true;

	__symbol__join_symfs(path, size, dso__long_name(dso));
	return has_code(dso, path);
}
