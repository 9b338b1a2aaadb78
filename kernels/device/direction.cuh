// Which of a pair of transforms is meant.
#pragma once

namespace lehmer::kernels {

enum class Direction { forward, inverse };

}  // namespace lehmer::kernels
