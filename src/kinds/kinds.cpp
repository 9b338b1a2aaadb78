// The list of the kinds of work.
#include <array>

#include "kinds/ll/kind.hpp"
#include "kinds/pm1/kind.hpp"
#include "kinds/prp/kind.hpp"

namespace lehmer {

std::span<const Kind* const> all_kinds() {
  static constexpr std::array kinds{&ll_kind, &prp_kind, &cert_kind, &pm1_kind};
  return kinds;
}

std::span<const std::string_view> foreign_keywords() {
  static constexpr std::array<std::string_view, 4> keywords{"pplus1", "factor", "ecm", "ecm2"};
  return keywords;
}

}  // namespace lehmer
