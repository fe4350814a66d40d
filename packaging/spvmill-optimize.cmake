# spvmill_optimize(TARGET [DESTINATION folder] [PATHS path...] [FLAGS flag...])
#
# Optimises the target's .spv and .spirv sources, and the files and folders in PATHS, whenever the
# target is built. doc/build-systems.md has the rest.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

function(spvmill_optimize target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESTINATION" "PATHS;FLAGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "spvmill_optimize: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  get_target_property(home ${target} SOURCE_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "spvmill_optimize: call it where ${target} is defined, in ${home}")
  endif()
  if(NOT DEFINED arg_DESTINATION)
    set(arg_DESTINATION "${target}-shaders")
  endif()
  cmake_path(ABSOLUTE_PATH arg_DESTINATION BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)

  get_property(sources TARGET ${target} PROPERTY SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.([Ss][Pp][Vv]|[Ss][Pp][Ii][Rr][Vv])$")
  set(inputs "")
  set(files "")
  set(outputs "")
  foreach(path IN LISTS sources arg_PATHS)
    # As CMake has it, a relative path is in the source folder if it exists there.
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${path}")
      cmake_path(ABSOLUTE_PATH path)
    endif()
    cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    list(APPEND inputs "${path}")
    if(NOT IS_DIRECTORY "${path}")
      cmake_path(GET path FILENAME name)
      list(APPEND files "${path}")
      list(APPEND outputs "${arg_DESTINATION}/${name}")
    endif()
  endforeach()
  if(inputs STREQUAL "")
    message(FATAL_ERROR "spvmill_optimize: ${target} has no .spv source, and there are no PATHS")
  endif()

  # A manifest, since a command line is too short for thousands of files. Its folder holds no input,
  # so each is placed as if it were named on the command line.
  string(MD5 call "${target} ${arg_DESTINATION}")
  set(state "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/spvmill-${call}")
  list(JOIN inputs "\n" lines)
  file(GENERATE OUTPUT "${state}/inputs.txt" CONTENT "${lines}\n")

  add_custom_command(
    OUTPUT "${state}/stamp"
    BYPRODUCTS ${outputs}
    COMMAND spvmill::program run -q ${arg_FLAGS} --manifest "${state}/inputs.txt"
            -o "${arg_DESTINATION}" --prune --stamp "${state}/stamp" --depfile "${state}/deps.d"
    DEPENDS spvmill::program "${state}/inputs.txt" ${files}
    DEPFILE "${state}/deps.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Optimising the shaders of ${target}"
    VERBATIM)
  target_sources(${target} PRIVATE "${state}/stamp")
endfunction()

cmake_policy(POP)
