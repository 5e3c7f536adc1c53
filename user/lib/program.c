// SPDX-License-Identifier: LGPL-2.1-or-later
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

/* Two registers and an operation make one key. */
#define REGISTER_BITS 30

struct kp_operation {
	uint32_t op;
	uint32_t result;
	uint32_t left; /* of a call, the index in kp_program.calls */
	uint32_t right;
};

struct kp_call {
	const struct kp_function *function;
	size_t first; /* in kp_program.arguments */
	size_t count;
};

static int add_register(struct kp_program *program, double value)
{
	double *slot = NULL;

	if (!(program->nr_registers >> REGISTER_BITS))
		slot = KP_APPEND(program->registers, program->nr_registers);
	if (!slot)
		return kp_no_memory();
	*slot = value;
	return (int)program->nr_registers - 1;
}

int kp_program_init(struct kp_program *program, size_t nr_inputs)
{
	*program = (struct kp_program){};
	while (program->nr_registers < nr_inputs)
		if (add_register(program, 0) < 0)
			return -ENOMEM;
	return 0;
}

int kp_program_constant(struct kp_program *program, double constant)
{
	uint32_t *known;
	uint64_t bits;

	memcpy(&bits, &constant, sizeof(bits));
	known = kp_map_at(&program->constants, bits);
	if (!known || (!*known && add_register(program, constant) < 0))
		return kp_no_memory();
	*known = *known ?: program->nr_registers;
	return (int)*known - 1;
}

static int add_operation(struct kp_program *program, enum kp_op op,
			 uint32_t left, uint32_t right)
{
	struct kp_operation *operation =
		KP_APPEND(program->operations, program->nr_operations);
	int result = operation ? add_register(program, 0) : kp_no_memory();

	if (result >= 0)
		*operation = (struct kp_operation){ op, result, left, right };
	return result;
}

static int add_arithmetic(struct kp_program *program, enum kp_op op,
			  uint32_t left, uint32_t right)
{
	uint64_t key;
	uint32_t *known;

	/* These differ only where an operand is absent, and so not a number. */
	if (op == KP_SUM || op == KP_DIFFERENCE)
		op = op == KP_SUM ? KP_ADD : KP_SUBTRACT;
	key = ((uint64_t)op << REGISTER_BITS | left) << REGISTER_BITS | right;
	known = kp_map_at(&program->results, key);
	if (!known || (!*known && add_operation(program, op, left, right) < 0))
		return kp_no_memory();
	*known = *known ?: program->nr_registers;
	return (int)*known - 1;
}

static int add_call(struct kp_program *program, const struct kp_step *step,
		    const int *arguments)
{
	struct kp_call *call = KP_APPEND(program->calls, program->nr_calls);

	if (!call)
		return kp_no_memory();
	*call = (struct kp_call){ step->function, program->nr_arguments,
				  step->index };
	for (size_t i = 0; i < call->count; i++) {
		uint32_t *slot =
			KP_APPEND(program->arguments, program->nr_arguments);

		if (!slot)
			return kp_no_memory();
		/* NOLINTNEXTLINE: the compiler has pushed it. */
		*slot = arguments[i];
	}
	return add_operation(program, KP_CALL, program->nr_calls - 1, 0);
}

/* Runs the steps as kp_formula_eval() does, on registers instead of values. */
int kp_program_add(struct kp_program *program, const struct kp_formula *formula)
{
	int stack[KP_STACK_SIZE + 1], *top = stack;
	int value = 0, right;

	for (size_t i = 0; value >= 0 && i < formula->nr_steps; i++) {
		const struct kp_step *step = &formula->steps[i];

		if (step->op == KP_CALL) {
			*top = value;
			top -= step->index - 1;
			value = add_call(program, step, top);
			continue;
		}
		if (step->operand == KP_INPUT) {
			right = (int)step->index;
		} else if (step->operand == KP_CONSTANT) {
			right = kp_program_constant(program, step->constant);
		} else {
			right = value;
			/* NOLINTNEXTLINE: the compiler has pushed it. */
			value = *--top;
		}
		if (step->op == KP_LOAD)
			*top++ = value;
		value = step->op == KP_LOAD || right < 0 ?
				right :
				add_arithmetic(program, step->op, value, right);
	}
	return value;
}

void kp_program_seal(struct kp_program *program)
{
	kp_map_free(&program->constants);
	kp_map_free(&program->results);
}

void kp_program_free(struct kp_program *program)
{
	kp_program_seal(program);
	free(program->registers);
	free(program->operations);
	free(program->calls);
	free(program->arguments);
}

static double run_call(const struct kp_program *program,
		       const struct kp_call *call)
{
	const uint32_t *arguments = program->arguments + call->first;
	double values[KP_STACK_SIZE];
	size_t i = 0;

	do {
		values[i] = program->registers[arguments[i]];
		if (!isfinite(values[i]))
			return NAN;
	} while (++i < call->count);
	return kp_function_apply(call->function, values, call->count);
}

__attribute__((noinline)) static double
run_rare(const struct kp_program *program, const struct kp_operation *operation)
{
	double left, right;

	if (operation->op == KP_CALL)
		return run_call(program, &program->calls[operation->left]);
	left = program->registers[operation->left];
	right = program->registers[operation->right];
	return isfinite(left) && isfinite(right) ?
		       kp_rare_op(operation->op, left, right) :
		       NAN;
}

/* No operation may turn what is not finite into a number. */
void kp_program_run(const struct kp_program *program)
{
	const struct kp_operation *at = program->operations;
	double *registers = program->registers, result;

	for (size_t left = program->nr_operations; left; left--, at++) {
		if (at->op == KP_DIVIDE) {
			result = registers[at->right];
			result = registers[at->left] / result + 0 * result;
		} else if (at->op == KP_MULTIPLY) {
			result = registers[at->left] * registers[at->right];
		} else if (at->op == KP_ADD) {
			result = registers[at->left] + registers[at->right];
		} else if (at->op == KP_SUBTRACT) {
			result = registers[at->left] - registers[at->right];
		} else {
			result = run_rare(program, at);
		}
		registers[at->result] = result;
	}
}
