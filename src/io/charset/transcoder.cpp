#include "io/charset/transcoder.h"

#include <algorithm>
#include <array>
#include <utility>

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/utf8.h>

#include "base/messages.h"
#include "base/unicode/utf8.h"
#include "io/charset/double_byte_table.h"

namespace millrace {
namespace {

/// ICU's own substitution callback writes U+001A for some encodings, and does not count
/// replacements.
void write_replacement(const void* count, UConverterToUnicodeArgs* args, const char* /*bytes*/,
                       std::int32_t /*size*/, UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;  // A reset, close or clone notification.
  ++*static_cast<std::uint64_t*>(const_cast<void*>(count));
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(args, u"\uFFFD", 1, 0, status);
}

/// Encodes a character that ICU's table lacks through its private-use code point, if it has one.
void write_private_use(const void* map, UConverterFromUnicodeArgs* args, const UChar* /*units*/,
                       std::int32_t /*size*/, UChar32 character, UConverterCallbackReason reason,
                       UErrorCode* status) {
  if (reason != UCNV_UNASSIGNED) return;
  const char16_t unit = find_private_use(*static_cast<const PrivateUseMap*>(map), character);
  if (unit == 0) return;
  *status = U_ZERO_ERROR;
  const char16_t* source = &unit;
  ucnv_cbFromUWriteUChars(args, &source, source + 1, 0, status);
}

/// Replaces each letter and combining mark that `map` decodes from one code point with that code
/// point. ICU's callback cannot, since it runs after the letter has been encoded.
std::string compose_private_use(PrivateUseMap map, std::string_view text) {
  std::string composed;
  for (Utf8Character previous{}; !text.empty(); text.remove_prefix(previous.size)) {
    const Utf8Character current = decode_first_character(text);
    const auto run = std::ranges::find_if(map, [&](const PrivateUseRun& candidate) {
      return candidate.combining_mark != 0 && candidate.combining_mark == current.code_point &&
             candidate.characters[0] == previous.code_point;
    });
    if (run == map.end()) {
      composed += text.substr(0, current.size);
    } else {
      std::array<char, U8_MAX_LENGTH> bytes{};
      std::size_t size = 0;
      U8_APPEND_UNSAFE(bytes.data(), size, run->first);
      composed.replace(composed.size() - previous.size, previous.size, bytes.data(), size);
    }
    previous = current;
  }
  return composed;
}

}  // namespace

void Transcoder::ConverterDeleter::operator()(UConverter* converter) const {
  ucnv_close(converter);
}

Transcoder::Transcoder(const Encoding& from, const Encoding& to)
    : state_(std::make_unique_for_overwrite<State>()),
      source_private_use_(from.private_use_),
      decodes_invalid_lead_byte_(from.decodes_invalid_lead_byte_) {
  state_->target_private_use = to.private_use_;
  // These undo ICU's permutation, in which byte 0x1A is U+001C, 0x1C is U+007F and 0x7F is U+001A.
  if (from.rotates_controls_) control_cycle_ = "\x1A\x7F\x1C\x1A";
  if (to.rotates_controls_) control_cycle_ = "\x1A\x1C\x7F\x1A";
  UErrorCode status = U_ZERO_ERROR;
  state_->from.reset(ucnv_open(from.converter_.c_str(), &status));
  state_->to.reset(ucnv_open(to.converter_.c_str(), &status));
  ucnv_setToUCallBack(state_->from.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  ucnv_setFromUCallBack(state_->to.get(), write_private_use, &state_->target_private_use, nullptr,
                        nullptr, &status);
  if (U_FAILURE(status) != 0) {
    fail(Error::Kind::input, "cannot convert {} to {}: {}", from.name(), to.name(),
         u_errorName(status));
  }
}

Transcoder Transcoder::decoder(const Encoding& from, bool replace) {
  Transcoder decoder(from, Encoding());
  decoder.replaces_bad_bytes_ = replace;
  if (replace) {
    UErrorCode status = U_ZERO_ERROR;
    ucnv_setToUCallBack(decoder.state_->from.get(), write_replacement, &decoder.state_->replaced,
                        nullptr, nullptr, &status);
  }
  return decoder;
}

Transcoder Transcoder::encoder(const Encoding& to) {
  return {Encoding(), to};
}

bool Transcoder::convert(std::string_view& chunk, bool last, std::string& out) {
  State& state = *state_;
  const std::size_t initial_size = out.size();
  UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
  while (status == U_BUFFER_OVERFLOW_ERROR) {
    status = U_ZERO_ERROR;
    const std::size_t output_size = out.size();
    out.resize(output_size + std::min<std::size_t>(chunk.size() * 3 / 2 + 1024, 1 << 20));
    char* target = out.data() + output_size;
    const char* const start = chunk.empty() ? "" : chunk.data();
    const char* source = start;
    ucnv_convertEx(state.to.get(), state.from.get(), &target, out.data() + out.size(), &source,
                   start + chunk.size(), state.pivot.data(), &state.pivot_start, &state.pivot_end,
                   state.pivot.data() + state.pivot.size(), 0, static_cast<UBool>(last), &status);
    out.resize(target - out.data());
    chunk.remove_prefix(source - start);
  }
  replace_private_use(source_private_use_, out, initial_size);
  if (!control_cycle_.empty()) {
    for (char& byte : std::span(out).subspan(initial_size)) {
      if (byte == '\x1A' || byte == '\x1C' || byte == '\x7F') {
        byte = control_cycle_[control_cycle_.find(byte) + 1];
      }
    }
  }
  return U_SUCCESS(status) != 0;
}

Transcoder::Result Transcoder::append(std::string_view chunk, bool last, std::string& out) {
  std::string composed;
  // The combining marks start with this byte.
  if (!state_->target_private_use.empty() && chunk.contains('\xCC')) {
    chunk = composed = compose_private_use(state_->target_private_use, chunk);
  }
  Result total;
  while (true) {
    const std::string_view rest = chunk.substr(total.consumed_size);
    const std::size_t invalid_offset = decodes_invalid_lead_byte_
                                           ? rest.find(Encoding::invalid_lead_byte)
                                           : std::string_view::npos;
    const bool found = invalid_offset != std::string_view::npos;
    total.add(append_with_icu(rest.substr(0, invalid_offset), last || found, out));
    if (!found || !total.ok) return total;
    ++total.consumed_size;
    if (!replaces_bad_bytes_) {
      return {total.replaced, {Encoding::invalid_lead_byte}, total.consumed_size, false};
    }
    out += "\uFFFD";
    ++total.replaced;
  }
}

Transcoder::Result Transcoder::append_with_table(const DoubleByteTable& table,
                                                 std::string_view text, std::string& out) {
  Result total;
  std::array<char, 3 * 4096 + DoubleByteTable::max_overrun> decoded;
  while (total.ok && total.consumed_size < text.size()) {
    const std::string_view slice = text.substr(total.consumed_size, 2 * 4096);
    std::string_view rest = slice;
    out.append(decoded.data(), table.decode(rest, decoded.data()));
    total.consumed_size += slice.size() - rest.size();
    if (rest.size() < slice.size()) continue;

    const std::size_t restart =
        std::min(text.find_first_of(Encoding::sync_bytes, total.consumed_size), text.size() - 1) +
        1;
    total.add(append(text.substr(total.consumed_size, restart - total.consumed_size), true, out));
  }
  return total;
}

Transcoder::Result Transcoder::append_with_icu(std::string_view chunk, bool last,
                                               std::string& out) {
  Result result;
  std::string_view rest = chunk;
  result.ok = convert(rest, last, out);
  result.consumed_size = chunk.size() - rest.size();
  result.replaced = std::exchange(state_->replaced, 0);
  if (result.ok) return result;

  std::array<char, 32> bytes{};
  auto size = static_cast<std::int8_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  ucnv_getInvalidChars(state_->from.get(), bytes.data(), &size, &status);
  result.bad_bytes.assign(bytes.data(), static_cast<std::uint8_t>(size));
  // Flush the text before the invalid bytes, which is still in the pivot buffer.
  ucnv_resetToUnicode(state_->from.get());
  rest = {};
  convert(rest, false, out);
  return result;
}

}  // namespace millrace
