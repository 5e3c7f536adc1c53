/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Formulas compile to steps for an accumulator with a stack behind it. The
 * compiler knows no names: a lookup function emits the steps for each one.
 */
#ifndef KP_FORMULA_H
#define KP_FORMULA_H

#include "util.h"

#define KP_STACK_SIZE 512
#define KP_MAX_STEPS (1U << 20)

enum kp_op {
	KP_LOAD, /* pushes the accumulator first */
	KP_ADD,
	KP_SUBTRACT,
	/* Of two measured things, of which either may be absent. */
	KP_SUM,
	KP_DIFFERENCE,
	KP_MULTIPLY,
	KP_DIVIDE,
	KP_REMAINDER,
	KP_POWER,
	KP_CALL,
};

enum kp_operand {
	KP_INPUT,
	KP_CONSTANT,
	KP_STACK,
};

/* Has one of the two. */
struct kp_function {
	const char *name;
	double (*of_one)(double value);
	double (*of_many)(double *values, size_t count);
};

struct kp_step {
	uint8_t op;
	uint8_t operand;
	uint32_t index; /* of the input; for a call, the count of arguments */
	union {
		double constant;
		const struct kp_function *function;
	};
};

/* All zeros is an empty one. */
struct kp_formula {
	struct kp_step *steps;
	size_t nr_steps;
	size_t nr_loads; /* steps that read an input */
	unsigned int depth; /* values on the stack after the last step */
	unsigned int nesting;
};

/* Emits exactly one value, with the functions below. */
typedef int kp_lookup_fn(struct kp_formula *formula, const char *name,
			 void *data);

int kp_emit_text(struct kp_formula *formula, const char *text,
		 kp_lookup_fn *lookup, void *data);
int kp_emit_input(struct kp_formula *formula, size_t index);
int kp_emit_constant(struct kp_formula *formula, double constant);
/* Replaces the last two values by their result. */
int kp_emit_op(struct kp_formula *formula, enum kp_op op);

/* Undoes what has been emitted since @mark was copied from the formula. */
void kp_formula_rewind(struct kp_formula *formula,
		       const struct kp_formula *mark);
void kp_formula_free(struct kp_formula *formula);

const struct kp_function *kp_function_find(const char *name);

static inline double kp_function_apply(const struct kp_function *function,
				       double *values, size_t count)
{
	return function->of_one ? function->of_one(*values) :
				  function->of_many(values, count);
}

/* KP_POWER or KP_REMAINDER. */
double kp_rare_op(enum kp_op op, double left, double right);

/* An input whose status is KPCM_OK must have a number and full coverage. */
void kp_formula_eval(const struct kp_formula *formula,
		     const struct kpcm_value *inputs,
		     struct kpcm_value *result);

#endif /* KP_FORMULA_H */
