/* core.h: rules about requirements, types, constants, memory, functions and arithmetic. */
/* clang-format off */
RULE(ENV_VERSION, "env-version", "", "The target environment takes the module's version of SPIR-V.")
RULE(LIMIT_ID_BOUND, "limit-id-bound", "", "The id bound is within `--max-id-bound`.")
RULE(NEEDS_CAPABILITY, "needs-capability", "", "An instruction or enumerant has one of the capabilities that it needs.")
RULE(NEEDS_VERSION, "needs-version", "", "An instruction or enumerant has the version or extension that it needs.")
RULE(REMOVED, "removed", "", "Nothing is used that the module's version of SPIR-V has removed.")
RULE(RESULT_TYPE, "result-type", "", "The Result Type is one that the instruction can give.")
RULE(OPERAND_TYPE, "operand-type", "", "Each operand has a type that the instruction takes.")
RULE(OPERAND_CONSTANT, "operand-constant", "", "An operand that must be a constant instruction is one.")
