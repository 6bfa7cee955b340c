#include <catch2/catch.hpp>

#include "tests/classifier/mail/mail_making.hpp"

namespace nearword {

TEST_CASE("html: blocks part words, and inline tags and comments do not") {
    CHECK(parse_html("<p>wa<b>ter</b>me<!-- x -->l<x>on</p>two<br>three").text ==
          "watermelon\ntwo\nthree");
    CHECK(parse_html("<table><tr><td>a<td>b<tr><td>c</table>d").text == "a b\nc\nd");
    CHECK(parse_html("wa<span style='display:none'>x</span>ter").text == "water");
    CHECK(parse_html("one<font color=white>x</font>two").text == "one two");
}

TEST_CASE("html: markup ends where it ends in a browser") {
    CHECK(parse_html("a < b <3 <!-->c<!-- > --!>d<?x?>e").text == "a < b <3 cde");
    CHECK(parse_html("<p title='>' x=\"'\">a<script>'</p>'</SCRIPT >b").text == "ab");
    CHECK(parse_html("<!--[if mso]>a<![endif]--><![if !mso]>b<![endif]>").text == "b");
    CHECK(parse_html("<textarea><b></textarea>a<p b='").text == "<b>\na");
}

TEST_CASE("html: character references are decoded") {
    CHECK(parse_html("&colon;&Aopf;&eacute &notit; &#x41&#66;&#150;").text == ":𝔸é ¬it; AB–");
    CHECK(parse_html("AT&T &unknown; &#; &#xD800;&#99999999999;").text ==
          "AT&T &unknown; &#; \uFFFD\uFFFD");
}

TEST_CASE("html: text that a reader cannot see is hidden") {
    const std::string html = GENERATE(
        "<div style='DISPLAY : none !important;display:block'><b style='display:block'>x</b></div>",
        "<p hidden>x</p>", "<p style='opacity:0.0'>x</p>", "<p style='font-size:1px'>x</p>",
        "<p style='font:0/0 a'><b style='font-size:2em'>x</b></p>",
        "<div style='max-height:0;overflow:hidden'>x</div>", "<p style='text-indent:-9999px'>x</p>",
        "<font color=FFFFFE>x</font>", "<p style='color:transparent'>x</p>",
        "<table bgcolor=navy><td><i style='color:rgb(0, 0, 128)'>x</table>",
        "<style>/* } */ b, .a{display:none}</style><p class='z a'>x</p>",
        "<style>#a{color:#fff} p.a{color:red}</style><p id=a class=a>x</p>",
        "<style>.a{display:none!important}</style><p class=a style='display:block'>x</p>",
        "<p class=a>x</p><style>.a{display:none}</style>", "<template>x</template>");
    CAPTURE(html);
    const Message message = parse_html(html + "seen");
    CHECK(message.hidden_text == "x");
    CHECK(message.text == "seen");
}

TEST_CASE("html: the layout habits of good mail hide nothing") {
    const std::string html = GENERATE(
        "<table><td style='font-size:0'><div style='font-size:14px'>x</div></table>",
        "<p style='visibility:hidden'><b style='visibility:visible'>x</b></p>",
        "<a href=a style='color:#fff;background:#06c'>x</a>",
        "<font color=white><a href=a>x</a></font>",
        "<div style='background:#fff url(a.png);color:#fff'>x</div>",
        "<table background=a.png><td style='color:#fff'>x</table>",
        "<style>.a td{background:#000}</style><table class=a><td style='color:#fff'>x</table>",
        "<style>@media (max-width:600px){.a{display:none}}</style><p class=a>x</p>",
        "<style>.a{display:none} .b{display:block}</style><p class='b a'>x</p>",
        "<style>div.a, .b .a, .a:hover{display:none}</style><p class=a>x</p>",
        "<div style='height:0'>x</div>", "<p style='opacity:.5;mso-hide:all;color:#ccc'>x</p>");
    CAPTURE(html);
    CHECK(parse_html(html).text == "x");
}

TEST_CASE("html: an implied end tag ends hiding") {
    const std::string html = GENERATE("<p hidden>a<div>x", "<ul><li hidden>a<li>x", "<td hidden>x",
                                      "<table><tr><td hidden>a<td>x", "<div><span hidden>a</div>x",
                                      "<table><tr hidden><td><b>a<tr><td>x", "<img hidden>x");
    CAPTURE(html);
    CHECK(parse_html(html).text == "x");
}

TEST_CASE("html: hiding that a browser ignores hides nothing") {
    CHECK(parse_html("<table hidden>a<tr><td>x</td><b>b</b></table>").text == "ab");
    CHECK(parse_html("<body style=''><body style='display:none'>x").text == "x");
}

TEST_CASE("html: links keep their target and the text that is clicked") {
    const Message message = parse_html(
        "<a href=' https://a.example/?b=1&amp;c=2&copy=3'>Your <b>bank</b></a> <a href=#top>Top</a>"
        "<a href=http://b.example><img src=http://c.example/i.png alt='A cat'></a>"
        "<a hidden href=http://d.example>x</a><img src=cid:1><form action=http://e.example>");
    CHECK(message.links == std::vector<Link>{{"https://a.example/?b=1&c=2&copy=3", "Your bank"},
                                             {"http://b.example", ""},
                                             {"http://c.example/i.png", ""},
                                             {"http://e.example", ""}});
    CHECK(message.alternative_text == "A cat");
    CHECK(has_trait(message, "tag:form"));
}

TEST_CASE("html: what only some readers see is also left out of the certain text") {
    const std::string html = GENERATE(
        "<style>@media (max-width:600px){.a{display:none}}</style><p class=a>filler</p>",
        "<style>@media (prefers-color-scheme:dark){.a{opacity:0}}</style><p class=a>filler</p>",
        "<p style='mso-hide:all'>filler</p>", "<!--[if !mso]><!--><p>filler</p><!--<![endif]-->",
        "<p style='color:#ddd'>filler</p>", "<p style='font-size:6px'>filler</p>",
        "<p style='color:#fff;background:url(a.png)'>filler</p>",
        "<p style='margin-top:900px'>filler</p>",
        "<p style='animation:fade 1s forwards'>filler</p>", "<svg><text>filler</text></svg>");
    CAPTURE(html);
    const Message message = parse_html("<p>pitch</p>" + html);
    CHECK(message.text == "pitch\nfiller");
    CHECK(message.certain_text == "pitch");
    CHECK(parse_html("<p>pitch</p><p>filler</p>").certain_text.empty());
}

TEST_CASE("html: text that no desktop browser shows is still kept") {
    CHECK(parse_html("<!--[if mso]><p>pitch</p><![endif]-->a").hidden_text == "pitch");
    CHECK(
        parse_html("<!--[if mso]><xml><o:Size>96</o:Size></xml><![endif]-->a").hidden_text.empty());
    CHECK(parse_html("<style>p::after{content:'p\\69tch'}</style><p>a").hidden_text == "pitch");
    CHECK(parse_html("<input type=submit value=pitch>").hidden_text == "pitch");
    CHECK(parse_html(
              "<style>p{display:none}@media (max-width:600px){p{display:block}}</style><p>pitch")
              .hidden_text == "pitch");
}

TEST_CASE("html: a box that clips shows only what fits") {
    const Message message =
        parse_html("<div style='height:20px;width:200px;overflow:hidden'>first " +
                   repeated("word ", 50) + "last</div>");
    CHECK(message.text.starts_with("first word"));
    CHECK(message.text.size() < 50);
    CHECK(message.hidden_text.ends_with("word last"));
    CHECK(parse_html("<div style='height:40px;overflow:hidden'>a<br><br><br><br>b</div>").text ==
          "a");
}

TEST_CASE("html: letters are read in the order in which they are shown") {
    CHECK(parse_html("a <bdo dir=rtl>nedl<b>og</b></bdo> b").text == "a golden b");
    CHECK(parse_html("<p style='direction:rtl;unicode-bidi:bidi-override'>owt eno</p>three").text ==
          "one two\nthree");
    CHECK(parse_html("<bdo dir=rtl>eno</bdo> <bdo dir=rtl>owt</bdo>").text == "one two");
    const Message turned = parse_html("<bdo dir=rtl>x/elpmaxe.a//:ptth ta ezirp ruoy mialc</bdo>");
    CHECK(turned.links == std::vector<Link>{{"http://a.example/x", ""}});
    CHECK(has_trait(turned, "text:backwards"));
    CHECK(parse_html("wa<span style='float:right'>salt</span>ter").text == "water\nsalt");
    CHECK(parse_html("&#x200F;שלום עולם").text == "\xE2\x80\x8Fשלום עולם");
}

TEST_CASE("html: styles that take too long hide what follows, and say so") {
    const std::string slow = "<style>" + repeated("u * * * * *{color:red}", 20) + "</style>";
    const Message message = parse_html(slow + "first" + repeated("<div>", 100) + "last");
    CHECK(message.text == "first");
    CHECK(message.hidden_text == "last");
    CHECK(has_trait(message, "limit:max_style_steps"));
}

TEST_CASE("html: written addresses are links, and links without a place to click are hidden") {
    const Message message = parse_html(
        "See http://a.example/x <a href=http://b.example>http://c.example</a>"
        "<a href=http://d.example style='color:#fff'>x</a>");
    CHECK(message.links ==
          std::vector<Link>{{"http://b.example", "http://c.example"}, {"http://a.example/x", ""}});
    CHECK(message.hidden_links == std::vector<Link>{{"http://d.example", ""}});
}

}  // namespace nearword
