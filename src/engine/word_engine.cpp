#include "engine/word_engine.hpp"

#include <algorithm>

namespace lehmer {

WordEngine::WordEngine(const WordLayout& layout, std::uint32_t fft_length)
    : layout_(layout),
      fft_length_(fft_length),
      check_weights_(layout.exponent(), fft_length),
      state_{{layout.exponent(), fft_length}, check_weights_.constants(), audit_.data()} {}

Reg WordEngine::new_reg() {
  regs_.push_back(zeros_and_tag(layout_.length()));
  return static_cast<Reg>(regs_.size() - 1);
}

Multiplicand WordEngine::new_multiplicand() {
  auto its_tag = zeros_and_tag(0);
  add_spectrum();
  factor_tags_.push_back(std::move(its_tag));
  return static_cast<Multiplicand>(factor_tags_.size() - 1);
}

// The words are converted back after they have been summed, so no change to them can escape both.
void WordEngine::load(Reg x, const Residue& value) {
  auto host = layout_.to_words(value);
  const Word its_tag = kernels::tag_of(check_weights_.sum(host));
  const Residue converted_back = layout_.to_residue(host);
  if (converted_back != value || !converted_back.is_intact()) copy_differed_ = true;
  host.push_back(its_tag);
  words(x).write(host);
}

// Here they are summed after they have been converted, for the same reason.
Residue WordEngine::store(Reg x) {
  staging_.resize(layout_.length() + 1);
  words(x).read(staging_);
  const auto host = std::span(staging_).first(layout_.length());
  Residue value = layout_.to_residue(host);
  if (kernels::tag_of(check_weights_.sum(host)) != staging_.back() || !value.is_intact()) {
    copy_differed_ = true;
  }
  return value;
}

std::uint64_t WordEngine::res64(Reg x, std::uint32_t shift) {
  const auto window = layout_.res64_window(shift);
  std::vector<Word> host(window.count);
  const auto before_wrap = std::min(window.count, layout_.length() - window.first_word);
  words(x).read(std::span(host).first(before_wrap), window.first_word);
  words(x).read(std::span(host).subspan(before_wrap));
  if (const auto bits = layout_.res64(host, shift)) return *bits;
  return store(x).res64(shift);
}

void WordEngine::copy(Reg x, Reg y) { words(x).copy_from(words(y)); }

void WordEngine::square(Reg x, std::uint32_t count, Step step) {
  if (count == 0) return;
  kernels::Operation operation{tag(x)};
  if (const auto shift = step.lucas_lehmer_shift) {
    operation.two = kernels::ShiftedTwo(*shift);
    operation.shift = check_weights_.of_shift(*shift);
  }
  open(operation);
  close(x, {count, run_squarings(words(x).data(), count)});
}

void WordEngine::prepare(Multiplicand m, Reg y) {
  tag(m).copy_from(words(y), layout_.length());
  transform(words(y).data(), m);
}

void WordEngine::mul(Reg x, Multiplicand m) {
  open({tag(x), tag(m).data()});
  run_product(words(x).data(), m);
  close(x, {1, 1});
}

Health WordEngine::finish() {
  kernels::Audit audit{};
  audit_.read({&audit, 1});
  audit_.clear();
  const Health health{audit.round_off, damage_in(audit)};
  expected_counts_ = {};
  copy_differed_ = false;
  return health;
}

cuda::Buffer<Word> WordEngine::zeros_and_tag(std::uint32_t length) {
  const Word tag_of_zeros = kernels::tag_of({});
  cuda::Buffer<Word> buffer(stream(), length + 1);
  buffer.write({&tag_of_zeros, 1}, length);
  return buffer;
}

void WordEngine::open(const kernels::Operation& operation) {
  cuda::check(kernels::launch_open(stream(), state_, operation), "starting an operation");
}

void WordEngine::close(Reg x, kernels::CheckCounts counts) {
  cuda::check(kernels::launch_close(stream(), state_, tag(x)), "ending an operation");
  expected_counts_.products += counts.products;
  expected_counts_.audits_passed += counts.audits_passed;
}

std::string_view WordEngine::damage_in(const kernels::Audit& audit) const {
  if (audit.stalled != 0) return "the carries between blocks";
  if (audit.ledger.counts != expected_counts_) return "a product";
  return copy_differed_ ? "the stored residue" : "";
}

}  // namespace lehmer
