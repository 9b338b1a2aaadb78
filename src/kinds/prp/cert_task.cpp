// The certification of a proof: squarings of a start value that AutoPrimeNet has put in M<p>.cert.
#include <fmt/format.h>

#include "base/files.hpp"
#include "base/owned_file.hpp"
#include "compat/prpll_files.hpp"
#include "kinds/prp/gerbicz.hpp"
#include "kinds/prp/loop.hpp"
#include "run/task.hpp"

namespace lehmer {
namespace {

fs::path start_file(const fs::path& folder, Exponent exponent) {
  return (folder / fmt::format("M{}.cert", exponent)).lexically_normal();
}

class CertTask final : public Task {
 public:
  using Task::Task;

  [[nodiscard]] TestState start(std::uint32_t shift) const override {
    return cert_start(start_value(), plan.work.squarings, shift);
  }

  // A checkpoint holds the start value too, so a test that has begun can do without the file.
  [[nodiscard]] bool owns(const TestState& state) const override {
    return state.spec() == TestSpec{plan.work} &&
           (!exists(file_) || gerbicz_of(state).start == start_value());
  }

  TestOutcome run(TestState state, const TestSettings& settings, TestHost& host) override {
    PointKeeper none;
    return run_prp(std::move(state), settings, host, none);
  }

  void show_progress(const TestState& state, FftLength /*fft_length*/) const override {
    if (!plan.worker_number) return;
    write_prpll_progress(context.folder, state, gerbicz_of(state).block, *plan.worker_number, warn);
  }

  // AutoPrimeNet would take it for the start of the next Cert of this exponent.
  void after_result(const TestState& finished) override {
    const Residue& start = gerbicz_of(finished).start;
    const std::size_t size = Residue::byte_count(exponent);
    OwnedFile(file_, size + 1, [&](std::string_view bytes) {
      return bytes.size() == size && Residue::from_bytes(exponent, bytes) == start;
    }).remove();
  }

  void remove_files(Peers /*peers*/) override { remove_prpll_progress(context.folder, exponent); }

 private:
  [[nodiscard]] Residue start_value() const {
    const std::size_t size = Residue::byte_count(exponent);
    std::string bytes;
    try {
      bytes = read_file(file_, size + 1);
    } catch (const FileError& cause) {
      throw FileError(fmt::format("{}. AutoPrimeNet downloads this start value", cause.what()));
    }
    if (bytes.size() != size) {
      throw FileError(fmt::format("{} is not {} bytes long", file_.string(), size));
    }
    Residue value = Residue::from_bytes(exponent, bytes);
    if (value.is_zero()) throw FileError(file_.string() + " holds 0, which is no start value");
    return value;
  }

  fs::path file_ = start_file(context.folder, exponent);
};

}  // namespace

bool has_start_value(const fs::path& folder, const TestSpec& cert) {
  std::error_code absent;
  return file_size(start_file(folder, cert.exponent), absent) ==
             Residue::byte_count(cert.exponent) ||
         exists(CheckpointStore(folder, cert).newest_file(), absent);
}

std::unique_ptr<Task> make_cert_task(const TaskSetup& setup) {
  return std::make_unique<CertTask>(setup);
}

}  // namespace lehmer
