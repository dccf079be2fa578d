#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include <millrace/codec.h>
#include <millrace/config.h>
#include <millrace/detail/pairs.h>

namespace millrace {

class Tokens;

/// One task's share of a named counter, valid until the task ends. The report has the sum.
class Counter {
 public:
  Counter() = default;
  explicit Counter(std::uint64_t& value) : value_(&value) {}

  void operator++() { ++*value_; }
  void operator+=(std::uint64_t amount) { *value_ += amount; }

 private:
  std::uint64_t* value_ = nullptr;
};

/// A file that every task can read, wherever it runs. It is valid until the job ends.
struct SideFile {
  std::string path;  ///< As the user gave it, for messages.
  std::string bytes;
};

namespace detail {

/// What a task sends to the program that runs the job.
struct TaskMessage {
  enum class Kind : std::uint8_t { note, warning, accumulator };

  Kind kind = Kind::note;
  std::string_view name;  ///< Of the accumulator.
  std::string_view bytes;
};

/// The engine's interface to a running task.
class TaskServices {
 public:
  struct SideData {
    std::shared_ptr<const void> object;
    std::size_t memory_bytes = 0;
  };

  virtual ~TaskServices() = default;

  virtual const Config& config() const = 0;
  virtual std::uint64_t& counter(std::string_view name) = 0;
  virtual void send(const TaskMessage& message) = 0;
  virtual void reserve_memory(std::string_view purpose, std::size_t bytes) = 0;
  virtual const SideFile& side_file(std::string_view name) = 0;

  /// Calls `make` only if no task of this process has for this name and type.
  virtual const void* side_data(std::string_view name, const std::type_info& type,
                                const std::function<SideData()>& make) = 0;

  std::size_t task_id = 0;
  std::optional<unsigned> partition;
  bool is_document_flagged = false;       ///< The engine resets it before each call of a mapper.
  std::uint64_t group_count = 0;          ///< How many keys reducers were called with.
  std::optional<std::string> failed_key;  ///< A prefix of the key on which one threw, as text.
};

}  // namespace detail

/// Settings, counters and side files. It belongs to one task, and so to one thread.
class TaskContext {
 public:
  explicit TaskContext(detail::TaskServices& services) : services_(&services) {}

  const Config& config() const { return services_->config(); }

  /// Looks the name up, so call it in `setup` rather than for each record.
  Counter counter(std::string_view name) { return Counter(services_->counter(name)); }

  /// The index of a mapper's split among the job's splits, or of a reducer's partition. Tasks that
  /// share a split or a partition have the same id. It is 0 in a combiner or partitioner.
  std::size_t task_id() const { return services_->task_id; }

  /// The partition of a reducer. Other tasks have none.
  std::optional<unsigned> partition() const { return services_->partition; }

  /// Sends the document that is being mapped to `Options::write_flagged` instead of `write_clean`.
  void flag_document() { services_->is_document_flagged = true; }

  /// Sends `message` to `Options::on_warning`, once however many tasks send it.
  void warn(std::string_view message) {
    services_->send({detail::TaskMessage::Kind::warning, {}, message});
  }

  /// Sends a copy of `bytes` to `Options::on_note`. For typed values, see accumulator.h.
  void note(std::string_view bytes) {
    services_->send({detail::TaskMessage::Kind::note, {}, bytes});
  }

  /// Raises the part of the memory budget that this process reserves for `purpose` to `bytes`, for
  /// the rest of the job. Call it before allocating. Throws Error(usage) if the budget is too
  /// small.
  void reserve_memory(std::string_view purpose, std::size_t bytes) {
    services_->reserve_memory(purpose, bytes);
  }

  /// The file that the job attached with `side_file(name, path)`.
  const SideFile& side_file(std::string_view name) { return services_->side_file(name); }

  /// One T, built from the side file `name` once per process, and shared by all tasks.
  template <class T>
  const T& side_data(std::string_view name) {
    return side_data<T>(name, [&] { return T(side_file(name)); });
  }

  /// The same, built by `make()`. If T has `memory_bytes()`, that much counts against the budget.
  template <class T, class Make>
  const T& side_data(std::string_view name, const Make& make) {
    return *static_cast<const T*>(services_->side_data(name, typeid(T), [&] {
      const std::shared_ptr<const T> object(new T(make()));
      if constexpr (requires { object->memory_bytes(); }) {
        return detail::TaskServices::SideData{object, object->memory_bytes()};
      } else {
        return detail::TaskServices::SideData{object, sizeof(T)};
      }
    }));
  }

 private:
  template <Encodable Partial>
  friend class Accumulator;

  detail::TaskServices* services_;
};

/// What a mapper or reducer writes its pairs to.
template <class K, class V>
class Context : public TaskContext {
  static_assert(Encodable<K> && Encodable<V>,
                "millrace: a key or value type has no codec; derive Codec<T> from Fields");

  static constexpr bool has_text_key =
      std::is_same_v<K, std::string_view> || std::is_same_v<K, std::string>;
  static constexpr std::size_t max_batch_size = detail::batch_keys;
  using Form = detail::Sink::Form;

 public:
  using KeyArgument = std::conditional_t<has_text_key, std::string_view, const K&>;

  Context(detail::TaskServices& services, detail::Sink& sink)
      : TaskContext(services),
        sink_(sink),
        batch_size_(sink.form == Form::aggregated ? 0 : max_batch_size) {}

  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// Copies `key` and `value`, so the caller may reuse the memory that they point to.
  void write(KeyArgument key, const V& value) {
    if constexpr (has_text_key && detail::is_inline_aggregatable<V>) {
      if (is_in_input(key)) return write(PaddedView(key.data(), key.size()), value);
    }
    write_encoded(key, value);
  }

  template <std::derived_from<PaddedView> Padded>
    requires has_text_key
  void write(const Padded& key, const V& value) {
    if constexpr (detail::is_inline_aggregatable<V>) {
      if (batch_size_ != max_batch_size && key.size() <= detail::max_packed_key_size) [[likely]] {
        return write_packed(key, value);
      }
      write_padded(key, value);
    } else {
      write_encoded(key, value);
    }
  }

  /// Calls `write(key, value)` for each key in a range. With a combiner, the result of `words` or
  /// `lines` is aggregated in batches, which is faster than a loop.
  template <class Keys>
  void write_each(Keys&& keys, const V& value) {
    if constexpr (has_text_key && detail::is_inline_aggregatable<V> &&
                  std::is_same_v<std::remove_reference_t<Keys>, Tokens>) {
      const auto write_batch = [&](const char* text, std::span<const std::uint32_t> offsets) {
        write_tokens(text, offsets, value);
      };
      if (sink_.form == Form::aggregated && keys.try_for_each_batch(write_batch)) return;
    }
    for (const auto& key : keys) write(key, value);
  }

  /// For the engine: the padded text that is being mapped, or the key that is being reduced.
  void set_input(std::string_view input) { input_ = input; }

  /// For the engine: sends the buffered pairs to the sink.
  void flush() {
    flush_batch();
    flush_pending();
  }

 private:
  static std::uintptr_t address(const char* text) { return reinterpret_cast<std::uintptr_t>(text); }

  /// A substring of the input is padded, whatever its static type.
  bool is_in_input(std::string_view key) const {
    return address(key.data()) - address(input_.data()) < input_.size();
  }

  void write_tokens(const char* text, std::span<const std::uint32_t> offsets, const V& value) {
    // Fewer tokens would not repay the fixed cost of a batch.
    constexpr std::size_t min_token_count = 64;
    alignas(8) std::array<char, detail::PackedBatch<V>::value_size> raw_value{};
    ::new (raw_value.data()) V(value);
    const detail::TokenBatch tokens{text, offsets, raw_value.data(), 0};
    if (tokens.size() >= min_token_count) {
      sink_.record_count += tokens.size();
      return sink_.aggregate_tokens(tokens);
    }
    for (std::size_t i = 0; i < tokens.size(); ++i)
      write(PaddedView(tokens.get_key(i).data(), tokens.get_key(i).size()), value);
  }

  /// Appends a text key from the input with no branch on its length, or returns false.
  bool try_append_padded([[maybe_unused]] KeyArgument key, [[maybe_unused]] Buffer& out) const {
    if constexpr (has_text_key) {
      if (is_in_input(key)) {
        out.set_end(detail::copy_padded(out.ensure_capacity(key.size()), key));
        return true;
      }
    }
    return false;
  }

  void write_packed(PaddedView key, const V& value) {
    const std::size_t index = batch_size_;
    batch_.keys[index] = detail::pack_key(key);
    ::new (&batch_.values[index * batch_.value_size]) V(value);
    batch_size_ = index + 1;
  }

  /// Most long keys take one copy, with no branch on their length.
  [[gnu::noinline]] void write_padded(PaddedView key, V value) {
    if (sink_.form != Form::aggregated || key.size() <= detail::max_packed_key_size) {
      return write_encoded(key, value);
    }
    const std::size_t size = key.size();
    char* const pair = sink_.pending.ensure_capacity(detail::Pair::header + size + sizeof value);
    detail::Pair::write_header(pair, size, sizeof value);
    detail::copy_padded(pair + detail::Pair::header, key);
    detail::store(pair + detail::Pair::header + size, value);
    sink_.pending.set_end(pair + detail::Pair::header + size + sizeof value);
    ++sink_.record_count;
    if (sink_.pending.size() >= detail::Sink::batch_bytes) flush_pending();
  }

  // Out of line, so that a mapper's loop holds only the common case.
  [[gnu::noinline]] void write_encoded(KeyArgument key, const V& value) {
    sink_.form == Form::text ? write_line(key, value) : write_pair(key, value);
    if (sink_.pending.size() >= detail::Sink::batch_bytes) flush_pending();
  }

  void write_line(KeyArgument key, const V& value) {
    Buffer& out = sink_.pending;
    if (!try_append_padded(key, out)) Codec<K>::print(key, out);
    if constexpr (!std::is_same_v<K, None> && !std::is_same_v<V, None>) {
      for (const char byte : sink_.separator) out.append(byte);
    }
    Codec<V>::print(value, out);
    out.append('\n');
    ++sink_.record_count;
  }

  void write_pair(KeyArgument key, const V& value) {
    Buffer& out = sink_.pending;
    const std::size_t start = out.size();
    const std::size_t key_start = start + detail::Pair::header;
    out.set_end(out.ensure_capacity(detail::Pair::header) + detail::Pair::header);
    if (!try_append_padded(key, out)) Codec<K>::encode(key, out, true);
    const std::size_t key_size = out.size() - key_start;
    if (sink_.form == Form::pairs) {
      Codec<V>::encode(value, out, true);
    } else if constexpr (detail::is_inline_aggregatable<V>) {
      if (key_size <= detail::max_packed_key_size) {
        if (batch_size_ == max_batch_size) flush_batch();
        write_packed(out.view().slice(key_start, key_size), value);
        return out.truncate(start);
      }
      out.append({reinterpret_cast<const char*>(&value), sizeof value});
    }
    if (out.size() > UINT32_MAX) throw std::bad_alloc();
    detail::Pair::write_header(out.data() + start, key_size, out.size() - key_start - key_size);
    ++sink_.record_count;
  }

  void flush_batch() {
    if constexpr (detail::is_inline_aggregatable<V>) {
      if (sink_.form != Form::aggregated || batch_size_ == 0) return;
      sink_.record_count += batch_size_;
      sink_.aggregate({batch_.keys.data(), std::exchange(batch_size_, 0)}, batch_.values.data());
    }
  }

  void flush_pending() {
    const std::string_view bytes = sink_.pending.view();
    sink_.pending.clear();
    if (!bytes.empty()) sink_.write_batch(bytes);
  }

  detail::Sink& sink_;
  std::string_view input_;
  std::size_t batch_size_;  ///< Always the maximum if the sink does not aggregate.
  std::conditional_t<detail::is_inline_aggregatable<V>, detail::PackedBatch<V>, None> batch_;
};

}  // namespace millrace
