// The functions of lehmer.h that run a test, verify a proof or list the devices.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/side_thread.hpp"
#include "kinds/kinds.hpp"
#include "kinds/ll/kind.hpp"
#include "kinds/pm1/kind.hpp"
#include "kinds/prp/kind.hpp"
#include "kinds/prp/verify.hpp"
#include "library/arguments.hpp"
#include "library/runs.hpp"
#include "library/status.hpp"

namespace lehmer::library {
namespace {

// With the text that its pointers lead to.
class OwnedResult : public lehmer_result {
 public:
  OwnedResult(const Result& result, std::string proof) : lehmer_result{}, proof_(std::move(proof)) {
    exponent = result.spec.exponent;
    if (result.spec.kind == &pm1_kind) {
      numbers_ = result.findings.value("factors", numbers_);
      b1 = result.findings.at("b1").get<Bound>();
      b2 = result.findings.value("b2", b1);
    } else {
      is_prime = result.is_prime() ? 1 : 0;
      res64 = result.res64;
      for (const mpz_class& factor : result.factors) numbers_.push_back(factor.get_str());
    }
    for (const std::string& number : numbers_) pointers_.push_back(number.c_str());
    factors = pointers_.data();
    factor_count = pointers_.size();
    if (!proof_.empty()) proof_file = proof_.c_str();
  }
  OwnedResult(const OwnedResult&) = delete;
  OwnedResult& operator=(const OwnedResult&) = delete;
  ~OwnedResult() = default;

 private:
  std::string proof_;
  std::vector<std::string> numbers_;
  std::vector<const char*> pointers_;
};

lehmer_result* result_of_test(const Assignment& work, const lehmer_options* given,
                              std::optional<ProofPower> proof_power = {}) {
  const lehmer_options options = options_from(given);
  const auto folder = folder_from(options);
  if (!folder && proof_power.value_or(0) != 0) throw UsageError("a proof needs a folder");
  const KindWishes wishes{{proof_power, {}, {}}};
  const TestPlan plan{work, request_from(options), wishes, [] { return RunControls{}; }, {}, {}};
  check_request(plan.request, work.exponent);

  const Call call(options);
  const JoinScope checks_and_gcds;
  call->announce_start();
  const auto result = folder ? run_in_folder(plan, *folder, call) : run_in_memory(plan, call);
  if (!result) throw Interrupted(cancelled);
  call->announce_end();
  return new OwnedResult(*result, call->proof_file());
}

lehmer_result* result_of_proof(const fs::path& file, const lehmer_options& options) {
  const EngineRequest request = request_from(options);
  const Call call(options);
  const RunContext context = call.context();
  call->announce_start();
  const Result result = verify_proof_file(file, {}, request, context, context.stop).result;
  call->announce_end();
  return new OwnedResult(result, "");
}

std::vector<Gpu> usable_gpus() {
  try {
    return list_gpus_within({EngineRequest{}.timeout_seconds, never_stop});
  } catch (const DeviceUnavailable&) {
    return {};  // who asks for a GPU is told the cause
  }
}

lehmer_device device_entry(const std::string& id, const std::string& name, std::uint64_t bytes) {
  lehmer_device device{{}, {}, bytes};
  id.copy(device.id, sizeof device.id - 1);
  name.copy(device.name, sizeof device.name - 1);
  return device;
}

}  // namespace

extern "C" {

lehmer_status lehmer_devices(lehmer_device* devices, size_t capacity, size_t* count) {
  return guarded([&] {
    required(count, "count");
    if (capacity != 0) required(devices, "devices");
    std::vector<lehmer_device> all;
    for (const Gpu& gpu : usable_gpus()) {
      all.push_back(device_entry(fmt::format("gpu:{}", gpu.index), gpu.name, gpu.memory_bytes));
    }
    all.push_back(device_entry("cpu", "CPU", 0));
    std::copy_n(all.begin(), std::min(capacity, all.size()), devices);
    *count = all.size();
  });
}

void lehmer_result_free(lehmer_result* result) { delete static_cast<OwnedResult*>(result); }

lehmer_status lehmer_lucas_lehmer(int64_t exponent, const lehmer_options* options,
                                  lehmer_result** result) {
  return guarded([&] {
    required(result, "result");
    *result = result_of_test({{exponent_from(exponent), &ll_kind}}, options);
  });
}

lehmer_status lehmer_prp(int64_t exponent, int64_t proof_power, const lehmer_options* options,
                         lehmer_result** result) {
  return guarded([&] {
    required(result, "result");
    const Assignment work{{exponent_from(exponent), &prp_kind}};
    check_base(work.exponent);
    std::optional<ProofPower> power;
    if (proof_power != LEHMER_DEFAULT_PROOF) {
      power = static_cast<ProofPower>(count_from(proof_power, "the proof power", max_proof_power));
    }
    *result = result_of_test(work, options, power);
  });
}

lehmer_status lehmer_pm1(int64_t exponent, int64_t b1, int64_t b2, const lehmer_options* options,
                         lehmer_result** result) {
  return guarded([&] {
    required(result, "result");
    Assignment work{{exponent_from(exponent), &pm1_kind}};
    const Bounds bounds{count_from(b1, "B1", Bounds::most_b1),
                        count_from(b2, "B2", Bounds::most_b2)};
    if (b2 != 0 && b2 < b1) throw UsageError(fmt::format("B2 = {} is below B1 = {}", b2, b1));
    work.terms = Pm1Request{bounds}.terms();
    *result = result_of_test(work, options);
  });
}

lehmer_status lehmer_verify(const char* proof_file, const lehmer_options* options,
                            lehmer_result** result) {
  return guarded([&] {
    required(result, "result");
    required(proof_file, "proof_file");
    *result = result_of_proof(path_from(proof_file), options_from(options));
  });
}

}  // extern "C"

}  // namespace lehmer::library
