/* interface.h: rules about decorations, entry points, interfaces, built-ins and environments. */
/* clang-format off */
