/* point.h: parts of a vertex shader, in assembly, that puts a point in the middle of the picture.
 * Its entry point lists %position and %size, and its function has the type %type. */
#ifndef SPVMILL_TESTS_DEVICE_POINT_H
#define SPVMILL_TESTS_DEVICE_POINT_H

#define POINT_DECLARATIONS                                         \
    "OpDecorate %position BuiltIn Position\n"                      \
    "OpDecorate %size BuiltIn PointSize\n"                         \
    "%void = OpTypeVoid\n"                                         \
    "%type = OpTypeFunction %void\n"                               \
    "%float = OpTypeFloat 32\n"                                    \
    "%vec4 = OpTypeVector %float 4\n"                              \
    "%float_out = OpTypePointer Output %float\n"                   \
    "%vec4_out = OpTypePointer Output %vec4\n"                     \
    "%zero = OpConstant %float 0\n"                                \
    "%one = OpConstant %float 1\n"                                 \
    "%middle = OpConstantComposite %vec4 %zero %zero %zero %one\n" \
    "%position = OpVariable %vec4_out Output\n"                    \
    "%size = OpVariable %float_out Output\n"

#define POINT_STORES "OpStore %position %middle OpStore %size %one\n"

#endif
