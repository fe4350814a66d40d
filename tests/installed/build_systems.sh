#!/usr/bin/env bash
# build_systems.sh: the examples in doc/examples, each with its real tool.
# shellcheck source=installed.bash
source "$(dirname "$0")/installed.bash"

# enter EXAMPLE TOOL...: goes into a copy of it, whose path has a space.
enter() {
    local tool

    for tool in glslangValidator "${@:2}"; do
        need "$tool"
    done
    mkdir -p 'my game/glsl'
    cp "$SPVMILL_SOURCE"/doc/examples/glsl/{blur.frag,screen.vert} 'my game/glsl'
    cp -r "$SPVMILL_SOURCE/doc/examples/$1" 'my game'
    chmod -R u+w 'my game'
    cd "my game/$1" || exit
}

is_current() {
    local name

    holds build/shaders blur.frag.spv screen.vert.spv
    for name in blur.frag screen.vert; do
        glslangValidator --quiet -V "../glsl/$name" -o raw.spv
        made_from "build/shaders/$name.spv" raw.spv -O
    done
}

runs() {
    sql 'SELECT count(*) FROM runs'
}

# builds COMMAND...: it makes the outputs, then does nothing, then follows an edit.
builds() {
    local untouched

    exits 0 "$@"
    is_current
    # CMake's makefiles take in a depfile at the start of the next build.
    exits 0 "$@"
    equal "$(runs)" 1
    untouched=$(stat -c '%i %y' build/shaders/screen.vert.spv)
    cp "$SPVMILL_SOURCE/doc/examples/glsl/tonemap.frag" ../glsl/blur.frag
    exits 0 "$@"
    is_current
    equal "$(stat -c '%i %y' build/shaders/screen.vert.spv)" "$untouched"
}

test_make() {
    enter make
    builds make -j2
    rm ../glsl/blur.frag
    exits 0 make
    holds build/shaders screen.vert.spv
}

test_ninja() {
    enter ninja ninja
    builds ninja
}

test_meson() {
    enter meson meson ninja
    exits 0 meson setup build
    builds meson compile -C build
}

test_cmake_with_make() {
    enter cmake cmake
    exits 0 cmake -B build -G 'Unix Makefiles'
    builds cmake --build build
}

test_cmake_with_ninja() {
    enter cmake cmake ninja
    exits 0 cmake -B build -G Ninja
    builds cmake --build build
}

test_cmake_with_a_folder_and_the_libraries() {
    need cmake
    cat >CMakeLists.txt <<EOT
cmake_minimum_required(VERSION 3.20)
project(test C)
find_package(spvmill REQUIRED)
foreach(kind shared static)
  add_executable(\${kind} "$SPVMILL_SOURCE/doc/examples/library/optimize.c")
  target_link_libraries(\${kind} spvmill::\${kind})
endforeach()
spvmill_optimize(shared PATHS in FLAGS -Os --strip-debug)
EOT
    exits 0 cmake -B build
    exits 0 cmake --build build
    made_from build/shared-shaders/sub/c.spv in/sub/c.spv -Os --strip-debug
    build/shared <in/a.spv | cmp - <(build/static <in/a.spv)
    mv in/a.spv in/sub/d.spv
    exits 0 cmake --build build
    holds build/shared-shaders b.spv sub/c.spv sub/d.spv
}

run_tests "$@"
