/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions behind LIKWID_MARKER_*. */
#ifndef MARKERS_H
#define MARKERS_H

void likwid_markerInit(void);
void likwid_markerThreadInit(void);
void likwid_markerNextGroup(void);
void likwid_markerClose(void);
int likwid_markerRegisterRegion(const char *tag);
int likwid_markerStartRegion(const char *tag);
int likwid_markerStopRegion(const char *tag);
int likwid_markerResetRegion(const char *tag);
/* Of the calling thread and the first group. @nr_events starts as the room. */
void likwid_markerGetRegion(const char *tag, int *nr_events, double *events,
			    double *time, int *count);
int likwid_markerWriteFile(const char *path);

#endif /* MARKERS_H */
