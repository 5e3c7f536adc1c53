/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Many formulas as one list of operations on registers, in which whatever they
 * have in common is worked out once.
 *
 * It knows nothing of statuses. If a formula's register ends up finite, that is
 * the value that kp_formula_eval() gives; if not, only that function can tell.
 */
#ifndef KP_PROGRAM_H
#define KP_PROGRAM_H

#include "formula.h"
#include "map.h"

struct kp_program {
	double *registers; /* the caller fills the first ones, with the inputs */
	size_t nr_registers;
	struct kp_operation *operations;
	size_t nr_operations;
	struct kp_call *calls;
	size_t nr_calls;
	uint32_t *arguments; /* the calls' registers */
	size_t nr_arguments;
	struct kp_map constants, results; /* each one's register, plus one */
};

int kp_program_init(struct kp_program *program, size_t nr_inputs);
/* These return the register that will have the value. */
int kp_program_constant(struct kp_program *program, double constant);
int kp_program_add(struct kp_program *program,
		   const struct kp_formula *formula);
/* Frees what only adding needs. */
void kp_program_seal(struct kp_program *program);
void kp_program_free(struct kp_program *program);

void kp_program_run(const struct kp_program *program);

#endif /* KP_PROGRAM_H */
