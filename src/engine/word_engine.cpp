#include "engine/word_engine.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lehmer {

WordEngine::WordEngine(const WordLayout& layout) : layout_(layout) {}

Reg WordEngine::new_reg() {
  const auto checksum_of_zeros = static_cast<Word>(layout_.length());
  regs_.emplace_back(stream(), layout_.length() + 1)
      .write({&checksum_of_zeros, 1}, layout_.length());
  return static_cast<Reg>(regs_.size() - 1);
}

void WordEngine::load(Reg x, const Residue& value) {
  auto host = layout_.to_words(value);
  host.push_back(static_cast<Word>(checksum(host)));
  words(x).write(host);
}

Residue WordEngine::store(Reg x) {
  staging_.resize(layout_.length() + 1);
  words(x).read(staging_);
  const auto host = std::span(staging_).first(layout_.length());
  if (checksum(host) != static_cast<std::uint32_t>(staging_.back())) copy_differed_ = true;
  return layout_.to_residue(host);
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

Health WordEngine::finish() {
  cuda::check(kernels::launch_sum_tables(stream(), audit_.data(), tables_.list()),
              "summing tables");
  kernels::Audit audit{};
  audit_.read({&audit, 1});
  audit_.clear();
  const Health health{audit.round_off, damage_in(audit)};
  copy_differed_ = false;
  return health;
}

std::string_view WordEngine::damage_in(const kernels::Audit& audit) const {
  if (audit.tables != tables_.expected_checksum()) return "a constant table";
  if (audit.words != 0 || copy_differed_) return "the stored residue";
  if (!audit.two.is_intact()) return "the shift";
  if (audit.stalled != 0 ||
      std::accumulate(std::begin(audit.carries), std::end(audit.carries), 0U) != 0) {
    return "the carries between blocks";
  }
  if (!audit.product.holds()) return "a product";
  // With its sign set it would have outranked every later value.
  if (std::signbit(audit.round_off)) return "the record of the round-off";
  return {};
}

kernels::IterationState WordEngine::iteration_state() {
  return {kernels::WordGrid(layout_.exponent(), layout_.length()), audit_.data()};
}

Word* WordEngine::open_to_change(Reg x, Step step) {
  return open(
      x, {.shift = step.lucas_lehmer_shift.value_or(0), .unit = step.lucas_lehmer_shift ? 1 : 0});
}

Word* WordEngine::open(Reg x, kernels::Operation operation) {
  cuda::check(kernels::launch_begin(stream(), iteration_state(), words(x).data(), operation),
              "starting an operation");
  return words(x).data();
}

}  // namespace lehmer
