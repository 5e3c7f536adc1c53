// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>

#include "map.h"

#define FIRST_SIZE 64
/* 2^64 over the golden ratio. */
#define SPREAD 0x9e3779b97f4a7c15

struct kp_map_slot {
	uint64_t key;
	uint32_t value;
	bool taken;
};

/* The key's slot, or the free one where it belongs. */
static struct kp_map_slot *find(const struct kp_map *map, uint64_t key)
{
	size_t at = (key ^ key >> 29) * SPREAD >>
		    (64 - __builtin_ctzll(map->size));

	while (map->slots[at].taken && map->slots[at].key != key)
		at = (at + 1) & (map->size - 1);
	return &map->slots[at];
}

static bool grow(struct kp_map *map)
{
	struct kp_map larger = { .size = map->size ? 2 * map->size : FIRST_SIZE,
				 .count = map->count };

	larger.slots = calloc(larger.size, sizeof(*larger.slots));
	if (!larger.slots)
		return false;
	for (size_t i = 0; i < map->size; i++)
		if (map->slots[i].taken)
			*find(&larger, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = larger;
	return true;
}

uint32_t kp_map_get(const struct kp_map *map, uint64_t key)
{
	return map->size ? find(map, key)->value : 0;
}

uint32_t *kp_map_at(struct kp_map *map, uint64_t key)
{
	struct kp_map_slot *slot;

	if (4 * map->count >= 3 * map->size && !grow(map))
		return NULL;
	slot = find(map, key);
	map->count += !slot->taken;
	slot->taken = true;
	slot->key = key;
	return &slot->value;
}

void kp_map_free(struct kp_map *map)
{
	free(map->slots);
	*map = (struct kp_map){};
}

static uint64_t mix(uint64_t hash, unsigned char byte)
{
	return (hash + byte + 1) * SPREAD ^ hash >> 32;
}

uint64_t kp_hash_bytes(const void *bytes, size_t size)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < size; i++)
		hash = mix(hash, ((const unsigned char *)bytes)[i]);
	return hash;
}

uint64_t kp_hash_name(const char *name)
{
	uint64_t hash = 0;

	for (; *name; name++)
		hash = mix(hash, kp_fold(*name));
	return hash;
}
