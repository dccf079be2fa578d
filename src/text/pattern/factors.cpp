#include "text/pattern/factors.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <utility>

namespace millrace::patterns {
namespace {

constexpr std::size_t max_prefix_count = 32;
constexpr double max_useful_frequency = 0.05;

/// Each additional factor makes the FactorFilter less selective.
constexpr double cost_per_factor = 1e-5;

/// Classes of bytes, and the approximate frequency of each member in English or Chinese text.
const auto& get_byte_classes() {
  const auto make_set = [](std::string_view members) {
    ByteSet set;
    for (const char member : members) set.set(static_cast<unsigned char>(member));
    return set;
  };
  static const auto classes = [&] {
    const ByteSet common = make_set("etaoinshr\xE4\xE5\xE6\xE7\xE8\xE9");
    const ByteSet medium = make_set("dlcumwfgypb,.\n") | ByteSet().set() >> 192 << 128;
    const ByteSet space = make_set(" ");
    return std::to_array<std::pair<ByteSet, double>>(
        {{space, 0.15}, {common, 0.06}, {medium, 0.02}, {~(space | common | medium), 0.005}});
  }();
  return classes;
}

/// A prefix of the matches of some nodes. It is open while the next node continues it.
struct Prefix {
  bool operator==(const Prefix&) const = default;

  ByteSequence bytes;
  bool is_open = true;
};

using Prefixes = std::vector<Prefix>;

struct FactorChoice {
  std::vector<ByteSequence> factors;
  double cost = 1;  ///< At least 1 if no factor is known.
};

class FactorFinder {
 public:
  FactorChoice find_best(const Node& node) {
    if (node.type == Node::Type::alternation) {
      FactorChoice choice{.factors = {}, .cost = 0};
      for (const Node& branch : node.children) {
        FactorChoice branch_choice = find_best(branch);
        choice.cost += branch_choice.cost;
        choice.factors.append_range(branch_choice.factors);
      }
      return choice;
    }
    FactorChoice best;
    const bool is_concatenation = node.type == Node::Type::concatenation;
    const auto items = is_concatenation ? std::span(node.children) : std::span(&node, 1);
    for (std::size_t index = 0; index < items.size(); ++index) {
      consider_prefixes(items.subspan(index), best);
    }
    if (!is_concatenation && node.min_count == 0) return best;
    for (const Node& child : node.children) {
      if (child.children.empty()) continue;
      if (FactorChoice choice = find_best(child); choice.cost < best.cost) best = std::move(choice);
    }
    return best;
  }

 private:
  static bool has_open(const Prefixes& prefixes) {
    return std::ranges::any_of(prefixes, &Prefix::is_open);
  }

  static Prefixes close_all(Prefixes prefixes) {
    for (Prefix& prefix : prefixes) prefix.is_open = false;
    return prefixes;
  }

  /// Returns false if `prefixes` has become too large.
  static bool insert_all(const Prefixes& added, Prefixes& prefixes) {
    for (const Prefix& prefix : added) {
      if (!std::ranges::contains(prefixes, prefix)) prefixes.push_back(prefix);
    }
    return prefixes.size() <= max_prefix_count;
  }

  /// Replaces `best` if the prefixes of some leading `items` cost less.
  void consider_prefixes(std::span<const Node> items, FactorChoice& best) {
    remaining_steps_ = 256;
    Prefixes prefixes(1);
    for (const Node& item : items) {
      prefixes = extend(prefixes, item);
      double cost = 0;
      for (const Prefix& prefix : prefixes)
        cost += cost_per_factor + estimate_frequency(prefix.bytes);
      if (cost < best.cost) {
        best = {.factors = {}, .cost = cost};
        for (const Prefix& prefix : prefixes) best.factors.push_back(prefix.bytes);
      }
      if (!has_open(prefixes)) break;
    }
  }

  /// Returns `prefixes` continued by `node`, or closed if that would give too many.
  Prefixes extend(const Prefixes& prefixes, const Node& node) {
    if (!has_open(prefixes) || remaining_steps_ == 0) return close_all(prefixes);
    --remaining_steps_;
    Prefixes result;
    if (node.type == Node::Type::characters) {
      for (const ByteSequence& character : encode_ranges(node.ranges)) {
        if (!insert_all(append_bytes(prefixes, character), result)) return close_all(prefixes);
      }
    } else if (node.type == Node::Type::alternation) {
      for (const Node& branch : node.children) {
        if (!insert_all(extend(prefixes, branch), result)) return close_all(prefixes);
      }
    } else if (node.type == Node::Type::repetition) {
      result = extend_by_repetition(prefixes, node);
    } else {
      result = prefixes;
      for (const Node& child : node.children) {
        if (has_open(result)) result = extend(result, child);
      }
    }
    return result;
  }

  Prefixes extend_by_repetition(Prefixes prefixes, const Node& node) {
    std::size_t count = 0;
    for (; count < node.min_count && has_open(prefixes); ++count) {
      prefixes = extend(prefixes, node.children[0]);
    }
    Prefixes result = prefixes;
    for (Prefixes longer = prefixes; count < node.max_count && has_open(longer); ++count) {
      longer = extend(longer, node.children[0]);
      if (!insert_all(longer, result)) return close_all(std::move(prefixes));
    }
    return result;
  }

  static Prefixes append_bytes(Prefixes prefixes, const ByteSequence& bytes) {
    for (Prefix& prefix : prefixes) {
      if (!prefix.is_open) continue;
      prefix.bytes.append_range(bytes);
      prefix.is_open = prefix.bytes.size() < max_factor_size;
      if (!prefix.is_open) prefix.bytes.resize(max_factor_size);
    }
    return prefixes;
  }

  std::size_t remaining_steps_ = 0;  ///< Bounds the work on nested repetitions.
};

}  // namespace

double estimate_frequency(const ByteSequence& factor) {
  double frequency = 1;
  for (const ByteSet& bytes : factor) {
    double sum = 0;
    for (const auto& [members, member_frequency] : get_byte_classes()) {
      sum += static_cast<double>((bytes & members).count()) * member_frequency;
    }
    frequency *= std::min(sum, 1.0);
  }
  return frequency;
}

std::optional<std::vector<ByteSequence>> find_necessary_factors(const Node& root) {
  FactorChoice choice = FactorFinder().find_best(root);
  if (choice.cost > max_useful_frequency) return std::nullopt;
  return std::move(choice.factors);
}

}  // namespace millrace::patterns
