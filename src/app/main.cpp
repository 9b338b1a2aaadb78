#include <gmp.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <thread>

#include "app/card_processes.hpp"
#include "app/commands.hpp"
#include "app/exit_code.hpp"
#include "base/errors.hpp"
#include "base/side_thread.hpp"
#include "base/stopwatch.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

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
      first->settle_listeners();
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
  // The parent of a card's process has said all that the options lead to, and runs the hooks.
  const bool is_for_card = console.format() == Console::Format::relay;
  std::optional<Hooks> hooks;  // they hear of a failure too
  try {
    discount_suspensions();
    if (is_for_card) {
      const CardOrder order = CardOrder::receive();
      const auto options = parse_options(
          arguments, [](const std::string& /*text*/) {}, &order.ini);
      run_for_card(order, std::get<QueueCommand>(options.command), options.engine, console);
      return ExitCode::ok;
    }
    const Options options = parse_options(arguments, warn_on(console));
    if (!(options.hooks.on_result + options.hooks.on_error).empty())
      hooks.emplace(options.hooks, console);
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
    const char* advice = is_for_card ? "" : ". Start lehmer again to resume";
    return fail(Error(std::string(error.what()) + advice), ExitCode::restart);
  } catch (const ProcessFailure& error) {
    return fail(error, error.code);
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
  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  // Ahead of the parser, so that a script gets the parser's errors as JSON too.
  const bool json = std::find(arguments.begin(), arguments.end(), "--json") != arguments.end();
  auto format = json ? Console::Format::json : Console::Format::text;
  if (!arguments.empty() && arguments.back() == lehmer::card_process_flag) {
    arguments.pop_back();
    format = Console::Format::relay;
  }
  Console console(format);
  const lehmer::LastWords last_words(console);
  const auto code = static_cast<int>(lehmer::run(arguments, console));
  if (lehmer::SideThread::any_left_behind()) std::_Exit(code);
  return code;
} catch (const std::exception& error) {  // the console itself has threads
  static_cast<void>(std::fprintf(stderr, "lehmer: error: %s\n", lehmer::cause_of(error)));
  return static_cast<int>(lehmer::ExitCode::internal);
}
