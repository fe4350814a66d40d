#!/usr/bin/env bash
# sample.sh: our verdicts equal SPIRV-Tools' on a sample of the corpus, and of its mutants.
set -e
./compare-verdicts -e 12 -b 20000 spv1.6 vulkan1.0 vulkan1.3
./compare-verdicts -e 12 -b 6000 -m 2000 -p 99.5
