/* SPDX-License-Identifier: GPL-2.0 */
/* The ways of getting readings out of a unit. */
#ifndef KPCM_ENGINE_H
#define KPCM_ENGINE_H

#include "why.h"

struct kpcm_clock;
struct kpcm_counter;
struct kpcm_site;
struct kpcm_unit;

/**
 * struct kpcm_engine - all but @read may sleep, and run under kpcm_lock
 * @id: as user space knows it
 * @name: for messages
 * @nr_boxes: boxes may be numbered below this
 * @hold: optional: the unit gets its first session
 * @release: optional: and loses its last
 * @reader: optional: the CPU that must read the domain of @cpu, or -ENOMEM
 * @open: starts a counter, on its site's CPU, and shapes its tally. -ENODEV:
 *	the box is absent. -EOPNOTSUPP: it lacks the event. -ENODATA: the
 *	register stays at zero. With no @why the counter is being reopened, and
 *	should wait for busy hardware rather than fail
 * @close: undoes @open
 * @pause: optional: the site's counters or CPU are about to change, and then
 *	@review follows
 * @review: optional: the site's feeds, counters or CPU have changed
 * @read: on the site's CPU with interrupts off. Adds a reading to the tally,
 *	or tells it why there is none
 */
struct kpcm_engine {
	enum pcm_engine id;
	const char *name;
	unsigned int (*nr_boxes)(const struct kpcm_unit *unit);
	int (*hold)(struct kpcm_unit *unit, struct kpcm_why *why);
	void (*release)(struct kpcm_unit *unit);
	int (*reader)(const struct kpcm_unit *unit, int cpu);
	int (*open)(struct kpcm_counter *counter, struct kpcm_why *why);
	void (*close)(struct kpcm_counter *counter);
	void (*pause)(struct kpcm_site *site);
	void (*review)(struct kpcm_site *site);
	void (*read)(struct kpcm_counter *counter,
		     const struct kpcm_clock *clock);
};

extern const struct kpcm_engine kpcm_shared_engine;
extern const struct kpcm_engine kpcm_direct_engine;
extern const struct kpcm_engine kpcm_free_engine;

#endif
