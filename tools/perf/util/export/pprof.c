// SPDX-License-Identifier: GPL-2.0
#include "export/pprof.pb-c.h"
#include "message.h"
#include "pprof.h"

static s64 add_string(struct pprof_writer *writer, const char *text)
{
	Pprof__Profile profile = PPROF__PROFILE__INIT;

	profile.n_string_table = 1;
	profile.string_table = (char **)&text;
	message__write(writer->fp, &profile.base);
	return writer->nr_strings++;
}

void pprof_writer__init(struct pprof_writer *writer, FILE *fp)
{
	*writer = (struct pprof_writer){ .fp = fp };
	add_string(writer, "");
	writer->comm_key = add_string(writer, "comm");
}

void pprof_writer__exit(struct pprof_writer *writer)
{
	free(writer->is_described.items);
	free(writer->locations.items);
}

void pprof_writer__value(struct pprof_writer *writer, const char *name, const char *unit,
			 bool is_default)
{
	Pprof__ValueType type = PPROF__VALUE_TYPE__INIT, *types = &type;
	Pprof__Profile profile = PPROF__PROFILE__INIT;

	type.type = add_string(writer, name);
	type.unit = add_string(writer, unit);
	profile.n_sample_type = 1;
	profile.sample_type = &types;
	profile.default_sample_type = is_default ? type.type : 0;
	message__write(writer->fp, &profile.base);
	writer->nr_values++;
}

/* Each function has one location, and both have the same ID, which must not be 0. */
static u64 describe(struct pprof_writer *writer, const struct export_frame *frame)
{
	Pprof__Function function = PPROF__FUNCTION__INIT, *functions = &function;
	Pprof__Location location = PPROF__LOCATION__INIT, *locations = &location;
	Pprof__Line line = PPROF__LINE__INIT, *lines = &line;
	Pprof__Profile profile = PPROF__PROFILE__INIT;
	u64 id = frame->id + 1ULL;

	while (writer->is_described.nr <= frame->id)
		*array__add(&writer->is_described) = false;
	if (writer->is_described.items[frame->id])
		return id;

	function.id = id;
	function.name = add_string(writer, frame->name);
	function.filename = add_string(writer, frame->file);
	line.function_id = id;
	location.id = id;
	location.n_lines = 1;
	location.lines = &lines;
	profile.n_functions = 1;
	profile.functions = &functions;
	profile.n_locations = 1;
	profile.locations = &locations;
	message__write(writer->fp, &profile.base);
	writer->is_described.items[frame->id] = true;
	return id;
}

void pprof_writer__stack(struct pprof_writer *writer, const struct export_stack *stack)
{
	Pprof__Sample sample = PPROF__SAMPLE__INIT, *samples = &sample;
	Pprof__Label label = PPROF__LABEL__INIT, *labels = &label;
	Pprof__Profile profile = PPROF__PROFILE__INIT;

	writer->locations.nr = 0;
	for (size_t i = stack->depth; i--; ) {
		u64 id = describe(writer, &stack->frames[i]);

		*array__add(&writer->locations) = id;
	}
	if (stack->comm != writer->comm)
		writer->comm_value = add_string(writer, stack->comm);
	writer->comm = stack->comm;

	label.key = writer->comm_key;
	label.str = writer->comm_value;
	sample.n_labels = 1;
	sample.labels = &labels;
	sample.n_location_id = writer->locations.nr;
	sample.location_id = writer->locations.items;
	sample.n_value = writer->nr_values;
	sample.value = (s64 *)stack->values;
	profile.n_samples = 1;
	profile.samples = &samples;
	message__write(writer->fp, &profile.base);
}
