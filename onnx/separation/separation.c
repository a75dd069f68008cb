/*
 * Proving that a batch keeps its rows apart, by following the axis of rows through the graph.
 *
 * Each operator has a rule that derives the facts of its outputs from those of its inputs. Nothing
 * is known of what comes from any other operator, and that includes branches and loops. The shapes
 * that a file declares are used only for the inputs, where ONNX Runtime enforces them.
 */
#include "onnx/separation/separation.h"

#include "onnx/separation/node.h"

/* The field numbers of onnx.proto. */
#define MODEL_GRAPH 7
#define MODEL_OPSET 8
#define MODEL_FUNCTION 25
#define OPSET_DOMAIN 1
#define OPSET_VERSION 2
#define FUNCTION_DOMAIN 10
#define GRAPH_NODE 1
#define GRAPH_INITIALIZER 5
#define GRAPH_INPUT 11
#define GRAPH_OUTPUT 12
#define NODE_INPUT 1
#define NODE_OUTPUT 2
#define NODE_OP_TYPE 4
#define NODE_DOMAIN 7
#define TENSOR_NAME 8
#define VALUE_NAME 1
#define VALUE_TYPE 2
#define TYPE_TENSOR 1
#define TYPE_SHAPE 2
#define DIMENSION_VALUE 1

/* These bound the memory and the time. A graph whose nodes are in order takes one pass. */
#define MOST_VALUES (1 << 18)
#define MOST_PASSES 64

typedef struct Value
{
	/* Empty in an unused slot. */
	Bytes name;
	Facts facts;
} Value;

typedef struct Proof
{
	Context *cx;
	u64 opset;
	/* A hash table that is at most half full. */
	Value *values;
	size_t capacity;
	/* Room for any node's inputs. */
	const Facts **inputs;
	i32 named_lengths;
	size_t steps;
	bool has_progressed;
	bool has_waiting_node;
} Proof;

/* The slot that has this name, or else the one for it. */
static Value *
slot_of(const Proof *proof, Bytes name)
{
	u64 hash = 0;

	for (size_t i = 0; i < name.size; i++)
		hash = (hash + name.data[i]) * 0x9e3779b97f4a7c15;
	for (size_t i = (hash >> 32) % proof->capacity;; i = (i + 1) % proof->capacity)
	{
		Value *value = &proof->values[i];

		if (value->name.size == 0 ||
			(value->name.size == name.size && memcmp(value->name.data, name.data, name.size) == 0))
			return value;
	}
}

/* The first definition stands. So an input that has an initializer is a constant, as in a run. */
static void
define(Proof *proof, Bytes name, Facts facts)
{
	Value *value = slot_of(proof, name);

	if (name.size == 0 || value->name.size > 0)
		return;
	facts.has_elements &=
		facts.shape.count <= 1 &&
		is_exactly(product_of(&facts.shape, 0, facts.shape.count), facts.elements.count);
	if (facts.has_elements)
	{
		facts.contents = count_per_row(&facts.elements) > 0 ? CONTENTS_MIXED : CONTENTS_APART;
		facts.is_natural = true;
		for (int i = 0; i < facts.elements.count; i++)
			facts.is_natural &= is_natural(facts.elements.at[i]);
	}
	*value = (Value){name, facts};
	proof->has_progressed = true;
}

static Facts
input_facts(Proof *proof, Bytes input)
{
	Bytes axes = child_of(child_of(child_of(input, VALUE_TYPE), TYPE_TENSOR), TYPE_SHAPE);
	Facts facts = {.contents = CONTENTS_APART};

	for (Field axis; read_field(&axes, &axis);)
	{
		i64 declared = (i64) number_of(axis.contents, DIMENSION_VALUE, UINT64_MAX);
		Length length =
			declared >= 0 ? known(declared) : (Length){proof->named_lengths++, LENGTH_NAMED, false};

		if (facts.shape.count == 0 && declared < 0)
			length = (Length){1, LENGTH_KNOWN, true};
		if (!append_length(&facts.shape, length))
			return (Facts){0};
	}
	return row_axis(&facts.shape) == 0 ? facts : (Facts){0};
}

static bool
is_in_domain(Bytes given, const char *domain)
{
	return is_text(given, domain) || (domain[0] == '\0' && is_text(given, "ai.onnx"));
}

static bool
has_word(const char *words, Bytes word)
{
	for (size_t length = 0; *words != '\0'; words += length + (words[length] == ' '))
	{
		length = strcspn(words, " ");
		if (length == word.size && memcmp(words, word.data, length) == 0)
			return true;
	}
	return false;
}

/* With no name, any rule of that domain. */
static const OperatorRule *
find_rule(Bytes domain, const Bytes *name)
{
	const OperatorRule *const tables[] = {moving_rules, computing_rules};

	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const OperatorRule *rule = tables[i]; rule->rule != NULL; rule++)
			if (is_in_domain(domain, rule->domain) &&
				(name == NULL || has_word(rule->names, *name)))
				return rule;
	return NULL;
}

static bool
apply_rule(Node *node)
{
	Bytes name = child_of(node->message, NODE_OP_TYPE);
	const OperatorRule *rule = find_rule(child_of(node->message, NODE_DOMAIN), &name);
	Contents contents = CONTENTS_APART;
	bool has_rows = false;

	TRY(rule != NULL && (input_at(node, 0) != NULL || is_text(name, "Constant")));
	for (int i = 0; i < node->input_count; i++)
	{
		const Facts *input = node->inputs[i];

		if (input == NULL)
			continue;
		TRY(input->contents != CONTENTS_UNKNOWN);
		TRY(row_axis(&input->shape) < 0 || (rule->row_inputs >> (i < 31 ? i : 31) & 1));
		has_rows |= row_axis(&input->shape) >= 0;
		if (input->contents != CONTENTS_APART)
			contents = CONTENTS_MIXED;
	}
	for (int i = 0; i < RULE_OUTPUTS; i++)
		node->outputs[i].contents = contents;
	TRY(rule->rule(node));

	/* An output that has lost the axis of rows has combined them, and one with two pairs them. */
	for (int i = 0; i < node->described; i++)
	{
		int row_axes = count_per_row(&node->outputs[i].shape);

		if (row_axes > 1 || (has_rows && row_axes == 0 && !is_text(name, "Shape")))
			node->outputs[i] = (Facts){0};
	}
	return true;
}

static void
visit_node(Proof *proof, Bytes message)
{
	Node node = {
		.message = message, .opset = proof->opset, .inputs = proof->inputs, .described = 1};
	Bytes rest = message;
	Field field;

	while (read_field(&rest, &field))
	{
		node.output_count += field.number == NODE_OUTPUT;
		if (field.number != NODE_INPUT)
			continue;

		const Value *input = field.contents.size > 0 ? slot_of(proof, field.contents) : NULL;

		if (input != NULL && input->name.size == 0)
		{
			proof->has_waiting_node = true;
			return;
		}
		proof->inputs[node.input_count++] = input != NULL ? &input->facts : NULL;
	}

	bool is_followed = apply_rule(&node);

	for (int i = 0; read_field(&message, &field);)
		if (field.number == NODE_OUTPUT)
		{
			int like = node.all_alike ? 0 : i++;

			define(proof, field.contents,
				   is_followed && like < node.described ? node.outputs[like] : (Facts){0});
		}
}

static bool
visit_all(Proof *proof, Bytes graph, u32 number)
{
	for (Field field; read_field(&graph, &field);)
	{
		TRY(context_continue_at(proof->cx, proof->steps++));
		if (field.number != number)
			continue;
		if (number == GRAPH_NODE)
			visit_node(proof, field.contents);
		else if (number == GRAPH_INITIALIZER)
			define(proof, child_of(field.contents, TENSOR_NAME), tensor_facts(field.contents));
		else
			define(proof, child_of(field.contents, VALUE_NAME), input_facts(proof, field.contents));
	}
	return true;
}

/* False if the graph is too large. */
static bool
measure(Bytes graph, size_t *values, size_t *most_inputs)
{
	for (Field field; read_field(&graph, &field);)
	{
		size_t inputs = 0;
		size_t outputs = 0;

		for (Field part; field.number == GRAPH_NODE && read_field(&field.contents, &part);)
		{
			inputs += part.number == NODE_INPUT;
			outputs += part.number == NODE_OUTPUT;
			TRY(inputs + outputs <= MOST_VALUES);
		}
		*values += outputs > 0 ? outputs : 1;
		*most_inputs = inputs > *most_inputs ? inputs : *most_inputs;
		TRY(*values <= MOST_VALUES);
	}
	return true;
}

/* False if the model has no single graph, or a function of its own could pass for an operator. */
static bool
read_model(Bytes file, Bytes *graph, u64 *opset)
{
	int graphs = 0;

	for (Field field; read_field(&file, &field);)
		if (field.number == MODEL_GRAPH)
		{
			*graph = field.contents;
			graphs++;
		}
		else if (field.number == MODEL_FUNCTION)
			TRY(find_rule(child_of(field.contents, FUNCTION_DOMAIN), NULL) == NULL);
		else if (field.number == MODEL_OPSET &&
				 is_in_domain(child_of(field.contents, OPSET_DOMAIN), ""))
		{
			u64 version = number_of(field.contents, OPSET_VERSION, 0);

			/* Of several, the oldest: its rules are the stricter ones. */
			*opset = version < *opset ? version : *opset;
		}
	return graphs == 1;
}

static bool
outputs_are_apart(const Proof *proof, Bytes graph)
{
	for (Field field; read_field(&graph, &field);)
		if (field.number == GRAPH_OUTPUT)
		{
			const Facts *output = &slot_of(proof, child_of(field.contents, VALUE_NAME))->facts;

			TRY(output->contents == CONTENTS_APART && row_axis(&output->shape) <= 0);
		}
	return true;
}

bool
separation_prove(Context *cx, Bytes file, bool *keeps_rows_apart)
{
	Proof proof = {.cx = cx, .opset = UINT64_MAX};
	Bytes graph = {0};
	size_t values = 1;
	size_t most_inputs = 1;
	int mark = cx->held_count;

	*keeps_rows_apart = false;
	if (!read_model(file, &graph, &proof.opset) || !measure(graph, &values, &most_inputs))
		return true;
	proof.capacity = 2 * values;
	TRY(ALLOCATE(cx, proof.values, proof.capacity));
	proof.inputs = context_allocate(cx, sizeof(const Facts *) * most_inputs);
	TRY(proof.inputs != NULL);
	TRY(context_clear(cx, proof.values, sizeof(Value) * proof.capacity));
	TRY(visit_all(&proof, graph, GRAPH_INITIALIZER) && visit_all(&proof, graph, GRAPH_INPUT));
	for (int pass = 0; pass < MOST_PASSES; pass++)
	{
		proof.has_progressed = proof.has_waiting_node = false;
		TRY(visit_all(&proof, graph, GRAPH_NODE));
		if (!proof.has_progressed || !proof.has_waiting_node)
			break;
	}
	*keeps_rows_apart = outputs_are_apart(&proof, graph);
	context_release(cx, mark);
	return true;
}
