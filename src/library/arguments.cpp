#include "library/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "base/user_text.hpp"

namespace lehmer::library {
namespace {

std::string_view choice_in(const char* text) { return text != nullptr ? text : "auto"; }

int gpu_index_in(std::string_view device) {
  constexpr std::string_view prefix = "gpu:";
  if (device == "gpu") return 0;
  if (device.starts_with(prefix) && is_digits(device.substr(prefix.size()))) {
    if (const auto index = parse_number<int>(device.substr(prefix.size()))) return *index;
  }
  throw UsageError(
      fmt::format("the device must be auto, cpu, gpu or gpu:N, not {}", in_quotes(device)));
}

EngineKind engine_in(std::string_view name) {
  if (const auto kind = engine_named(name)) return *kind;
  std::string names = "auto";
  for (const EngineKind kind : gpu_engine_kinds) names += fmt::format(", {}", engine_name(kind));
  throw UsageError(fmt::format("the engine must be {} or {}, not {}", names,
                               engine_name(EngineKind::gmp), in_quotes(name)));
}

}  // namespace

Exponent exponent_from(std::int64_t number) { return parse_exponent(std::to_string(number)); }

std::uint64_t count_from(std::int64_t number, std::string_view name, std::uint64_t most) {
  if (number < 0) throw UsageError(fmt::format("{} cannot be negative, but is {}", name, number));
  const auto count = static_cast<std::uint64_t>(number);
  if (count > most)
    throw UsageError(fmt::format("{} can be {} at most, not {}", name, most, count));
  return count;
}

mpz_class integer_from(const void* bytes, std::size_t size) {
  constexpr std::size_t most_bytes = std::size_t{1} << 31;  // well below where GMP aborts
  if (size > most_bytes) throw UsageError(fmt::format("an integer of {} bytes is too long", size));
  mpz_class value;
  if (size == 0) return value;
  mpz_import(value.get_mpz_t(), size, -1, 1, 0, 0,
             &required(static_cast<const char*>(bytes), "the integer"));
  return value;
}

lehmer_options options_from(const lehmer_options* given) {
  if (given == nullptr) return LEHMER_OPTIONS_INIT;
  if (given->size != sizeof(lehmer_options)) {
    throw UsageError(
        "the options have the wrong size: start from LEHMER_OPTIONS_INIT, and use a liblehmer that "
        "is no older than lehmer.h");
  }
  return *given;
}

EngineRequest request_from(const lehmer_options& options) {
  const auto device = choice_in(options.device);
  const auto engine = choice_in(options.engine);
  EngineRequest request;
  request.seconds_after_stop = std::numeric_limits<double>::infinity();  // no thread may stay
  if (engine != "auto") request.kind = engine_in(engine);
  if (device == "auto") return request;

  if (device != "cpu") request.device = gpu_index_in(device);
  if (request.kind && (request.kind == EngineKind::gmp) != (device == "cpu")) {
    throw UsageError(fmt::format("the {} engine does not run on the device {}", engine, device));
  }
  if (device == "cpu") request.kind = EngineKind::gmp;
  return request;
}

std::optional<fs::path> folder_from(const lehmer_options& options) {
  if (options.folder == nullptr) return std::nullopt;
  const fs::path folder = path_from(options.folder);
  if (!is_directory(folder)) throw FileError("there is no folder " + in_quotes(options.folder));
  return canonical(folder);
}

}  // namespace lehmer::library
