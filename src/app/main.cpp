#include <gmp.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <thread>

#include "app/commands.hpp"
#include "base/errors.hpp"
#include "base/side_thread.hpp"
#include "base/stopwatch.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

// docs/usage.md lists these for users. A number never changes its meaning.
enum class ExitCode {
  ok = 0,
  file = 1,
  usage = 2,
  no_device = 3,
  arithmetic = 4,
  checkpoint = 5,
  device_failure = 6,
  internal = 7,
  restart = 8,
  invalid_proof = 9,
};

// For failures that cannot be thrown. To the files such an end is like a kill, which they survive.
class LastWords {
 public:
  explicit LastWords(Console& to) {
    console = &to;
    // GMP would abort, and no exception may pass through it.
    mp_set_memory_functions(
        [](std::size_t size) { return or_end(std::malloc(size)); },
        [](void* old, std::size_t, std::size_t size) { return or_end(std::realloc(old, size)); },
        nullptr);
    std::set_terminate([] { end(cause_in(std::current_exception())); });
  }
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords() { console = nullptr; }

 private:
  static void* or_end(void* memory) {
    if (memory == nullptr) end(out_of_memory);
    return memory;
  }

  static const char* cause_in(const std::exception_ptr& failure) {
    try {
      if (failure) std::rethrow_exception(failure);
    } catch (const std::exception& error) {
      return cause_of(error);
    }
    return "a fault in lehmer";
  }

  [[noreturn]] static void end(const char* cause) {
    if (Console* const first = console.exchange(nullptr)) {
      first->error(cause);
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));  // another thread is saying it
    }
    std::_Exit(static_cast<int>(ExitCode::internal));
  }

  static inline std::atomic<Console*> console = nullptr;
};

void run_command(const PrintCommand& command, const EngineRequest& /*request*/, Console& console) {
  console.paragraph(command.text);
}

ExitCode run(const std::vector<std::string>& arguments, Console& console) {
  const auto fail = [&](const std::exception& error, ExitCode code) {
    console.error(cause_of(error));
    return code;
  };
  try {
    discount_suspensions();
    const Options options = parse_options(arguments, warn_on(console));
    if (options.print_info) print_info(options.engine, console);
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
  } catch (const fs::filesystem_error& error) {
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
  } catch (const std::exception& error) {
    return fail(error, ExitCode::internal);
  }
}

}  // namespace
}  // namespace lehmer

int main(int argc, char** argv) try {
  using lehmer::Console;
  lehmer::platform::open_standard_streams();
  const std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  // Ahead of the parser, so that a script gets the parser's errors as JSON too.
  const bool json = std::find(arguments.begin(), arguments.end(), "--json") != arguments.end();
  Console console(json ? Console::Format::json : Console::Format::text);
  const lehmer::LastWords last_words(console);
  const auto code = static_cast<int>(lehmer::run(arguments, console));
  if (lehmer::SideThread::any_left_behind()) std::_Exit(code);
  return code;
} catch (const std::exception& error) {  // the console itself has threads
  static_cast<void>(std::fprintf(stderr, "lehmer: error: %s\n", lehmer::cause_of(error)));
  return static_cast<int>(lehmer::ExitCode::internal);
}
