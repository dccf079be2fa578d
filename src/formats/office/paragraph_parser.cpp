#include "formats/office/paragraph_parser.h"

#include <algorithm>
#include <initializer_list>
#include <ranges>
#include <unordered_set>
#include <utility>

#include <millrace/utf8.h>

namespace millrace {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

bool is_frame_element(std::string_view name) {
  return is_one_of(name, {"txbxContent", "rt", "Choice", "Fallback"});
}

/// Each of these holds a whole value: of a chart, or of the document's properties.
bool is_value_element(std::string_view name) {
  return is_one_of(name, {"v", "pt", "title", "subject", "description", "keywords", "lpstr"});
}

bool is_text_attribute(std::string_view element, std::string_view attribute) {
  if (attribute == "val") {
    return is_one_of(element, {"tblCaption", "tblDescription", "lvlText", "listEntry"});
  }
  return is_one_of(attribute,
                   {"descr", "title", "alt", "string", "tooltip", "instr", "displayText"});
}

/// Whether every line of `text` is also a line of `other`.
bool is_repetition(std::string_view text, std::string_view other) {
  std::unordered_set<std::string_view> lines{""};
  for (const auto line : std::views::split(other, '\n')) lines.emplace(line);
  return std::ranges::all_of(std::views::split(text, '\n'),
                             [&](auto line) { return lines.contains(std::string_view(line)); });
}

}  // namespace

void ParagraphText::move_from(MappedString& addition) {
  const std::string_view text = addition.text;
  std::size_t offset = 0;
  const auto advance_to = [&](std::size_t end) {
    position.column += std::ranges::count_if(text.substr(offset, end - offset),
                                             [](char byte) { return !is_continuation_byte(byte); });
    offset = end;
  };
  for (SourceSegment segment : addition.map) {
    advance_to(segment.text_offset);
    segment.position = position;
    segment.text_offset += content.text.size();
    content.map.push_back(segment);
  }
  if (maps_source) advance_to(text.size());
  if (!text.empty()) is_paragraph_open = !text.ends_with("\n\n");
  content.text += text;
  addition.clear();
}

void ParagraphParser::start_element(std::string_view name, const XmlAttributes& attributes) {
  name = get_local_name(name);
  if (get_depth() == 1) root_name_ = name;
  is_in_text_ = kind_ == TextPart::Kind::data;
  if (skipped_depth_ != 0) return;
  if (scope_ != TextScope::visible) read_attributes(name, attributes);
  if (properties_depth_ != 0) return read_property(name, attributes);
  Frame& frame = frames_.back();
  is_field_code_ = name == "instrText" || name == "delInstrText";
  if (name == "t" || name == "delText" || is_field_code_) {
    is_in_text_ = true;
  } else if (name == "r") {
    is_run_hidden_ = is_run_superscript_ = false;
  } else if (name == "rPr" || name == "pPr") {
    properties_depth_ = get_depth();
    is_in_paragraph_properties_ = name == "pPr";
  } else if (name == "tab" || name == "ptab") {
    add_character('\t');
  } else if (name == "br" || name == "cr") {
    add_character('\n');
  } else if (name == "noBreakHyphen") {
    add_character('-');
  } else if (name == "fldChar") {
    frame.last_kind = RunKind::visible;
  } else if (name == "del" || name == "moveFrom") {
    if (deletion_depth_ == 0) deletion_depth_ = get_depth();
  } else if (name == "AlternateContent") {
    frame.choice_text.clear();
  } else if (is_one_of(name, {"numCache", "numLit", "numDim"}) ||
             (name == "rt" && scope_ == TextScope::visible)) {
    skipped_depth_ = get_depth();
  } else if (is_frame_element(name)) {
    outer_frames_size_ += frame.get_memory_size();
    frames_.emplace_back();
  } else if (is_value_element(name)) {
    is_in_text_ = true;
  }
}

void ParagraphParser::end_element(std::string_view name) {
  const bool was_in_text = std::exchange(is_in_text_, kind_ == TextPart::Kind::data);
  if (skipped_depth_ != 0 || properties_depth_ != 0) {
    if (get_depth() == skipped_depth_) skipped_depth_ = 0;
    if (get_depth() == properties_depth_) properties_depth_ = 0;
    return;
  }
  if (get_depth() == deletion_depth_) deletion_depth_ = 0;
  name = get_local_name(name);
  Frame& frame = frames_.back();
  if (name == "r") {
    is_run_hidden_ = is_run_superscript_ = false;
  } else if (name == "p") {
    // Once the change is accepted, the next paragraph continues this one.
    if (!std::exchange(is_paragraph_mark_deleted_, false)) end_paragraph();
    if (frames_.size() == 1) {
      output_.move_from(frame.text);
      output_.start_next_paragraph();
    }
  } else if (is_frame_element(name)) {
    end_frame(name == "Choice" || name == "Fallback");
  } else if (name == "tc" || get_depth() == 1 || kind_ == TextPart::Kind::data ||
             (was_in_text && name != "t" && is_value_element(name))) {
    const bool has_text = !frame.text.text.empty() || !frame.deferred.text.empty();
    end_paragraph();
    if (has_text && frames_.size() == 1) output_.start_next_paragraph();
  }
}

void ParagraphParser::add_text(std::string_view text) {
  if (!is_in_text_) return;
  MappedString* const destination = select_destination();
  if (destination == nullptr) return;
  const bool follows_superscript = std::exchange(follows_superscript_, is_run_superscript_);
  if (is_run_superscript_ && !follows_superscript && scope_ != TextScope::visible &&
      text.find_first_of("0123456789") == 0) {
    add_uncounted_space(*destination);  // A citation's number must not hide the word before it.
  }
  // Expat reports each line end separately, and Word shows it as a space.
  append_text(text == "\n" ? " " : text, *destination);
  check_buffered_size();
}

void ParagraphParser::read_property(std::string_view name, const XmlAttributes& attributes) {
  if (is_in_paragraph_properties_) {
    is_paragraph_mark_deleted_ |= name == "del" || name == "moveFrom";
  } else if (name == "vanish" && get_depth() == properties_depth_ + 1) {
    is_run_hidden_ = !is_one_of(attributes.find("val").value_or(""), {"0", "false", "off"});
  } else if (name == "vertAlign" && get_depth() == properties_depth_ + 1) {
    is_run_superscript_ = attributes.find("val") == "superscript";
  }
}

void ParagraphParser::read_attributes(std::string_view name, const XmlAttributes& attributes) {
  const bool is_link = name == "Relationship" && attributes.find("TargetMode") == "External";
  Frame& frame = frames_.back();
  for (std::size_t index = 0; attributes.has_index(index); ++index) {
    const std::string_view attribute = get_local_name(attributes.get_name(index));
    if (is_link ? attribute != "Target" : !is_text_attribute(name, attribute)) continue;
    frame.deferred.separate();
    append_attribute(attributes, index, frame.deferred);
    frame.deferred.separate();
    if (is_link && frames_.size() == 1) end_paragraph();
    check_buffered_size();
  }
}

void ParagraphParser::add_character(char character) {
  if (MappedString* const destination = select_destination()) destination->text += character;
  check_buffered_size();
}

void ParagraphParser::add_uncounted_space(MappedString& destination) {
  destination.text += ' ';
  if (&destination != &frames_.front().text || !output_.maps_source) return;
  output_.move_from(destination);
  --output_.position.column;
}

void ParagraphParser::end_paragraph() {
  Frame& frame = frames_.back();
  // The start of a paragraph may already be in the output.
  if (frames_.size() == 1 && output_.is_paragraph_open && frame.text.text.empty()) {
    frame.text.text = "\n\n";
  }
  frame.text.append_separately(frame.deferred);
  frame.deferred.clear();
  frame.text.separate();
  if (frames_.size() == 1) output_.move_from(frame.text);
}

void ParagraphParser::end_frame(bool is_alternative) {
  const Frame frame = std::move(frames_.back());
  frames_.pop_back();
  Frame& parent = frames_.back();
  outer_frames_size_ -= parent.get_memory_size();
  const std::string text = frame.text.text + '\n' + frame.deferred.text;
  // The first branch with text is the one that is shown. A later one normally repeats it.
  if (is_alternative && parent.choice_text.size() <= 1) {
    parent.choice_text = text;
    parent.text.append(frame.text);
  } else if (!is_alternative || scope_ == TextScope::editable ||
             (scope_ == TextScope::exhaustive && !is_repetition(text, parent.choice_text))) {
    parent.deferred.append_separately(frame.text);
  } else {
    return;
  }
  parent.deferred.append_separately(frame.deferred);
  check_buffered_size();
}

MappedString* ParagraphParser::select_destination() {
  const RunKind kind = is_field_code_         ? RunKind::field_code
                       : deletion_depth_ != 0 ? RunKind::deleted
                       : is_run_hidden_       ? RunKind::hidden
                                              : RunKind::visible;
  Frame& frame = frames_.back();
  const bool is_continuation = std::exchange(frame.last_kind, kind) == kind;
  if (kind == RunKind::visible) return &frame.text;
  if (scope_ == TextScope::visible) return nullptr;
  if (!is_continuation) frame.deferred.separate();
  return &frame.deferred;
}

void ParagraphParser::check_buffered_size() {
  Frame& frame = frames_.back();
  if (frames_.size() == 1 && frame.text.get_memory_size() > chunk_size) {
    output_.move_from(frame.text);
  }
  check_size(outer_frames_size_ + frame.get_memory_size(),
             get_options().max_record_size + chunk_size, "a paragraph's nested or hidden text");
}

}  // namespace millrace
