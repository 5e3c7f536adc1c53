/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A hash table of numbers, which keeps set-up linear on large machines. */
#ifndef KP_MAP_H
#define KP_MAP_H

#include "util.h"

/* All zeros is an empty one. */
struct kp_map {
	struct kp_map_slot *slots;
	size_t size;
	size_t count;
};

/* 0 if the key is not there. */
uint32_t kp_map_get(const struct kp_map *map, uint64_t key);
/* The key's value, 0 at first, until the next call. NULL without memory. */
uint32_t *kp_map_at(struct kp_map *map, uint64_t key);
void kp_map_free(struct kp_map *map);

/* Keys for what is not a number. Names that kp_same_name() takes for one agree. */
uint64_t kp_hash_bytes(const void *bytes, size_t size);
uint64_t kp_hash_name(const char *name);

#endif /* KP_MAP_H */
