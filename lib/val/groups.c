/* groups.c: what the signatures of group, non-uniform and pipe instructions leave open. */
#include "val/operations.h"

static bool is_partitioned(uint32_t operation)
{
    return operation >= SpvGroupOperationPartitionedReduceNV &&
           operation <= SpvGroupOperationPartitionedExclusiveScanNV;
}

void val_check_group_arithmetic(struct val *v, uint32_t inst)
{
    uint32_t operation = val_word(v, inst, 4);

    if (val_word_count(v, inst) > 6 && is_partitioned(operation))
        val_expect(v, inst, 6, TYPE_INTVEC, 0, 4);
    else if (val_word_count(v, inst) > 6)
        val_check_cluster_size(v, inst);
    else if (is_partitioned(operation) || operation == SpvGroupOperationClusteredReduce)
        val_error(v, VAL_GROUP_CLUSTER, inst, "the operation %s needs a %s after the value",
                  grammar_enumerant_name(KIND_GroupOperation, operation),
                  is_partitioned(operation) ? "ballot" : "ClusterSize");
}

void val_check_cluster_size(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_operand_type(v, inst, 6);
    uint64_t size;

    if (val_word_count(v, inst) <= 6)
        return;
    if (!(type->is & TYPE_INT) || type->is_signed)
        val_operand_error(v, VAL_OPERAND_TYPE, inst, 6,
                          "has type %s, but needs an unsigned integer scalar",
                          val_name(v, type->id));
    else if (val_expect_constant(v, inst, 6) &&
             val_opcode(v, inst) == SpvOpGroupNonUniformRotateKHR &&
             val_constant(v, val_word(v, inst, 6), &size) && !is_power_of_two(size))
        val_operand_error(v, VAL_GROUP_CLUSTER, inst, 6, "must be a power of two");
}

void val_check_broadcast(struct val *v, uint32_t inst)
{
    if (v->minor < 5 && !val_is_constant(v, val_word(v, inst, 5)))
        val_operand_error(v, VAL_GROUP_BROADCAST, inst, 5, "must be a constant before SPIR-V 1.5");
}

void val_check_ballot_count(struct val *v, uint32_t inst)
{
    uint32_t operation = val_word(v, inst, 4);

    if (v->vulkan && operation > SpvGroupOperationExclusiveScan)
        val_operand_error(v, VAL_GROUP_BALLOT_COUNT, inst, 4,
                          "is %s, but must be Reduce or a scan under Vulkan",
                          grammar_enumerant_name(KIND_GroupOperation, operation));
}

void val_check_async_copy(struct val *v, uint32_t inst)
{
    static const uint32_t either[] = {SpvStorageClassWorkgroup, SpvStorageClassCrossWorkgroup,
                                      VAL_NONE};
    const struct val_type *to = val_operand_type(v, inst, 4);
    const struct val_type *from = val_operand_type(v, inst, 5);

    if (!val_expect_storages(v, VAL_POINTER_STORAGE, inst, 4, either) ||
        !val_expect_storage(v, inst, 5, either[to->storage == SpvStorageClassWorkgroup]))
        return;
    if (to->element != from->element)
        val_operand_error(v, VAL_OPERAND_TYPE, inst, 5, "must point to %s, as Destination does",
                          val_name(v, to->element));
    else if (val_expect_size(v, inst, 6))
        val_expect_size(v, inst, 7);
}

/* The word of the first operand that is a pipe, which a signature has asked for. */
static uint32_t pipe_word(const struct val *v, uint32_t inst)
{
    uint32_t word = v->ix->insts[inst].type ? 3 : 1;

    return word + (index_kinds(v->ix, inst)[word] == KIND_IdScope);
}

static void check_pipe(struct val *v, uint32_t inst, uint32_t access)
{
    uint32_t word = pipe_word(v, inst), opcode = val_opcode(v, inst);

    if (val_word(v, val_operand_type(v, inst, word)->inst, 2) != access)
        val_operand_error(v, VAL_PIPE_ACCESS, inst, word, "must have the access qualifier %s",
                          grammar_enumerant_name(KIND_AccessQualifier, access));
    else if (opcode >= SpvOpReadPipe && opcode <= SpvOpReservedWritePipe)
        val_expect_storage(v, inst, val_word_count(v, inst) - 3, SpvStorageClassGeneric);
}

void val_check_read_pipe(struct val *v, uint32_t inst)
{
    check_pipe(v, inst, SpvAccessQualifierReadOnly);
}

void val_check_write_pipe(struct val *v, uint32_t inst)
{
    check_pipe(v, inst, SpvAccessQualifierWriteOnly);
}

void val_check_query_pipe(struct val *v, uint32_t inst)
{
    if (val_word(v, val_operand_type(v, inst, 3)->inst, 2) == SpvAccessQualifierReadWrite)
        val_operand_error(v, VAL_PIPE_ACCESS, inst, 3, "must be ReadOnly or WriteOnly");
}
