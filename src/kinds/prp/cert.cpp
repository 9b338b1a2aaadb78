// The certification of a proof: squarings of a start value that AutoPrimeNet has put in M<p>.cert.
#include <fmt/core.h>

#include "base/files.hpp"
#include "base/owned_file.hpp"
#include "kinds/prp/loop.hpp"
#include "run/task.hpp"

namespace lehmer {
namespace {

class CertTask final : public Task {
 public:
  explicit CertTask(const TestSpec& spec) : spec_(spec) {}

  [[nodiscard]] TestState start(std::uint32_t shift) const override {
    return TestState::cert_start(start_value(), spec_.squarings, shift);
  }

  // A checkpoint holds the start value too, so a test that has begun can do without the file.
  [[nodiscard]] bool owns(const TestState& state) const override {
    return state.spec() == spec_ &&
           (!exists(file_) || state.gerbicz.value().start == start_value());
  }

  TestOutcome run(TestState state, const TestSettings& settings, TestHost& host) override {
    PointKeeper none;
    return run_prp(std::move(state), settings, host, none);
  }

  // AutoPrimeNet would take it for the start of the next Cert of this exponent.
  void after_result(const TestState& finished) override {
    const Residue& start = finished.gerbicz.value().start;
    const std::size_t size = Residue::byte_count(spec_.exponent);
    OwnedFile(file_, size + 1, [&](std::string_view bytes) {
      return bytes.size() == size && Residue::from_bytes(spec_.exponent, bytes) == start;
    }).remove();
  }

 private:
  [[nodiscard]] Residue start_value() const {
    const std::size_t size = Residue::byte_count(spec_.exponent);
    std::string bytes;
    try {
      bytes = read_file(file_, size + 1);
    } catch (const FileError& cause) {
      throw FileError(fmt::format("{}. AutoPrimeNet downloads this start value", cause.what()));
    }
    if (bytes.size() != size) {
      throw FileError(fmt::format("{} is not {} bytes long", file_.string(), size));
    }
    Residue value = Residue::from_bytes(spec_.exponent, bytes);
    if (value.is_zero()) throw FileError(file_.string() + " holds 0, which is no start value");
    return value;
  }

  TestSpec spec_;
  std::filesystem::path file_ = fmt::format("M{}.cert", spec_.exponent);
};

}  // namespace

std::unique_ptr<Task> make_cert_task(const TestSpec& spec) {
  return std::make_unique<CertTask>(spec);
}

}  // namespace lehmer
