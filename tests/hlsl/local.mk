TESTS += %D%/legalize.sh
EXTRA_DIST += %D%/calls.frag.hlsl %D%/legalize.sh %D%/locals.frag.hlsl %D%/resources.hlsli \
	%D%/storage.comp.hlsl
