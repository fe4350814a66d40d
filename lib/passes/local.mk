libspvmill_a_SOURCES += \
	%D%/branches.c \
	%D%/ccp.c \
	%D%/common_code.c %D%/common_code.h \
	%D%/duplicates.c \
	%D%/flatten.c \
	%D%/folding.c \
	%D%/inline.c %D%/inline.h %D%/inline_calls.c \
	%D%/instrument/accesses.h \
	%D%/instrument/addresses.c \
	%D%/instrument/build.c %D%/instrument/build.h \
	%D%/instrument/descriptors.c \
	%D%/instrument/guard.c %D%/instrument/guard.h \
	%D%/instrument/instrument.h \
	%D%/instrument/layout.c %D%/instrument/layout.h \
	%D%/instrument/places.c %D%/instrument/places.h \
	%D%/instrument/printf.c \
	%D%/instrument/records.c \
	%D%/instrument/stages.c \
	%D%/interlock.c \
	%D%/interpolate.c \
	%D%/known.c %D%/known.h \
	%D%/legalize.c %D%/legalize.h \
	%D%/loops/family.h \
	%D%/loops/form.c \
	%D%/loops/frame.c %D%/loops/frame.h \
	%D%/loops/fuse.c \
	%D%/loops/groups.c %D%/loops/groups.h \
	%D%/loops/hoist.c \
	%D%/loops/peel.c \
	%D%/loops/rounds.c %D%/loops/rounds.h \
	%D%/loops/split.c \
	%D%/loops/unroll.c \
	%D%/loops/unswitch.c \
	%D%/manager.c \
	%D%/memory/accesses.c %D%/memory/accesses.h \
	%D%/memory/copies.c \
	%D%/memory/forward.c %D%/memory/forward.h \
	%D%/memory/gather_stores.c \
	%D%/memory/interfaces.c \
	%D%/memory/members.c \
	%D%/memory/narrow.c \
	%D%/memory/tables.c \
	%D%/memory/variables.c %D%/memory/variables.h \
	%D%/merge_return.c %D%/merge_return.h \
	%D%/passes.def %D%/passes.h %D%/pipeline.h %D%/variants.h \
	%D%/mixtures.c \
	%D%/private_to_local.c \
	%D%/promote.c \
	%D%/prune.c %D%/prune.h \
	%D%/recipes.c \
	%D%/resource_copies.c \
	%D%/scopes.c \
	%D%/shortcuts.c %D%/shortcuts.h \
	%D%/simplify.c \
	%D%/sink.c \
	%D%/size/cost.c %D%/size/cost.h \
	%D%/size/merge_functions.c \
	%D%/size/shorten.c \
	%D%/size/signature.c %D%/size/signature.h %D%/size/signature_rewrite.c \
	%D%/specialize.c \
	%D%/split.c \
	%D%/stages/components.c \
	%D%/stages/dead_outputs.c \
	%D%/stages/live_inputs.c %D%/stages/live_inputs.h \
	%D%/stages/readers.c %D%/stages/readers.h \
	%D%/stages/scalars.c \
	%D%/stages/varyings.c %D%/stages/varyings.h \
	%D%/storage_class.c \
	%D%/strength.c \
	%D%/strip.c %D%/strip.h \
	%D%/sweep.c \
	%D%/tidy.c %D%/tidy.h \
	%D%/transform/amd.c \
	%D%/transform/annotations.c \
	%D%/transform/bindings.c \
	%D%/transform/canonical_ids.c %D%/transform/canonical_ids.h \
	%D%/transform/capabilities.c \
	%D%/transform/descriptor_arrays.c \
	%D%/transform/descriptor_parts.c \
	%D%/transform/descriptor_switch.c \
	%D%/transform/join_samplers.c \
	%D%/transform/memory_model.c \
	%D%/transform/module.c %D%/transform/module.h \
	%D%/transform/nonsemantic.c \
	%D%/transform/packing.c %D%/transform/packing.h \
	%D%/transform/precision.c \
	%D%/transform/repairs.c \
	%D%/transform/robust.c \
	%D%/transform/split_samplers.c \
	%D%/transform/untyped.c \
	%D%/transform/untyped_layout.c \
	%D%/transform/untyped_layout.h \
	%D%/transform/volatile.c \
	%D%/word_edits.c %D%/word_edits.h \
	%D%/wrap_kill.c
