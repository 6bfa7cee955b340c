// Which child of each multipart/alternative a mail client shows: HTML if there is any, and among
// equals the last (RFC 2046, 5.1.4).
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace nearword {

// A branch is one child of a multipart/alternative. Branch 0 is the message itself.
class Alternatives {
public:
    enum class Richness : std::uint8_t { nothing, plain, html };

    // `group` is the same for all children of one multipart: the number of the first.
    std::size_t add_branch(std::size_t parent, std::size_t group) {
        branches_.push_back(
            {static_cast<std::uint32_t>(parent), static_cast<std::uint32_t>(group)});
        return branches_.size() - 1;
    }

    // For a part that no client shows, whatever it holds.
    std::size_t add_unshown_branch() {
        const std::size_t branch = add_branch(next_branch(), next_branch());
        branches_[branch].shown = false;  // it is its own parent
        return branch;
    }

    [[nodiscard]] std::size_t next_branch() const { return branches_.size(); }

    void note(std::size_t branch, Richness richness) {
        branches_[branch].richness = std::max(branches_[branch].richness, richness);
    }

    // Call once, after the last note(). It relies on parents having lower numbers than children.
    void choose() {
        for (std::size_t index = branches_.size() - 1; index > 0; --index) {
            const Branch& branch = branches_[index];
            note(branch.parent, branch.richness);
            std::uint32_t& chosen = branches_[branch.group].chosen;
            if (chosen == 0 || branch.richness > branches_[chosen].richness) chosen = index;
        }
        for (std::size_t index = 1; index < branches_.size(); ++index) {
            Branch& branch = branches_[index];
            branch.shown = branches_[branch.group].chosen == index && is_shown(branch.parent);
        }
    }

    [[nodiscard]] bool is_shown(std::size_t branch) const { return branches_[branch].shown; }

private:
    struct Branch {
        std::uint32_t parent = 0;
        std::uint32_t group = 0;
        std::uint32_t chosen = 0;  // kept in the first branch of a group
        Richness richness = Richness::nothing;
        bool shown = true;
    };
    std::vector<Branch> branches_{1};
};

}  // namespace nearword
