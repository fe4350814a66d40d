# From ../glsl to optimised modules in the build folder's shaders/, with CMake.
cmake_minimum_required(VERSION 3.20)
project(example NONE)
find_package(spvmill 0.1 REQUIRED)
find_program(GLSLANG glslangValidator REQUIRED)

foreach(name blur.frag screen.vert)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/../glsl/${name}")
  add_custom_command(OUTPUT ${name}.spv DEPENDS "${source}" VERBATIM
                     COMMAND "${GLSLANG}" --quiet -V "${source}" -o ${name}.spv)
  list(APPEND modules ${name}.spv)
endforeach()
add_custom_target(game ALL SOURCES ${modules})

spvmill_optimize(game DESTINATION shaders)
