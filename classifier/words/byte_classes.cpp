#include "classifier/words/byte_classes.hpp"

#include "classifier/support/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classifier/words/byte_classes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearword::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

ByteClasses classify(char* block) {
    const hn::CappedTag<std::int8_t, 64> lanes;
    auto* bytes = reinterpret_cast<std::int8_t*>(block);
    const auto all = [&](char c) HWY_ATTR { return hn::Set(lanes, static_cast<std::int8_t>(c)); };
    const auto bits = [&](auto mask) HWY_ATTR {
        std::uint64_t packed = 0;
        hn::StoreMaskBits(lanes, mask, reinterpret_cast<std::uint8_t*>(&packed));
        return packed;
    };
    ByteClasses classes;
    for (std::size_t at = 0; at < 64; at += hn::Lanes(lanes)) {
        const auto these = hn::LoadU(lanes, bytes + at);
        const auto lower = hn::Or(these, all(' '));
        const auto letters = hn::And(hn::Gt(lower, all('a' - 1)), hn::Lt(lower, all('z' + 1)));
        const auto digits = hn::And(hn::Gt(these, all('0' - 1)), hn::Lt(these, all('9' + 1)));
        const auto beyond_ascii = hn::Lt(these, all(0));
        classes.letters |= bits(letters) << at;
        classes.digits |= bits(digits) << at;
        classes.beyond_ascii |= bits(beyond_ascii) << at;
        classes.blanks |= bits(hn::AndNot(beyond_ascii, hn::Lt(these, all(' ' + 1)))) << at;
        classes.repeats |= bits(hn::Eq(these, hn::LoadU(lanes, bytes + at + 1))) << at << 1U;
        hn::StoreU(hn::IfThenElse(letters, lower, these), lanes, bytes + at);
    }
    return classes;
}

}  // namespace nearword::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearword {

ByteClasses classify_and_lower(char* block) { return NEARWORD_KERNEL(classify)(block); }

}  // namespace nearword
#endif
