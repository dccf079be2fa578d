#include <array>
#include <random>
#include <span>
#include <string>

#include <gtest/gtest.h>

#include "formats/html/html_encoding.h"
#include "formats/html/rendering_checks.h"
#include "formats/markdown/markdown_renderer.h"
#include "support/simd_targets.h"

namespace millrace::test {
namespace {

using namespace std::string_view_literals;

struct RenderingCase {
  std::string_view source;
  std::string_view text;
  std::string_view exhaustive_text = text;
};

constexpr auto html_cases = std::to_array<RenderingCase>({
    {"<TITLE>a &amp; <b></title><p>b<I>c</I>\n d<DIV>e</div>", "a & <b>\n\nbc d\n\ne"},
    {"a<br> b<br>\n<br>c</br>d", "a\nb\n\nc\nd"},
    {"<table><tr><td>a<td>b</table>c<td>d", "a\n\nb\n\nc\nd"},
    {"a</div>b<body>c</p>d", "abc\n\nd"},
    {"蓝\r\n  <b>莓</b>，\n好\nok", "蓝莓，好 ok", "蓝\n莓，好 ok"},
    {"<pre>a  b\n c</pre><textarea>d  <b></textarea>e  f", "a  b\n c\n\nd  <b>\n\ne f"},
    {"a<script>'<!--<script></script>x</script>b<style>p{}</STYLE >c", "abc"},
    {"a<!-->b<!--->c<!-- > --!>d<?x>e<!-- f", "abcde"},
    {"a\0b&#0;&#x80;&notit;&bogus;&#x110000;< 3"sv, "ab\uFFFD€¬it;&bogus;\uFFFD< 3"},
    {"<a b='>' c = \">\" d=e\">f<a \"g\"=\"h>i\">j<k", "fj"},
    {"<ruby>蓝<rp>(<rt>lan</rt>莓<rt>mei</ruby>酱", "蓝莓酱\n\n(\n\nlan\n\nmei"},
    {"a<noscript><p>b<!--</noscript>c<template><p>d</template>e", "ace", "ace\n\nb\n\nd"},
    {"a<iframe srcdoc='b&lt;i>c&amp;lt;'>d</iframe>", "a", "a\n\nbc<\n\nd"},
    {"a<svg><title>b</title><style/><style>x</style><text><![CDATA[<c>]]></text></svg>d",
     "a\n\n<c>\n\nd", "a\n\nb\n\n<c>\n\nd"},
    {"<svg><style>x<p>a<![CDATA[b>c", "ac"},
    {"<?xml version='1.0'?><script/>a<![CDATA[<b>]]>", "a<b>"},
    {"<script/>a<!--</script>b", "a", "a\n\nb"},
    {"a<img alt=b>c<sup>1</sup> 蓝<img>莓", "a c1 蓝莓", "a c 1 蓝\n莓\n\nb"},
    {"a<a class=x title='b' HREF='?%E8%93%9d%FF&copy=1'>c</a>", "ac",
     "ac\n\nb\n\n?蓝%FF&copy=1\n\na c"},
    {"<meta content=a property=og:title><meta name=viewport content=x><link href=x>", "", "a"},
    {"a<span hidden>b <a href=c>d</a></SPAN>e<i style='color:red; Display : none!important'>f</i>g",
     "ab defg", "aeg\n\nc\n\nb d\n\nf"},
    {"<b>a<u style=font-size:0px>b</b>c<wbr hidden>d<s style=opacity:0.5>e</s><q hidden>f<p>g",
     "abcdef\n\ng", "acde\n\nb\n\nf\n\ng"},
    {"x <span>aé</span><span>b<i>&#99;</i></span><span>d e</span>f<span class=x>1</span>",
     "x aébcd ef1", "x aébcd ef1\n\naé bc d\n\nef 1"},
    {"<a>a</a><a><b>b c</b></a><a>蓝</a><a>莓</a>", "ab c蓝莓", "a b c蓝莓\n\nab"},
    {"<input value=x type=hidden><input value=a placeholder=b><a href='javascript:x'>", "",
     "a\n\nb"},
});

TEST(HtmlRenderer, RendersWhatAReaderSees) {
  for_each_simd_target([] {
    for (const auto& [html, text, exhaustive_text] : html_cases) {
      for (const bool is_exhaustive : {false, true}) {
        std::string rendered;
        render_html(html, is_exhaustive, rendered, nullptr);
        EXPECT_EQ(rendered, is_exhaustive ? exhaustive_text : text) << html;
      }
    }
  });
}

constexpr auto markdown_cases = std::to_array<RenderingCase>({
    {"# a*b*\n\nc\nd  \ne\n- f\n- g", "ab\n\nc d\ne\n\nf\n\ng"},
    {"a\\*&amp;&#x84DD; <b>b</b>c & `<d>\ne`", "a*&蓝 bc & <d> e"},
    {"a|b\n---|---\nc|d|e", "a\n\nb\n\nc\n\nd", "a\n\nb\n\nc\n\nd\n\n|e"},
    {"```\na  <b>\n```\n<script>\nx\n</script>\n\nc <style> d", "a  <b>\n\n\nc d"},
    {"[a](b\\_%E8%93%9D 'c') ![d](e)", "a", "a\n\nd\n\n](b_蓝 'c')\n\n](e)"},
    {"a\n\n[^1]: b", "a", "a\n\n[^1]: b"},
    {"---\r\ntitle: \"\\u84DD\"\r\nb: c\r\n---\r\nd", "蓝\n\nd", "title: 蓝 b: c\n\nd"},
    {"---\na\n\n---\nb", "a\n\nb"},
});

TEST(MarkdownRenderer, RendersWhatAReaderSees) {
  for (const auto& [markdown, text, exhaustive_text] : markdown_cases) {
    EXPECT_EQ(render_markdown(markdown, {.path = ""}).text, text);
    EXPECT_EQ(render_markdown(markdown, {.path = "", .is_exhaustive = true}).text, exhaustive_text);
  }
}

/// Joins random excerpts of the cases, which gives mostly malformed markup.
std::string splice_sources(std::span<const RenderingCase> cases, std::mt19937& rng) {
  std::string source;
  for (std::size_t count = rng() % 12; count > 0; --count) {
    const std::string_view whole = cases[rng() % cases.size()].source;
    append_repaired_utf8(whole.substr(rng() % 2 * rng() % whole.size(), rng() % 80), source);
  }
  return source;
}

TEST(HtmlRenderer, OutputAndMapDoNotDependOnChunks) {
  std::mt19937 rng(1);
  for (int round = 0; round < 1000; ++round) {
    // Some sources cross the end of the index's first window.
    const std::string padding(round % 40 == 0 ? HtmlBitmaps::window_size - rng() % 100 : 0, 'x');
    const std::string html = padding + splice_sources(html_cases, rng);
    const bool is_exhaustive = rng() % 2 == 0;
    const auto whole = render_in_chunks(html, html.size(), is_exhaustive);
    const auto chunked = render_in_chunks(html, 1 + rng() % 20, is_exhaustive);
    ASSERT_TRUE(is_consistent(whole, html)) << html;
    ASSERT_EQ(chunked.text, whole.text) << html;
    ASSERT_TRUE(list_character_origins(chunked) == list_character_origins(whole)) << html;
    for (const SourceSegment& segment : whole.map) {
      if (html[segment.source_offset] == '\n') continue;
      ASSERT_TRUE(segment.position == advance_position({}, html.substr(0, segment.source_offset)));
    }
  }
}

TEST(MarkdownRenderer, MapIsConsistent) {
  std::mt19937 rng(2);
  for (int round = 0; round < 1000; ++round) {
    const std::string markdown = splice_sources(markdown_cases, rng) +
                                 splice_sources(html_cases, rng) +
                                 splice_sources(markdown_cases, rng);
    const auto content =
        render_markdown(markdown, {.path = "", .is_exhaustive = true, .has_map = true});
    ASSERT_TRUE(is_consistent(content, markdown)) << markdown;
  }
}

TEST(HtmlEncoding, FollowsTheDeclarationUnlessTheBytesContradictIt) {
  constexpr auto cases = std::to_array<std::array<std::string_view, 2>>({
      {"<!-- <meta charset=big5> --><META CharSet=' GB2312 '>", "GB18030"},
      {"<meta content='text/html; Charset = big5' http-equiv=content-type>", "big5"},
      {"<meta name=description content='charset=big5'>", ""},
      {"<?xml version='1.0' encoding='koi8-r'?>", "koi8-r"},
      {"<meta charset=utf-16le>", "UTF-8"},
      {"<meta charset=us-ascii>caf\xE9", "windows-1252"},
      {"<meta charset=utf-7>", ""},
      {"<meta charset=bogus>", ""},
      {"<meta charset=gbk>蓝莓", "UTF-8"},
      {"<meta charset=utf-8>\xC0\xB6\xDD\xAE", ""},
      {"<meta charset=latin1>\xC0\xB6\xDD\xAE", ""},
      {"<meta charset=gbk>\xC2\xC5\xB2\xF9\xA1\x43", ""},
  });
  for (const auto& [html, expected] : cases) EXPECT_EQ(find_html_encoding(html), expected) << html;
}

}  // namespace
}  // namespace millrace::test
