/* operations.h: rules about images, atomics, groups, rays and extended instructions. */
/* clang-format off */
