// The GPU program's targets.
#include "target.hpp"

std::vector<lanewise::test::target> lanewise::test::targets() { return cuda_targets("gpu", machine::gpu); }
