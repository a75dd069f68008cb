/* A node of a graph, as the rule for its operator sees it. */
#pragma once

#include "onnx/separation/facts.h"

#define RULE_OUTPUTS 4

typedef struct Node
{
	/* The NodeProto, and the version of the standard operators. */
	Bytes message;
	u64 opset;
	int input_count;
	int output_count;
	/* An input that is left out is NULL, but the first is there. None is CONTENTS_UNKNOWN. */
	const Facts *const *inputs;

	/*
	 * A rule sets shapes. The contents start as apart if those of all the inputs are, and otherwise
	 * as mixed. Nothing is known of the outputs after `described`, unless they are `all_alike`.
	 */
	Facts outputs[RULE_OUTPUTS];
	int described;
	bool all_alike;
} Node;

/*
 * False if the operator might not keep the parts of rows apart, or its shapes cannot be followed.
 */
typedef bool Inference(Node *node);

/* A set of inputs, by position. Bit 31 stands for all from there on. */
#define FIRST_INPUT 1U
#define ALL_INPUTS UINT32_MAX

typedef struct OperatorRule
{
	const char *domain;
	/* Between spaces. */
	const char *names;
	Inference *rule;
	/* The inputs that may have an axis for rows. */
	u32 row_inputs;
} OperatorRule;

/* Each ends with an entry of zeros. */
extern const OperatorRule computing_rules[];
extern const OperatorRule moving_rules[];

static inline const Facts *
input_at(const Node *node, int position)
{
	return position < node->input_count ? node->inputs[position] : NULL;
}

/* The facts of a TensorProto. */
Facts tensor_facts(Bytes tensor);
/* The AttributeProto of that name, or nothing. */
Bytes attribute(const Node *node, const char *name);
i64 integer_attribute(const Node *node, const char *name, i64 if_absent);
/* False if there are too many. One beyond 32 bits is clamped. */
bool integers_attribute(const Node *node, const char *name, Lengths *integers);
/*
 * An input's elements, false if they are not known. For an input that is left out, the attribute.
 */
bool integers_argument(const Node *node, int position, const char *name, Lengths *integers);

/* Each counts a negative axis from the end, and is false if it is not known to be in range. */
bool resolve_axis(Length given, int rank, int *axis);
bool axis_attribute(const Node *node, i64 if_absent, int rank, int *axis);
bool resolve_axes(const Lengths *given, int rank, bool *is_chosen);

/* False if a row's part could meet another row's, or a part of something that has no rows. */
bool broadcast(Lengths *shape, const Lengths *other);
