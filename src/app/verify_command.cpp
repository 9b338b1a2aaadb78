// --verify: checks anyone's proof, and says what it proves.
#include <fmt/format.h>

#include "app/commands.hpp"
#include "base/text.hpp"
#include "kinds/prp/verify.hpp"

namespace lehmer {

void run_command(const VerifyCommand& command, const EngineRequest& request, Console& console) {
  const auto file = command.file.string();
  const auto [result, power] = verify_proof_file(command.file, command.factors, request,
                                                 program_context(console), never_stop);
  Event event{"verified",
              fmt::format("{} is valid: {}", file, verdict_text(result)),
              {{"file", file},
               {"exponent", result.spec.exponent},
               {"power", power},
               {"status", std::string(result.status)},
               {"res64", res64_text(result.res64)}}};
  if (!result.factors.empty())
    event.fields.emplace_back("known-factors", factor_list(result.factors));
  console.report(event);
}

}  // namespace lehmer
