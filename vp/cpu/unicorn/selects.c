/* Unicorn jumps over an Arm instruction whose condition fails. Compilers use conditions where a
 * branch could not be predicted, so the host mispredicts those jumps. The simplest instructions are
 * therefore always computed here, and the condition only selects the result. */
#include "private.h"

#include "tcg/tcg-op-gvec.h"
#include "tcg/tcg-op.h"
#include "translate.h"

enum Opcode { AND, EOR, SUB, RSB, ADD, ORR = 12, MOV, BIC, MVN };
enum { ALWAYS = 14, PC = 15 };

static bool is_simple(uint32_t word) {
    const unsigned opcode = extract32(word, 21, 4), first = extract32(word, 16, 4);
    const bool immediate = extract32(word, 25, 1);
    const bool plain_shift = !extract32(word, 4, 1) && extract32(word, 0, 4) != PC &&
                             (extract32(word, 7, 5) != 0 || extract32(word, 5, 2) == 0);
    return word >> 28 < ALWAYS && extract32(word, 26, 2) == 0 && !extract32(word, 20, 1) &&
           (opcode <= ADD || opcode >= ORR) && extract32(word, 12, 4) != PC &&
           (opcode == MOV || opcode == MVN ? first == 0 : first != PC) &&
           (immediate || plain_shift);
}

static void emit_operand(TCGContext* tcg, TCGv_i32 operand, uint32_t word) {
    TCGv_i32 source = tcg->cpu_R[extract32(word, 0, 4)];
    const int amount = (int)extract32(word, 7, 5);
    const unsigned shift = extract32(word, 5, 2);
    if (extract32(word, 25, 1)) {
        const unsigned rotation = 2 * extract32(word, 8, 4);
        tcg_gen_movi_i32(tcg, operand, (int32_t)ror32(extract32(word, 0, 8), rotation));
    } else if (shift == 0) {
        tcg_gen_shli_i32(tcg, operand, source, amount);
    } else if (shift == 1) {
        tcg_gen_shri_i32(tcg, operand, source, amount);
    } else if (shift == 2) {
        tcg_gen_sari_i32(tcg, operand, source, amount);
    } else {
        tcg_gen_rotri_i32(tcg, operand, source, amount);
    }
}

static void emit_operation(TCGContext* tcg, TCGv_i32 value, uint32_t word) {
    TCGv_i32 first = tcg->cpu_R[extract32(word, 16, 4)];
    switch (extract32(word, 21, 4)) {
    case AND:
        return tcg_gen_and_i32(tcg, value, first, value);
    case EOR:
        return tcg_gen_xor_i32(tcg, value, first, value);
    case SUB:
        return tcg_gen_sub_i32(tcg, value, first, value);
    case RSB:
        return tcg_gen_sub_i32(tcg, value, value, first);
    case ADD:
        return tcg_gen_add_i32(tcg, value, first, value);
    case ORR:
        return tcg_gen_or_i32(tcg, value, first, value);
    case BIC:
        return tcg_gen_andc_i32(tcg, value, first, value);
    case MVN:
        return tcg_gen_not_i32(tcg, value, value);
    default:
        return;
    }
}

bool emit_as_select(TCGContext* tcg, uint32_t word) {
    if (!is_simple(word)) {
        return false;
    }
    TCGv_i32 result = tcg->cpu_R[extract32(word, 12, 4)];
    TCGv_i32 value = tcg_temp_new_i32(tcg);
    TCGv_i32 zero = tcg_const_i32(tcg, 0);
    DisasCompare condition;
    emit_operand(tcg, value, word);
    emit_operation(tcg, value, word);
    arm_test_cc(tcg, &condition, (int)(word >> 28));
    tcg_gen_movcond_i32(tcg, condition.cond, result, condition.value, zero, value, result);
    arm_free_cc(tcg, &condition);
    tcg_temp_free_i32(tcg, zero);
    tcg_temp_free_i32(tcg, value);
    return true;
}
