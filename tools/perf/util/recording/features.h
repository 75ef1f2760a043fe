/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_RECORDING_FEATURES_H
#define __PERF_RECORDING_FEATURES_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct perf_session;

/* In the next four functions, @feat must be below HEADER_LAST_FEATURE. */
const char *feature__name(int feat);

/* Whether @feat has no contents, and is only a bit in the header. */
bool feature__is_flag(int feat);

/* Report an error if a size or count in @data leads past its end. It is stored at @offset. */
int feature__check(struct perf_session *session, int feat, const void *data, u64 size, u64 offset);

/* Read @size bytes at @offset of the session's file, and check them in the same way. */
int feature__check_stored(struct perf_session *session, int feat, u64 size, u64 offset);

/* The functions below also take unknown features, up to HEADER_FEAT_BITS. */

/* Whether the recording has any contents for @feat, in a section or as a copy. */
bool feature__is_present(struct perf_session *session, int feat);

/* Keep a copy of @data as the contents of @feat. Build IDs are appended to earlier ones. */
int feature__keep_copy(struct perf_session *session, int feat, const void *data, size_t size);

/*
 * Return the contents of a feature that is present, followed by a NUL, for the caller to
 * free. On failure this reports the error and returns NULL.
 */
char *feature__read(struct perf_session *session, int feat, size_t *size);

/*
 * A newer perf inject may name the architecture "x86" or "arm64", where readers expect the name
 * from uname. Restore that name, if the feature E_MACHINE tells which it was.
 */
int feature__restore_arch(struct perf_session *session);

#endif /* __PERF_RECORDING_FEATURES_H */
