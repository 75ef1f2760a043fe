// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "table.h"

#define FIRST_BITS	10

/*
 * Entries are allocated in blocks, apart from all else. Code mostly runs in the
 * order in which it first ran, so the CPU can then fetch them ahead.
 */
#define BLOCK_ENTRIES	512

/*
 * The arena cannot free the old slots when these replace them. Each table is
 * twice the size of the last, so the old ones together waste less than the new
 * one takes.
 */
static int make_slots(struct sample_table *table, unsigned int bits)
{
	struct sample_slot *slots = arena__alloc(&table->arena, sizeof(*slots) << bits);

	if (!slots)
		return -ENOMEM;

	table->slots = memset(slots, 0, sizeof(*slots) << bits);
	table->bits = bits;
	return 0;
}

int sample_table__init(struct sample_table *table)
{
	*table = (struct sample_table){};
	return make_slots(table, FIRST_BITS);
}

void sample_table__exit(struct sample_table *table)
{
	arena__clear(&table->arena);
	*table = (struct sample_table){};
}

static struct sample_slot *first_slot(const struct sample_table *table, u64 hash)
{
	return &table->slots[hash >> (64 - table->bits)];
}

static struct sample_slot *next_slot(const struct sample_table *table, struct sample_slot *slot)
{
	return &table->slots[(slot - table->slots + 1) & (((size_t)1 << table->bits) - 1)];
}

static void insert(struct sample_table *table, struct sample_slot new)
{
	struct sample_slot *slot = first_slot(table, new.hash);

	while (slot->entry)
		slot = next_slot(table, slot);
	*slot = new;
}

static int grow(struct sample_table *table)
{
	size_t nr_old = (size_t)1 << table->bits;
	const struct sample_slot *old = table->slots;

	if (make_slots(table, table->bits + 1))
		return -ENOMEM;

	for (size_t i = 0; i < nr_old; i++) {
		if (old[i].entry)
			insert(table, old[i]);
	}
	return 0;
}

static noinline struct sample_entry *add(struct sample_table *table, const struct sample_key *key,
					 u64 hash)
{
	struct sample_entry *entry;

	/* Keep the table at most half full. */
	if (table->nr_entries >> (table->bits - 1) && grow(table))
		return NULL;

	if (table->nr_entries % BLOCK_ENTRIES == 0) {
		char *block = arena__alloc(&table->arena, (BLOCK_ENTRIES + 1) * sizeof(*entry));

		if (!block)
			return NULL;
		table->unused = (void *)(block + -(size_t)block % sizeof(*entry));
	}

	entry = table->unused++;
	*entry = (struct sample_entry){ .key = *key, .next = entry };
	insert(table, (struct sample_slot){ hash, entry });
	table->nr_entries++;
	return entry;
}

struct sample_entry *sample_table__findnew(struct sample_table *table,
					   const struct sample_key *key)
{
	u64 maps = (u64)key->ip_map << 32 | key->addr_map;
	u64 hash = sample_table__mix(sample_table__mix(key->variant, key->addr) + maps, key->ip);
	struct sample_slot *slot;

	for (slot = first_slot(table, hash); slot->entry; slot = next_slot(table, slot)) {
		if (slot->hash == hash && sample_key__equal(&slot->entry->key, key))
			return slot->entry;
	}
	return add(table, key, hash);
}
