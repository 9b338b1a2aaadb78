// How much of a card the engines may use.
#pragma once

namespace lehmer {

// LEHMER_LIMITS=geforce holds any card to what a GeForce has, so that it can stand in for one.
enum class CardLimits { none, geforce };

}  // namespace lehmer
