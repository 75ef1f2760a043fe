// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <string.h>

#include "util/jitdump.h"
#include "v8-lines.h"

#define V8_BIAS	0x40

static bool is_entry(const char *at, const char *end, const struct v8_code *code)
{
	u64 addr;

	if (end - at <= (ptrdiff_t)sizeof(struct debug_entry))
		return false;

	memcpy(&addr, at, sizeof(addr));
	return addr - code->addr - V8_BIAS <= code->size;
}

/* A function is named as in "JS:*run /app/main.js:12:5". Returns the end of the script's name. */
static const char *end_of_script(const char *function)
{
	const char *end = function + strlen(function);

	for (int i = 0; i < 2 && end; i++)
		end = memrchr(function, ':', end - function);
	return end;
}

static bool is_text(const char *name, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if ((unsigned char)name[i] < ' ')
			return false;
	}
	return length;
}

/* Returns the length of the name at @name, up to the next entry or the padding after the last. */
static size_t name_length(const char *name, const char *end, const struct v8_code *code)
{
	const char *nul = name;

	while ((nul = memchr(nul, '\0', end - nul)) && !is_entry(nul + 1, end, code))
		nul++;
	return nul ? (size_t)(nul - name) : strnlen(name, end - name);
}

size_t v8_lines__repair(void *entries, size_t size, const struct v8_code *code)
{
	const char *script_end = end_of_script(code->name), *script = strchr(code->name, ' ');
	char *from = entries, *to = entries, *end = from + size;
	size_t nr = 0, script_length = script && script < script_end ? script_end - ++script : 0;

	while (is_entry(from, end, code)) {
		const char *name = from + sizeof(struct debug_entry);
		size_t length = name_length(name, end, code), room = end - name;
		bool is_last = !is_entry(name + length + 1, end, code);
		struct debug_entry entry;

		memcpy(&entry, from, sizeof(entry));
		entry.addr -= V8_BIAS;
		from = is_last ? end : (char *)name + length + 1;

		/* The padding after the last entry hides how long a damaged name is. */
		if (is_last && script_length < room && room - script_length <= sizeof(u64) &&
		    !is_text(name, script_length) && length != script_length)
			length = script_length;
		if (script && !is_text(name, length) && length == script_length)
			name = script;
		/* It is of an inlined function from another script, whose name is lost. */
		if (!is_text(name, length) || length == room)
			continue;

		memcpy(to, &entry, sizeof(entry));
		memmove(to + sizeof(entry), name, length);
		to += sizeof(entry) + length;
		*to++ = '\0';
		nr++;
	}
	return nr;
}
