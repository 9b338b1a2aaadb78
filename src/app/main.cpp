#include <algorithm>
#include <cstdlib>
#include <new>

#include "app/commands.hpp"
#include "app/exit_code.hpp"
#include "base/errors.hpp"
#include "engine/supervised_engine.hpp"

namespace lehmer {
namespace {

void run_command(const PrintCommand& command, const EngineRequest& /*request*/, Console& console) {
  console.notice(command.text);
}

ExitCode run(const std::vector<std::string>& arguments, Console& console) {
  const auto fail = [&](const std::exception& error, ExitCode code) {
    console.error(error.what());
    return code;
  };
  try {
    const Options options = parse_options(arguments, warn_on(console));
    if (options.print_info) print_info(console);
    if (!options.notice.empty()) console.notice(options.notice);
    std::visit([&](const auto& command) { run_command(command, options.engine, console); },
               options.command);
    return ExitCode::ok;
  } catch (const Interrupted& cause) {
    console.notice(cause.what());
    return ExitCode::ok;
  } catch (const UsageError& error) {
    return fail(error, ExitCode::usage);
  } catch (const FileError& error) {
    return fail(error, ExitCode::file);
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(error, ExitCode::file);
  } catch (const DeviceUnavailable& error) {
    return fail(error, ExitCode::no_device);
  } catch (const ArithmeticError& error) {
    return fail(error, ExitCode::arithmetic);
  } catch (const CheckpointError& error) {
    return fail(error, ExitCode::checkpoint);
  } catch (const InvalidProof& error) {
    return fail(error, ExitCode::invalid_proof);
  } catch (const DeviceLost& error) {
    return fail(Error(std::string(error.what()) + ". Start lehmer again to resume"),
                ExitCode::restart);
  } catch (const DeviceError& error) {
    return fail(error, ExitCode::device_failure);
  } catch (const std::bad_alloc&) {
    return fail(Error("out of host memory"), ExitCode::internal);
  } catch (const std::exception& error) {
    return fail(error, ExitCode::internal);
  }
}

}  // namespace
}  // namespace lehmer

int main(int argc, char** argv) {
  using lehmer::Console;
  const std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  // Ahead of the parser, so that a script gets the parser's errors as JSON too.
  const bool json = std::find(arguments.begin(), arguments.end(), "--json") != arguments.end();
  Console console(json ? Console::Format::json : Console::Format::text);
  const auto code = static_cast<int>(lehmer::run(arguments, console));
  if (lehmer::has_hung_engines()) std::_Exit(code);
  return code;
}
