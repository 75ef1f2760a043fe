// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/event.h"
#include "util/auxtrace/config.h"
#include "script.h"
#include "util/session.h"
#include "util/thread-stack.h"
#include "util/thread.h"

/* What is interned, and its value. */
enum {
	KIND_FORMAT = SAMPLE_CACHE_KINDS,	/* a pointer to a struct event_format */
	KIND_TASK,				/* a pointer to a struct task_line */
	KIND_INDENT,				/* an ID */
	KIND_DATA_SRC,				/* a pointer to a struct line_text */
};

/* Which fields the lines of an event have. */
struct event_format {
	u32				id;
	bool				is_branch;
	/* A line needs nothing but its entry and the sample's own numbers. */
	bool				is_plain;
	struct script_line_layout	layout;
};

/* The start of the lines of one task, event and CPU. */
struct task_line {
	struct event_format	format;
	struct line_head	head;
};

/* What only a line with the instruction or with -F callindent needs. */
struct line_details {
	int	callindent_width;	/* after this line */
	u32	insn_len;
	char	insn[MAX_INSN];
};

/* The value for an address. */
struct line_entry {
	const struct line_text		*text;	/* NULL until a line has been stored */
	u64				*counter;
	const struct line_details	*details;
};

SAMPLE_TABLE_VALUE(struct line_entry);

/* A line that missed the cache. The caller prints it into @stream. */
struct pending_line {
	struct line_entry		*entry;	/* NULL if the line cannot be cached */
	const struct event_format	*format;
	struct task_line		**task_line;
	struct line_details		details;
	bool				printing;
	size_t				starts[SCRIPT_LINE_END + 1];
	FILE				*stream;
	char				*chars;
	size_t				length;
};

struct script_cache {
	struct script_cache_params	params;
	u64				nr_hits, nr_misses;
	const char			*last_obstacle;
	struct stdout_queue		*output;	/* NULL if the cache has never been on */
	int				error;
	struct pending_line		pending;
	struct sample_cache		samples;
};

static void *allocate(struct script_cache *cache, size_t size)
{
	return arena__alloc(&cache->samples.table.arena, size);
}

void script_cache__sync(struct script_cache *cache)
{
	if (cache && cache->output)
		stdout_queue__sync(cache->output);
}

void script_cache__clear(struct script_cache *cache)
{
	if (!cache || cache->params.obstacle)
		return;

	script_cache__sync(cache);
	if (sample_cache__clear(&cache->samples))
		cache->params.obstacle = "out of memory";
}

static void describe(struct script_cache *cache, struct event_format *format, struct evsel *evsel)
{
	struct script_line_layout *layout = &format->layout;
	struct line_numbers *has = &layout->has;

	format->id = sample_cache__new_id(&cache->samples);
	format->is_branch = is_bts_event(&evsel->core.attr);
	cache->params.describe(evsel, layout);
	layout->callindent &= format->is_branch;
	if (format->is_branch)
		has->data_src = false;
	else if (has->addr && sample_addr_correlates_sym(&evsel->core.attr))
		layout->obstacle = "addr";
	has->memory = !format->is_branch && (has->addr || has->data_src || has->weight ||
					     has->ins_lat || has->retire_lat);
	format->is_plain = !layout->callindent && !layout->insn && !has->data_src &&
			   !cache->params.shown_time;
}

static const struct event_format *find_format(struct script_cache *cache, struct evsel *evsel)
{
	struct event_format **format = sample_table__intern(&cache->samples.table, KIND_FORMAT,
							    (uintptr_t)evsel, 0, 0);

	if (format && !*format) {
		*format = allocate(cache, sizeof(**format));
		if (*format)
			describe(cache, *format, evsel);
	}
	return format ? *format : NULL;
}

static struct task_line **find_task_line(struct script_cache *cache,
					 const struct sample_cache_task *task,
					 const struct event_format *format)
{
	return sample_table__intern(&cache->samples.table, KIND_TASK, sample_cache_task__name(task),
				    (u64)task->pid << 32 | task->tid,
				    (u64)task->cpu << 32 | format->id);
}

/* With -F callindent, a line also depends on the call depth and on the column's width. */
static u32 indent_id(struct script_cache *cache, const struct sample_cache_task *task,
		     const struct event_format *format)
{
	struct thread *thread = task->map_cache.thread;
	u64 depth = thread__ts(thread) ? thread_stack__depth(thread, task->cpu) + 1 : 0;
	u32 *id = sample_table__intern(&cache->samples.table, KIND_INDENT, depth,
				       *cache->params.callindent_width, format->id);

	if (id && !*id)
		*id = sample_cache__new_id(&cache->samples);
	return id ? *id : SAMPLE_CACHE_NO_ID;
}

static const struct line_text **find_data_src(struct script_cache *cache,
					      const struct perf_sample *sample)
{
	return sample_table__intern(&cache->samples.table, KIND_DATA_SRC, sample->data_src,
				    *cache->params.data_src_width, 0);
}

/* Returns the entry for @sample's line in the format @id, or NULL if it cannot have one. */
static __always_inline struct line_entry *find_entry(struct sample_cache *samples,
						     struct sample_cache_task *task, u32 id,
						     bool is_branch, struct machine *machine,
						     const struct perf_sample *sample)
{
	struct sample_key key = {
		.ip = sample->ip,
		.variant = (u64)sample->flags << 32 | id << 2 | sample->cpumode,
		.ip_map = sample_cache__map_id(samples, task, sample->cpumode, sample->ip),
	};

	if (unlikely(!key.ip_map))
		return NULL;
	if (is_branch) {
		key.addr = sample->addr;
		key.addr_map = sample_cache__target_id(samples, task, machine, sample);
		if (unlikely(!key.addr_map))
			return NULL;
	}
	return sample_cache__findnew(samples, task, key);
}

static __always_inline void add_line(struct script_cache *cache, const struct task_line *task_line,
				     const struct line_entry *entry,
				     const struct line_text *data_src,
				     const struct perf_sample *sample, u64 time)
{
	lines__add(cache->output, &task_line->head, entry->text, data_src, sample, time);
	++*entry->counter;
	cache->nr_hits++;
	if (cache->params.shares_stdout)
		stdout_queue__sync(cache->output);
}

static bool has_same_insn(const struct line_details *details, const struct perf_sample *sample)
{
	return details->insn_len == sample->insn_len &&
	       !memcmp(details->insn, sample->insn, details->insn_len);
}

/* Queues a line of any format. Returns false if a part of it is missing or stale. */
static bool add_any_line(struct script_cache *cache, const struct task_line *task_line,
			 const struct line_entry *entry, const struct perf_sample *sample)
{
	const struct script_line_layout *layout = &task_line->format.layout;
	const struct line_text **data_src = NULL;
	u64 time = sample->time;

	if (!entry->text || (layout->insn && !has_same_insn(entry->details, sample)))
		return false;
	if (layout->has.data_src) {
		data_src = find_data_src(cache, sample);
		if (!data_src || !*data_src)
			return false;
	}

	if (cache->params.shown_time && layout->has.time)
		time = cache->params.shown_time(time);
	if (layout->callindent)
		*cache->params.callindent_width = entry->details->callindent_width;
	add_line(cache, task_line, entry, data_src ? *data_src : NULL, sample, time);
	return true;
}

/* Returns the entry for a line of any format, or NULL if that line cannot be cached. */
static struct line_entry *find_any_entry(struct script_cache *cache, struct sample_cache_task *task,
					 const struct event_format *format, struct machine *machine,
					 const struct perf_sample *sample)
{
	const struct script_line_layout *layout = &format->layout;
	u32 id;

	if (layout->obstacle || sample->callchain) {
		cache->last_obstacle = layout->obstacle ?: "call chains";
		return NULL;
	}
	if (sample->raw_data)
		return NULL;
	/* The instruction would be read from the kernel's code, which a text poke can change. */
	if (layout->insn && !sample->insn_len && sample->cpumode == PERF_RECORD_MISC_KERNEL)
		return NULL;

	id = layout->callindent ? indent_id(cache, task, format) : format->id;
	if (!id)
		return NULL;
	return find_entry(&cache->samples, task, id, format->is_branch, machine, sample);
}

/*
 * Prepares to store the line that the caller is about to print. Printing may
 * fetch an instruction into @sample, so the one that it came with is saved
 * here.
 */
static void note_miss(struct script_cache *cache, const struct sample_cache_task *task,
		      const struct event_format *format, struct line_entry *entry,
		      const struct perf_sample *sample)
{
	struct pending_line *pending = &cache->pending;

	pending->task_line = find_task_line(cache, task, format);
	pending->entry = pending->task_line ? entry : NULL;
	pending->format = format;
	pending->details.insn_len = sample->insn_len;
	if (format->layout.insn)
		memcpy(pending->details.insn, sample->insn, MAX_INSN);
}

static bool print_any(struct script_cache *cache, const struct perf_sample *sample,
		      struct evsel *evsel, struct machine *machine)
{
	const struct event_format *format;
	struct sample_cache_task *task;
	struct task_line *task_line;
	struct line_entry *entry;

	task = sample_cache__task(&cache->samples, machine, evsel, sample);
	if (!task)
		return false;

	task_line = task->priv;
	format = task_line ? &task_line->format : find_format(cache, evsel);
	entry = format ? find_any_entry(cache, task, format, machine, sample) : NULL;
	if (!entry)
		return false;

	if (!task_line) {
		struct task_line **found = find_task_line(cache, task, format);

		task_line = found ? *found : NULL;
		task->priv = task_line;
	}
	if (task_line && add_any_line(cache, task_line, entry, sample))
		return true;

	note_miss(cache, task, format, entry, sample);
	return false;
}

static noinline bool print_slowly(struct script_cache *cache, const struct perf_sample *sample,
				  struct evsel *evsel, struct machine *machine)
{
	cache->pending.entry = NULL;
	if (sample_cache__is_full(&cache->samples))
		script_cache__clear(cache);
	if (!cache->params.obstacle && print_any(cache, sample, evsel, machine))
		return true;

	cache->nr_misses++;
	return false;
}

/* This is print_any() for the most common case, with nothing else in its way. */
bool script_cache__print(struct script_cache *cache, struct perf_sample *sample,
			 struct evsel *evsel, struct machine *machine)
{
	const struct task_line *task_line;
	const struct line_entry *entry;
	struct sample_cache_task *task;

	if (!cache)
		return false;

	task = sample_cache__known_task(&cache->samples, evsel, sample);
	task_line = task ? task->priv : NULL;
	if (unlikely(!task_line || !task_line->format.is_plain || sample->callchain ||
		     sample->raw_data))
		return print_slowly(cache, sample, evsel, machine);

	entry = find_entry(&cache->samples, task, task_line->format.id, task_line->format.is_branch,
			   machine, sample);
	if (unlikely(!entry || !entry->text))
		return print_slowly(cache, sample, evsel, machine);

	add_line(cache, task_line, entry, NULL, sample, sample->time);
	return true;
}

FILE *script_cache__begin_line(struct script_cache *cache, FILE *usual)
{
	if (!cache || !cache->pending.entry) {
		script_cache__sync(cache);
		return usual;
	}

	cache->pending.printing = true;
	rewind(cache->pending.stream);
	return cache->pending.stream;
}

/* A part that is not marked is empty, or belongs to the text before it. */
static bool needs_mark(const struct line_numbers *has, enum script_line_part part)
{
	if (part >= SCRIPT_LINE_ADDR && part <= SCRIPT_LINE_IP)
		return has->memory;
	return has->ipc || (part != SCRIPT_LINE_IPC && part != SCRIPT_LINE_AFTER_IPC);
}

void script_cache__mark(struct script_cache *cache, enum script_line_part part)
{
	struct pending_line *pending = cache ? &cache->pending : NULL;

	if (!pending || !pending->printing)
		return;

	if (needs_mark(&pending->format->layout.has, part))
		pending->starts[part] = ftell(pending->stream);
}

static size_t parts_length(const struct pending_line *pending, enum script_line_part from,
			   enum script_line_part to)
{
	return pending->starts[to] - pending->starts[from];
}

/* Appends the parts from @from up to @to, and returns the new length of @text. */
static u16 append_parts(struct line_text *text, const struct pending_line *pending,
			enum script_line_part from, enum script_line_part to)
{
	size_t length = parts_length(pending, from, to);

	memcpy(text->chars + text->length, pending->chars + pending->starts[from], length);
	text->length += length;
	return text->length;
}

static struct line_text *new_text(struct script_cache *cache, size_t room)
{
	struct line_text *text = allocate(cache, sizeof(*text) + room);

	if (text)
		text->length = 0;
	return text;
}

static void store_task_line(struct script_cache *cache, const struct pending_line *pending)
{
	size_t length = parts_length(pending, SCRIPT_LINE_TASK, SCRIPT_LINE_TIME);
	struct task_line *task_line;

	if (*pending->task_line || length > LINE_HEAD_MAX)
		return;

	task_line = allocate(cache, sizeof(*task_line));
	if (!task_line)
		return;

	*task_line = (struct task_line){
		.format = *pending->format,
		.head = { .has = pending->format->layout.has, .length = length },
	};
	memcpy(task_line->head.chars, pending->chars, length);
	*pending->task_line = task_line;
}

/* Queued lines may still point to the entry's old text, so that is never overwritten. */
static void store_entry(struct script_cache *cache, const struct pending_line *pending,
			const struct addr_location *al)
{
	const struct script_line_layout *layout = &pending->format->layout;
	struct line_details *details = NULL;
	struct line_text *text;

	if (pending->entry->text && !layout->insn)
		return;

	if (layout->insn || layout->callindent) {
		details = allocate(cache, sizeof(*details));
		if (!details)
			return;
		*details = pending->details;
		details->callindent_width = *cache->params.callindent_width;
	}

	text = new_text(cache, parts_length(pending, SCRIPT_LINE_LABEL, SCRIPT_LINE_END) -
			       parts_length(pending, SCRIPT_LINE_ADDR, SCRIPT_LINE_IP));
	if (!text)
		return;

	text->memory_at = append_parts(text, pending, SCRIPT_LINE_LABEL, SCRIPT_LINE_ADDR);
	text->ipc_at = append_parts(text, pending, SCRIPT_LINE_IP, SCRIPT_LINE_IPC);
	append_parts(text, pending, SCRIPT_LINE_AFTER_IPC, SCRIPT_LINE_END);
	*pending->entry = (struct line_entry){
		.text = text,
		.counter = sample_cache__counter(&cache->samples, cache->params.counter, al),
		.details = details,
	};
}

static void store_data_src(struct script_cache *cache, const struct pending_line *pending,
			   const struct perf_sample *sample)
{
	const struct line_text **data_src = find_data_src(cache, sample);
	struct line_text *text;

	if (!data_src || *data_src)
		return;

	text = new_text(cache, parts_length(pending, SCRIPT_LINE_DATA_SRC, SCRIPT_LINE_WEIGHTS));
	if (text)
		append_parts(text, pending, SCRIPT_LINE_DATA_SRC, SCRIPT_LINE_WEIGHTS);
	*data_src = text;
}

static void store_line(struct script_cache *cache, struct pending_line *pending,
		       const struct perf_sample *sample, const struct addr_location *al)
{
	const struct line_numbers *has = &pending->format->layout.has;

	for (int part = SCRIPT_LINE_END - 1; part > SCRIPT_LINE_TASK; part--) {
		if (!needs_mark(has, part))
			pending->starts[part] = pending->starts[part + 1];
	}
	store_task_line(cache, pending);
	store_entry(cache, pending, al);
	if (has->data_src)
		store_data_src(cache, pending, sample);
}

void script_cache__end_line(struct script_cache *cache, const struct perf_sample *sample,
			    const struct addr_location *al)
{
	struct pending_line *pending = cache ? &cache->pending : NULL;
	size_t length;

	if (!pending || !pending->printing)
		return;

	script_cache__mark(cache, SCRIPT_LINE_END);
	pending->printing = false;
	if (fflush(pending->stream) || ferror(pending->stream)) {
		cache->error = -ENOMEM;
		session_done = 1;
		return;
	}

	length = pending->starts[SCRIPT_LINE_END];
	if (length <= LINE_TEXT_MAX)
		store_line(cache, pending, sample, al);

	if (length <= LINE_TEXT_MAX && !cache->params.shares_stdout) {
		lines__add_whole(cache->output, pending->chars, length);
	} else {
		script_cache__sync(cache);
		fwrite(pending->chars, 1, length, stdout);
	}
}

static bool start(struct script_cache *cache)
{
	struct pending_line *pending = &cache->pending;
	int nr_threads = cache->params.shares_stdout ? 0 : fast_path__threads() - 1;

	pending->stream = open_memstream(&pending->chars, &pending->length);
	if (!pending->stream)
		return false;

	/* Only the main thread prints to it. */
	__fsetlocking(pending->stream, FSETLOCKING_BYCALLER);
	if (!sample_cache__clear(&cache->samples))
		cache->output = stdout_queue__open(lines__print, nr_threads);
	return cache->output;
}

struct script_cache *script_cache__new(const struct script_cache_params *params)
{
	struct script_cache *cache = zalloc(sizeof(*cache));

	if (!cache)
		return NULL;

	cache->params = *params;
	cache->params.obstacle = fast_path__obstacle() ?: params->obstacle;
	if (!cache->params.obstacle && !start(cache))
		cache->params.obstacle = "out of memory";
	return cache;
}

int script_cache__delete(struct script_cache *cache)
{
	struct fast_path_tally tally;
	char message[STRERR_BUFSIZE];
	int err;

	if (!cache)
		return 0;

	err = (cache->output ? stdout_queue__close(cache->output) : 0) ?: cache->error;
	if (err)
		pr_err("write failure on standard output: %s\n",
		       str_error_r(-err, message, sizeof(message)));

	tally.obstacle = cache->params.obstacle ?: cache->last_obstacle;
	tally.fast = cache->nr_hits;
	tally.all = cache->nr_hits + cache->nr_misses;
	if (tally.all)
		fast_path__report("script", "samples", &tally);

	if (cache->pending.stream)
		fclose(cache->pending.stream);
	free(cache->pending.chars);
	sample_cache__exit(&cache->samples);
	free(cache);
	return err;
}
