/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's two interfaces, for the fault tests. It uses only the C library,
 * so that it builds for 32 bits too. Calls return 0 or a positive errno.
 */
#ifndef STRESS_WIRE_H
#define STRESS_WIRE_H

#include <linux/genetlink.h>
#include <linux/pcm.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define US 1000ULL
#define MS 1000000ULL

/* One for each way to a counter. The core's come first. */
enum usual_event {
	INSTRUCTIONS,
	BRANCHES,
	NR_CORE_EVENTS,
	APERF = NR_CORE_EVENTS,
	CAS_READS,
	NR_USUAL_EVENTS
};

extern const struct pcm_event usual_events[NR_USUAL_EVENTS];

struct message {
	struct nlmsghdr head;
	struct genlmsghdr command;
	char attributes[512];
};

struct link {
	int fd;
	uint16_t family;
	uint32_t group;
};

uint64_t now_ns(void);
void pause_ns(uint64_t ns);
/* A random number under @limit. */
uint32_t below(unsigned int *seed, uint32_t limit);
/* These three exit on failure. */
enum pcm_engine engine_named(const char *name);
void write_file(const char *path, const char *text);
int open_device(int flags);

int call(int fd, unsigned long command, void *argument);
/* A request for the usual events; of a thread, for the core's. */
struct pcm_start usual_start(struct pcm_params params);
int list_items(int fd, enum pcm_list_kind kind, void *items, size_t item_size,
	       uint32_t *count);

/* A @family of 0 is looked up. On failure there is nothing to close. */
int link_open(struct link *link);
int link_join(const struct link *link);
void message_begin(struct message *message, uint16_t family, uint8_t command,
		   uint16_t flags);
void message_put(struct message *message, uint16_t type, const void *data,
		 size_t size);
void message_put_u32(struct message *message, uint16_t type, uint32_t value);
/* Sends, and reads the replies. The kernel has made them by then. */
int link_ask(const struct link *link, struct message *message);
int link_start(const struct link *link, struct pcm_params params);

int load_module(const char *parameters);
int unload_module(void);

#endif
