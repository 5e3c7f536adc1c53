/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Columns by name, for the calls that take lists as the tool's -m and -e do. */
#ifndef KP_SELECTION_H
#define KP_SELECTION_H

#include "util.h"

/* Returns the column's index. */
int kp_column_find(const struct kpcm_monitor *monitor, const char *name);

/* Fails, with the cause, if the value is missing. */
int kp_value_check(const struct kpcm_column *column,
		   const struct kpcm_value *value);

#endif /* KP_SELECTION_H */
