/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The basic blocks of the traced code, which all threads share.
 *
 * A block is decoded once, gets an ID, and never changes or goes away. New code
 * makes new blocks, so nothing is ever invalidated. A block has an offset in a
 * region of a file rather than an address, and so serves every process that maps
 * that region.
 */
#ifndef __PERF_AUXTRACE_BLOCKS_H
#define __PERF_AUXTRACE_BLOCKS_H

#include "util/mutex.h"
#include "files.h"

struct itrace_pokes;

/* This many bytes can be read at any instruction of a block. */
#define ITRACE_INSN_SIZE	16
/* An instruction set sees this many bytes at each instruction, unless the file ends. */
#define ITRACE_LOOK_AHEAD	32

/* What ends a block. It decides what the trace must say for the decoder to go on. */
enum itrace_block_end {
	ITRACE_END_NONE,	/* no branch: the region ends here, or the block is full */
	ITRACE_END_CONDITIONAL,
	ITRACE_END_JUMP,
	ITRACE_END_CALL,
	ITRACE_END_RETURN,
	ITRACE_END_INDIRECT_JUMP,
	ITRACE_END_INDIRECT_CALL,
	ITRACE_END_SPECIAL,	/* an instruction that only the slow step knows how to follow */
	ITRACE_END_BAD,		/* the next instruction cannot be read or decoded */
};

struct itrace_insn {
	enum itrace_block_end	end;
	unsigned int		length;
	s32			displacement;	/* of a direct branch's target, from its end */
	u16			flags;		/* PERF_IP_FLAG_* for the sample of a branch */
	u8			op;		/* for the instruction set's own use */
};

/* Decodes the instruction in the first of @size bytes. It runs on any thread. */
typedef struct itrace_insn (*itrace_decode_insn_t)(const u8 *bytes, size_t size,
						   const struct itrace_file *file, void *data);

struct itrace_block {
	struct itrace_block		*next;		/* private */
	const struct itrace_region	*region;
	u64				offset;		/* in the region */
	u32				id;		/* counts from 0, with few gaps */
	u32				version;	/* see itrace_pokes__last_change() */
	u16				nr_insns, size;
	/* These are of the last instruction. */
	s32				displacement;
	u16				flags;
	u8				end, op, last_length;
	u8				bytes[];	/* the code, then the lengths */
};

#define ITRACE_BLOCK_SHARDS	64

struct itrace_blocks {
	itrace_decode_insn_t		decode_insn;
	void				*data;
	const struct itrace_pokes	*pokes;
	u32				nr_ids;
	struct itrace_block_shard {
		struct mutex	lock;	/* for @pages */
		struct hashmap	*pages;
	} shards[ITRACE_BLOCK_SHARDS];
};

#define ITRACE_READER_PAGES	2048

/* One thread's access to the blocks. Its arena has those that it decoded, so it must last. */
struct itrace_block_reader {
	struct itrace_blocks	*blocks;
	struct arena		arena;
	u32			next_id, nr_decoded;
	struct itrace_page	*pages[ITRACE_READER_PAGES];
};

void itrace_blocks__init(struct itrace_blocks *blocks, const struct itrace_pokes *pokes,
			 itrace_decode_insn_t decode_insn, void *data);
void itrace_blocks__exit(struct itrace_blocks *blocks);

/*
 * Returns the block at @offset of @region, whose file must be open, in that
 * @version of the code. Returns NULL if there is no memory.
 */
const struct itrace_block *itrace_block_reader__find(struct itrace_block_reader *reader,
						     const struct itrace_region *region,
						     u64 offset, u32 version);

static inline const u8 *itrace_block__lengths(const struct itrace_block *block)
{
	return block->bytes + block->size;
}

/* Returns the number of bytes in the first @nr_insns instructions. */
static inline unsigned int itrace_block__size_of(const struct itrace_block *block,
						 unsigned int nr_insns)
{
	unsigned int size = 0;

	while (nr_insns--)
		size += itrace_block__lengths(block)[nr_insns];
	return size;
}

/* Returns where the last instruction starts, counted from the start of the block. */
static inline unsigned int itrace_block__last(const struct itrace_block *block)
{
	return block->size - block->last_length;
}

/* Returns the offset that follows a block which ends in a direct branch. */
static inline u64 itrace_block__successor(const struct itrace_block *block, bool taken)
{
	return block->offset + block->size + (taken ? block->displacement : 0);
}

#endif /* __PERF_AUXTRACE_BLOCKS_H */
