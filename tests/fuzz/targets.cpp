#include "fuzz/targets.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include "app/report_line.hpp"
#include "app/settings.hpp"
#include "base/hashes.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"
#include "compat/peer_formats.hpp"
#include "engine/choice/cudalucas_lengths.hpp"
#include "engine/choice/timing_table.hpp"
#include "kinds/prp/proof/format.hpp"
#include "kinds/prp/proof/plan.hpp"
#include "kinds/prp/proof/point_store.hpp"
#include "math/length_limits.hpp"
#include "queue/work_line.hpp"
#include "run/live_progress.hpp"
#include "run/results_file.hpp"
#include "support/kinds.hpp"
#include "support/scratch_folder.hpp"

namespace lehmer::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr Exponent p = 521;

void require(bool law) {
  if (!law) throw std::logic_error("a parser has accepted nonsense");
}

fs::path as_file(const std::string& name, std::string_view input) {
  static const ScratchFolder folder;
  std::ofstream(folder / name, std::ios::binary) << input;
  return folder / name;
}

// With its last four bytes put right, so that the fuzzer gets past the checksum.
std::string resealed(std::string_view input, std::uint32_t (*checksum)(std::string_view)) {
  std::string bytes(input.substr(0, input.size() - 4));
  const std::uint32_t crc = checksum(bytes);
  return bytes.append(reinterpret_cast<const char*>(&crc), 4);
}

void require_usable(const TestState& state) {
  require(state.shift < p && state.iteration <= state.last_iteration() && state.seconds >= 0);
  require(state.kind == &ll_kind || gerbicz_of(state).next_check() > gerbicz_of(state).checked);
  require(decode_checkpoint(encode_checkpoint(state), state.spec()) == state);
}

template <const Kind* kind>
void checkpoint(std::string_view input) {
  try {
    require_usable(decode_checkpoint(input, {p, kind}));
  } catch (const CheckpointError&) {
    require_usable(decode_checkpoint(resealed(input, crc32_of), {p, kind}));
  }
}

void prpll_prp_save(std::string_view input) {
  const auto save = decode_prpll_prp(input, p);
  require(save.iteration < p && save.iteration % save.block == 0 && save.seconds >= 0);
}

void proof_file(std::string_view input) {
  const Proof proof = decode_proof(input);
  require(proof.power() >= 1 && decode_proof(encode_proof(proof)) == proof);
}

void residue_file(std::string_view input) {
  const auto content = decode_residue_file(resealed(input, crc32_of), p);
  require(decode_residue_file(encode_residue_file(content), p) == content);
}

void plan_file(std::string_view input) {
  const auto plan = ProofPlan::read(as_file("plan", input));
  if (!plan) return;
  require(plan->power <= max_proof_power);
  require(input.ends_with("\t" + plan->folder.string() + "\n"));
}

void cudalucas_checkpoint(std::string_view input) {
  require_usable(decode_cudalucas(resealed(input, cudalucas_checksum), ll_test(p)));
}

void work_file(std::string_view input) {
  check_user_text("worktodo.txt", input, 1);
  std::size_t end = 0;
  for (const WorkLine& line : WorkList::parse(input).lines) {
    require(line.offset >= end && line.offset + line.size <= input.size());
    end = line.sequel.empty() ? line.offset + line.size : line.offset;
    // A sequel is its line without the prelude, and with the same line end.
    if (!line.sequel.empty()) {
      const auto after = WorkList::parse(line.sequel).lines;
      const char last = input[line.offset + line.size - 1];
      require(after.size() == 1 && after[0].assignment.same_as((&line + 1)->assignment));
      require((last != '\n' && last != '\r') || line.sequel.back() == last);
    }
    require(least_factor(line.assignment.exponent) == line.assignment.exponent);
    require(line.assignment.aid.empty() || line.assignment.aid.size() == 32);
  }
}

void ini_file(std::string_view input) {
  const Settings settings = read_ini_file(as_file("ini", input), [](const std::string&) {});
  require(settings.test.checkpoint_interval > 0 && settings.test.report_interval > 0);
  require(settings.test.round_off_limit < 0.5F);
  if (settings.output) static_cast<void>(is_header_due(*settings.output, 7));
}

void report_template(std::string_view input) {
  const ReportFacts facts{{}, p, 100, p - 2, 5, 32, 0xABCDEF, 0.25, 1e-4, 1.5, 1e6};
  const auto line = report_line({1, "", std::string(input)}, facts);
  require(line.starts_with(input.substr(0, input.find('%'))));
  require(input.empty() || line.size() <= 10 * input.size());  // a code makes 18 bytes at most
}

void timing_table(std::string_view input) {
  const auto time = TimingTable::parse(input).microseconds(EngineKind::cufft, 4096).value_or(1);
  require(std::isfinite(time) && time > 0);
}

void cudalucas_lengths(std::string_view input) {
  const auto length = listed_length(as_file("fft", input), 90'001, 0, 1 << 20);
  require(!length || length_limits(EngineKind::cufft).holds(*length, 90'001));
}

void progress_file(std::string_view input) {
  const auto progress = LiveProgress::read(as_file("M521.progress", input).parent_path(), p);
  require(!progress || (progress->iteration <= progress->spec.last_iteration() &&
                        progress->seconds_per_iteration >= 0));
}

void results_file(std::string_view input) {
  for (const Kind* kind : all_kinds()) {
    const auto found = recorded_results(as_file("results", input), {p, kind});
    require(found.empty() || input.find(kind->worktype) != std::string_view::npos);
  }
}

void exponent(std::string_view input) {
  const Exponent value = parse_exponent(input);
  require(value == mpz_class(std::string(input), 10) && value <= max_exponent);
  for (Exponent factor = 2; factor * factor <= value; ++factor) require(value % factor != 0);
}

void fft_length(std::string_view input) {
  const std::uint32_t length = parse_fft_length(input);
  const mpz_class count(std::string(leading_digits(input)), 10);
  require(length == count || length == count << 10 || length == count << 20);
  require(parse_fft_length(length_text(length)) == length);
}

void devices(std::string_view input) {
  const auto [all, listed] = Devices::parse("-d", input);
  const auto distinct = std::ssize(std::set(listed.begin(), listed.end()));
  require(distinct == (all ? 0 : 1 + std::ranges::count(input, ',')));
}

std::vector<Target> make_targets() {
  const TestState state{.residue = Residue::random(p, 1),
                        .shift = 77,
                        .iteration = p - 2,
                        .seconds = 1.25,
                        .errors = {.round_off = 3},
                        .kind = &ll_kind};
  const std::string words = state.residue.to_bytes() + std::string(2, '\0');
  const std::uint32_t crc = crc32_of(words);
  const std::string aid(32, 'A');
  const std::string crc_bytes(reinterpret_cast<const char*>(&crc), 4);
  const TestState prp = prp_start(p, 77);
  Result proven = Result::of(prp, {23});
  proven.appendix["proof"] = {{"power", 3}, {"md5", aid}};
  return {
      {"checkpoint", {encode_checkpoint(state)}, checkpoint<&ll_kind>},
      {"prp_checkpoint", {encode_checkpoint(prp)}, checkpoint<&prp_kind>},
      {"cert_checkpoint",
       {encode_checkpoint(cert_start(state.residue, 99, 77))},
       checkpoint<&cert_kind>},
      {"prpll_prp_save",
       {prpll_header(prp, gerbicz_of(prp).block) + crc_bytes + words,
        "OWL PRP 12 521 400 200 0123456789abcdef 1 " + std::to_string(crc) + "\n" + words},
       prpll_prp_save},
      {"proof_file", {encode_proof({{43, 9}, {{43, 5}, {43, 7}}, {431, 9719}})}, proof_file},
      {"residue_file", {encode_residue_file({state.residue, 261})}, residue_file},
      {"plan_file", {"lehmer-proof-plan 1\t10\tmy points\n"}, plan_file},
      {"cudalucas_checkpoint", {encode_cudalucas(state, 1024)}, cudalucas_checkpoint},
      {"prpll_save_file",
       {prpll_header(state) + crc_bytes + words,
        "OWL LL 1 E=521 k=100 CRC=" + std::to_string(crc) + "\n" + words},
       [](std::string_view input) { require_usable(decode_prpll(input, ll_test(p))); }},
      {"work_file",
       {"[Worker #1]\r\nDoubleCheck=" + aid + ",FFT2=4320K,77232917,76,1 # note\r\nTest=N/A,521\n",
        "\xEF\xBB\xBF test = 1,2,607,-1\nPRP=1,2,10007,-1,99,0,3,5,\"240169\"\nTest=4M,9973",
        "PRPDC=N/A,1,2,43,-1,77,1.3,\"431,9719\"\nCert=1,2,9973,-1,1000\n",
        "B1=9,B2=1e3;Test=9973,60,0 # "
        "x\r\nPminus1=1,2,43,-1,5k,0,9,7,\"431\"\nPfactor=1,2,7,-1,9,1"},
       work_file},
      {"ini_file",
       {"CheckpointIterations=1000\r\nErrorLimit = 40 # note\nDeviceNumber=0,1\nFFTLength=4M\n",
        "WorkFile=\"a b\"\nPolite=yes\nOutputHInterval=-19\nOutputString=%p\nReportIterations=5"},
       ini_file},
      {"report_template",
       {"| %M %D %h%m%s | %P %i %r | %f %x5 %q4 %c2s | %T%d2%% %Q0 %C %z %N |"},
       report_template},
      {"timing_table",
       {"lehmer-timings\t1\ncard\tA Card\n# note\ncufft\t4096\t12.50\n"},
       timing_table},
      {"cudalucas_lengths", {"Device  A Card\r\n\r\n    5  107000  0.1\r\n"}, cudalucas_lengths},
      {"progress_file", {"lehmer-progress 1\t100\t0.5\tthe CPU\tCert\t200\n"}, progress_file},
      {"results_file",
       {result_json(Result::of(state), 32, 0, aid) + "\nM( 521 )P\n", result_json(proven, 32, 0)},
       results_file},
      {"exponent", {"136279841", "2"}, exponent},
      {"fft_length", {"4096K", "4m", "96"}, fft_length},
      {"devices", {"all", "0,2,3"}, devices},
  };
}

}  // namespace

bool Target::accepts(std::string_view input) const {
  try {
    parse(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

const std::vector<Target>& targets() {
  static const std::vector<Target> all = make_targets();
  return all;
}

}  // namespace lehmer::fuzz
