// Calls that must not compile. Each test defines one macro and looks for the message.
#include <lanewise/lanewise.hpp>
#include <string>
#include <utility>
#include <vector>

void misuse(const lanewise::context& context, std::vector<int>& keys) {
#if defined(STRUCT_AS_KEY)
  lanewise::sort(context, std::vector<lanewise::cpu_options>());
#elif defined(OWNING_VALUE)
  lanewise::sort_by_key(context, keys, std::vector<std::string>());
#elif defined(NARROW_INDEX)
  lanewise::argsort(context, keys, std::vector<short>());
#elif defined(NARROW_OFFSETS)
  lanewise::sort(context, keys, lanewise::offsets(std::vector<short>()));
#elif defined(READ_ONLY_KEYS)
  lanewise::sort(context, std::as_const(keys));
#endif
}
