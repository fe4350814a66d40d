# From ../glsl to optimised modules in the build folder's shaders/, with Meson.
project('example')
glslang = find_program('glslangValidator')
spvmill = find_program('spvmill')

modules = []
foreach name : ['blur.frag', 'screen.vert']
  modules += custom_target(name,
    input: '../glsl' / name,
    output: name + '.spv',
    command: [glslang, '--quiet', '-V', '@INPUT@', '-o', '@OUTPUT@'])
endforeach

custom_target('shaders',
  input: modules,
  output: 'shaders.stamp',
  depfile: 'shaders.d',
  command: [spvmill, 'run', '-q', '-O', '@INPUT@', '-o', '@OUTDIR@/shaders', '--prune',
            '--stamp', '@OUTPUT@', '--depfile', '@DEPFILE@'],
  build_by_default: true)
