/* dis.h: ids and instructions as assembly text. All of it is safe on an index with faults. */
#ifndef SPVMILL_SPIRV_DIS_H
#define SPVMILL_SPIRV_DIS_H

#include "base/text.h"
#include "spirv/index.h"
#include "spirv/literal.h"
#include "spirv/symbols.h"

/* Friendly names, which are all made when the first is asked for. Start one as
 * {.arena = arena, .ix = ix}, and release nothing of that arena while it is in use. */
struct dis_names {
    struct arena *arena;
    const struct index *ix;
    uint32_t *dense;      /* by id, below the dense bound: 1 + a place in `taken`, or 0 */
    struct map sparse;    /* the same for the other ids */
    struct symbols taken; /* a symbol's value is 1 + the next suffix to try, once it is taken */
    bool numeric;         /* some name looks like a number */
};

/* Such as "%float", or "%12" for an id with no name. It lies in the arena of `names`. */
const char *dis_name(struct dis_names *names, uint32_t id);

/* One instruction, with no indentation or final newline. It lies in `arena`. */
const char *dis_instruction(struct dis_names *names, struct arena *arena, uint32_t inst);

/* For the disassembler's own files */

void dis_make_names(struct dis_names *names);

/* NULL for an id that goes by its number, as all do until the names are made. */
static inline const struct symbol *dis_find_name(const struct dis_names *names, uint32_t id)
{
    uint32_t place = !names->dense                 ? 0
                     : id < names->ix->dense_bound ? names->dense[id]
                                                   : map_get(&names->sparse, id);

    return place ? &names->taken.list.at[place - 1] : NULL;
}

struct dis_printer {
    struct text text;
    const struct dis_names *names;
    bool color;
    uint32_t hidden; /* how many characters of `text` take no room on the screen */
};

enum dis_color { COLOR_RED = 31, COLOR_GREEN, COLOR_YELLOW, COLOR_BLUE, COLOR_GREY = 90 };

/* Starts a colour, or ends it with 0. */
void dis_print_color(struct dis_printer *p, enum dis_color color);
void dis_print_spaces(struct dis_printer *p, uint32_t count);
void dis_print_id(struct dis_printer *p, uint32_t id);

/* The operands from word `first` on, each after a space. */
void dis_print_operands(struct dis_printer *p, uint32_t inst, uint32_t first);

/* The opcode stands in `column`, if the result's name leaves room, and then `nesting` further. */
void dis_print_instruction(struct dis_printer *p, uint32_t inst, uint32_t column, uint32_t nesting);

/* The number at word n of an OpConstant, OpSpecConstant or OpSwitch. Its kind is LITERAL_NONE if no
 * notation would give back the same words. */
struct literal_format dis_number(const struct index *ix, uint32_t inst, uint32_t n, uint64_t *bits);

struct dis_block {
    uint32_t first, end; /* instructions */
    uint32_t depth;
};

/* The blocks of a function that has some: in their own order, or in that of its control flow. */
struct dis_block *dis_arrange_blocks(struct arena *arena, const struct index *ix,
                                     const struct index_function *function, bool reorder);

#endif
