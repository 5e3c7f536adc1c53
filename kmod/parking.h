/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPCM_PARKING_H
#define KPCM_PARKING_H

/* Held by each pipeline that ticks. The last to go detaches the probes. */
void kpcm_parking_get(void);
void kpcm_parking_put(void);
/* Cheap. Called now and then, from a wake-up that has happened anyway. */
void kpcm_parking_consider(void);
void kpcm_parking_exit(void);

#endif
