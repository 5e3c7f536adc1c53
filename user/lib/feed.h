/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A feed counts some of a monitor's events. Whatever lies behind it, it gives
 * samples in the module's form, so one piece of code turns them into values.
 */
#ifndef KP_FEED_H
#define KP_FEED_H

#include <linux/pcm.h>

#include "machine.h"
#include "map.h"

/* Beside PCM_TRAIT_*: it is a fake if it stays at zero. */
#define KP_TRAIT_NEVER_ZERO (1U << 16)
/* It counts while a task runs, so no time counted is a true zero. */
#define KP_TRAIT_TASK (1U << 17)

/* Feeds with PCM_TRAIT_COARSE repeat their reading if it is newer than this. */
#define KP_COARSE_NS (90 * KP_NS_PER_MS)

struct kp_counter {
	struct pcm_event event;
	const struct kp_unit *unit;
	enum kp_feed_kind feed;
	/* The feed sets the rest as it starts. */
	double scale;
	unsigned int traits;
	char *problem;
	bool absent; /* the box that it names is not fitted */
};

/* What a monitor asks of all its feeds. */
struct kp_request {
	struct kpcm_machine *machine;
	struct kpcm_config config;
	struct kp_cpuset cpus; /* all, unless config.cpus names some */
	/* The lowest CPU of each socket, die, L3 and core that has one of them. */
	struct kp_cpuset domains[KPCM_SCOPE_CPU];
	unsigned int cores; /* the types among them */
	unsigned int detail; /* PCM_DETAIL_* */
};

/* One counter on one CPU or box, in a feed that does its own adding up. */
struct kp_leaf {
	struct pcm_value value;
	size_t slots[3]; /* the sample's values that it adds to */
	size_t nr_slots;
};

struct kp_feed {
	const struct kp_feed_ops *ops; /* NULL unless it is running */
	const struct kp_request *request;
	enum kp_feed_kind kind;
	bool paced; /* it keeps the monitor's period */
	struct kp_counter **counters;
	size_t nr_counters;

	/* Starting sets the rest. */
	struct pcm_value_info *layout;
	size_t nr_values;
	struct kp_leaf *leaves;
	size_t nr_leaves;
	struct kp_map sums; /* the leaves' wider values, plus one */
	uint64_t start_ns; /* if paced */
	int fd; /* closed after stop(); polls readable if paced */
	void *state; /* freed after stop() */
};

struct kp_feed_ops {
	int (*start)(struct kp_feed *feed);
	/*
	 * If paced. The sample lasts until the second success from now.
	 * Returns 1 if another is at hand.
	 */
	int (*next)(struct kp_feed *feed, const struct pcm_sample **sample);
	/* Optional. Fills the values that follow @sample. */
	int (*read)(struct kp_feed *feed, struct pcm_sample *sample);
	/* Optional. Also undoes a start that failed. */
	void (*stop)(struct kp_feed *feed);
};

extern const struct kp_feed_ops kp_device_ops, kp_netlink_ops, kp_perf_ops,
	kp_procfs_ops, kp_resctrl_ops;

static inline bool kp_follows_task(enum kp_feed_kind kind)
{
	return kind == KP_FEED_MODULE_TASK || kind == KP_FEED_PERF_TASK;
}

static inline size_t kp_sample_size(const struct kp_feed *feed)
{
	return sizeof(struct pcm_sample) +
	       feed->nr_values * sizeof(struct pcm_value);
}

/* feed.c */
/* The thread's error message becomes the reason why it has no values. */
int kp_counter_fail(struct kp_counter *counter);
/* Whether the request has a CPU in the domain of @cpu. */
bool kp_request_covers(const struct kp_request *request,
		       const struct kpcm_cpu *cpu, enum kpcm_scope scope);
/* Returns the leaf's index. @cpu is NULL in a task. */
int kp_leaf_add(struct kp_feed *feed, size_t counter,
		const struct kpcm_cpu *cpu, unsigned int box);
/* Accounts for @ns of a leaf. Only with @status 0 was it counted. */
void kp_leaf_advance(struct kp_leaf *leaf, uint64_t count, uint64_t ns,
		     unsigned int status);
void kp_leaves_sum(const struct kp_feed *feed, struct pcm_sample *sample);

/* uapi.c: what the device and netlink have in common. */
struct kp_items {
	void *items; /* the caller frees them, even after a failure */
	size_t item_size;
	size_t count;
};

typedef int kp_list_fn(void *link, enum pcm_list_kind kind,
		       struct kp_items *list);

struct kp_session_request {
	struct pcm_params params;
	struct pcm_event events[PCM_MAX_EVENTS];
	uint32_t cpus[PCM_MAX_CPUS];
	size_t nr_cpus;
};

int kp_machine_from_uapi(struct kpcm_machine *machine,
			 const struct pcm_info *info, kp_list_fn *list,
			 void *link);
/* The caller frees it. */
struct kp_session_request *kp_feed_to_uapi(const struct kp_feed *feed);
int kp_feed_from_uapi(struct kp_feed *feed,
		      const struct pcm_session_info *session, kp_list_fn *list,
		      void *link);

/* Each adds its units. The module's fail with ENOENT if it is not loaded. */
int kp_device_query(struct kpcm_machine *machine);
int kp_netlink_query(struct kpcm_machine *machine);
int kp_resctrl_query(struct kpcm_machine *machine);

/* Fails unless perf lets the caller count whole CPUs. */
int kp_perf_permitted(const struct kpcm_machine *machine);

#endif /* KP_FEED_H */
