# From ../glsl to optimised modules in build/shaders, with GNU make.
SOURCES := $(wildcard ../glsl/*)
MODULES := $(SOURCES:../glsl/%=build/raw/%.spv)
STALE := $(filter-out $(MODULES),$(wildcard build/raw/*.spv))

# "+" shares make's jobs with spvmill. The folder glsl changes when a shader is deleted.
build/shaders.stamp: $(MODULES) ../glsl
	$(if $(STALE),rm $(STALE))
	+spvmill run -O build/raw -o build/shaders --prune --stamp $@ --depfile build/shaders.d

build/raw/%.spv: ../glsl/%
	@mkdir -p $(@D)
	glslangValidator --quiet -V $< -o $@

-include build/shaders.d
