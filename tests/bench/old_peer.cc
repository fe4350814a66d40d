/* old_peer.cc: the optimiser of the system's SPIRV-Tools 2023.1, which has no C interface.
 *
 * It is built as a shared object that hides that library's names, so that one process can call both
 * it and the newer peer.
 */
#include <spirv-tools/optimizer.hpp>

/* Runs one flag without validation, and drops the result. Returns whether there was one. */
extern "C" bool old_peer_optimize(const char *flag, const uint32_t *words, size_t word_count)
{
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    spvtools::OptimizerOptions options;
    std::vector<uint32_t> result;

    optimizer.SetMessageConsumer([](auto...) {});
    options.set_run_validator(false);
    return optimizer.RegisterPassFromFlag(flag) &&
           optimizer.Run(words, word_count, &result, options);
}
